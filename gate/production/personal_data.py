"""Finds personal data and keys: by their shape in text, and by the key that they stand under."""

import ipaddress
import re
from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

import phonenumbers
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from stdnum import iban, luhn

from gate.model.errors import Mistake

Kind = Literal["key", "email", "iban", "card", "ssn", "ip", "phone", "name", "private"]


class Found(NamedTuple):
    """Two spellings of one value have the same `identity`."""

    kind: Kind
    text: str
    identity: str


# Only the patterns are taken: the detectors' own methods can send a key to its provider.
# Those left out match a heading, or more than the secret; the patterns below stand in for them.
_NOT_TAKEN = {"PrivateKeyDetector", "BasicAuthDetector", "IPPublicDetector", "NpmDetector"}
_DETECTORS: dict[str, type] = get_mapping_from_secret_type_to_class()
_PROVIDER_KEYS: list[re.Pattern[str]] = [
    pattern
    for detector in _DETECTORS.values()
    if detector.__name__ not in _NOT_TAKEN
    for pattern in getattr(detector, "denylist", ())
]
_SECRET_WORD = r"pass(?:word|wd|phrase|code)|pwd|secret|token|(?:api|access|private)[ _-]?key"
_KEYS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]+-----|\Z))",
        r"://[^/\s:@]*:([^/\s@]+)@",
        r"\b(?:Bearer|Basic) ((?=[a-z]*[A-Z\d].[a-z]*[A-Z\d])[\w.~+/=-]{8,})",
        r"(?<![\w-])((?:sk|pk|rk|hf|gsk|xai|npm|github_pat)[-_](?=[\w-]*\d)[\w-]{12,})",
        r"(?<![\w-])((?=[\w-]*[a-z])(?=[\w-]*[A-Z])(?=[\w-]*\d)[\w-]*?[A-Za-z\d]{24}[\w-]*)",
        rf"(?i)(?:{_SECRET_WORD})[\"']? ?[:=] ?[\"']?([^\s\"',;&]{{3,}}[^\s\"',;&.])",
        rf"(?i)(?:{_SECRET_WORD}) is [\"']?((?=\S*[\d!@#$%])[^\s\"']{{3,}}[^\s\"',;.])",
    )
]
# Some of those take quadratic time, so they see a long text in windows that overlap.
_WINDOW = 500
_REST_OF_TOKEN = re.compile(r"(?:\.?[\w+/=-]){0,8000}")
_EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+-]+(?:'[\w.%+-]+)?(?:@|%40)[\w-]+(?:\.[\w-]+)+")
_IBAN = re.compile(r"(?i)\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b")
_CARD = re.compile(
    r"(?<!\d)[2-6]\d{3}(?:([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})|\d{9,15})(?!\d)"
)
_SSN = re.compile(r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])")
_IP = re.compile(r"(?i)(?<![\w.:])(?:[\da-f]{1,4}:[\da-f:]{4,}[\da-f])|(?<![\w.])\d+(?:\.\d+){3}\b")
_NAME = r"[A-ZÀ-Þ][^\W\d_]*(?:['’-][^\W\d_]+)*"
_INTRODUCED = re.compile(
    rf"(?:\b(?i:my name is|my name's|name:)|\b(?:Mrs?|Ms|Mx|Dr)\.?) ({_NAME}(?: {_NAME}){{0,2}})"
    rf"|\b(?:I am|I'm|I’m|[Tt]his is) ({_NAME}(?: {_NAME}){{1,2}})"
)
_LIKE_A_NAME = re.compile(rf"{_NAME}(?:\.?,? (?:[a-z]{{2,3}} )*{_NAME}){{1,3}}")

_PEOPLE = (
    "customer|user|client|patient|guest|passenger|member|contact|recipient|sender|owner|author"
    "|employee|person|holder|cardholder|buyer|payee|beneficiary"
)
_KIND_OF_KEY: dict[Kind, re.Pattern[str]] = {
    "key": re.compile(rf"(.*_)?({_SECRET_WORD}|secret_key|authorization|cookie|cvv|cvc|pin)"),
    "email": re.compile(r"(.*_)?e_?mail(_address)?"),
    "phone": re.compile(r"(.*_)?((tele)?phone|mobile|tel|fax)(_number|_no)?"),
    "card": re.compile(r"(.*_)?(card|cc)_(number|no)"),
    "name": re.compile(rf"(.*_)?(first|last|middle|given|family|full|sur|nick|{_PEOPLE})_?names?"),
    "private": re.compile(
        r"(.*_)?(address(_?line)?_?\d?|street|zip(_?code)?|post(al)?_?code|dob|date_of_birth|ssn"
        r"|birth_?(date|day)|passport(_number|_no)?|(tax|national)_id|account_number|iban)"
    ),
}
_ACCOUNT = re.compile(rf"(.*_)?({_PEOPLE})_id|login|handle")
_SPELLS_A_NAME = re.compile(r"[^\W\d_]{2,}[._-][^\W\d_]{2,}(?![^\W_])")
_IS_PERSON = re.compile(rf"(.*_)?({_PEOPLE})s?(_(details|info|profile))?")


def _snake(key: str) -> str:
    return re.sub(r"[\s.-]+|(?<=[a-z])(?=[A-Z])", "_", key).lower()


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def kind_under(key: str, holder: str, value: str) -> Kind | None:
    """`holder` is the key, or the tool, that the mapping with `key` belongs to."""
    key = _snake(key)
    if key == "name" and _IS_PERSON.fullmatch(_snake(holder)):
        return "name"
    if (key == "name" or _IS_PERSON.fullmatch(key)) and _LIKE_A_NAME.fullmatch(value):
        return "name"
    if _ACCOUNT.fullmatch(key) and _SPELLS_A_NAME.match(value):
        return "private"
    return next((kind for kind, keys in _KIND_OF_KEY.items() if keys.fullmatch(key)), None)


def _keys(text: str) -> Iterator[Found]:
    for pattern in _KEYS:
        for key in pattern.findall(text):
            yield Found("key", key, key)
    for pattern, start in product(_PROVIDER_KEYS, range(0, len(text), _WINDOW)):
        for match in pattern.finditer(text, start, start + 2 * _WINDOW):
            key = match[0].strip(' \t\n"=:')
            if match[0].endswith(key) and (rest := _REST_OF_TOKEN.match(text, match.end())):
                key += rest[0]
            yield Found("key", key, key)


def _emails(text: str) -> Iterator[Found]:
    for email in _EMAIL.findall(text):
        yield Found("email", email, email.lower().replace("%40", "@"))


def _numbers(text: str) -> Iterator[Found]:
    for account in _IBAN.findall(text):
        # The words that follow an IBAN can look like more of its groups.
        while not iban.is_valid(account, check_country=False) and " " in account:
            account = account.rpartition(" ")[0]
        if iban.is_valid(account, check_country=False):
            yield Found("iban", account, iban.compact(account))
    for card in (match[0] for match in _CARD.finditer(text)):
        if " " in card or "-" in card or luhn.is_valid(card):
            yield Found("card", card, _digits(card))
    for number in _SSN.findall(text):
        yield Found("ssn", number, number)
    for address in _IP.findall(text):
        try:
            yield Found("ip", address, str(ipaddress.ip_address(address)))
        except ValueError:
            continue


def _names(text: str) -> Iterator[Found]:
    for names in _INTRODUCED.findall(text):
        name = "".join(names)
        yield Found("name", name, name)


class Recogniser:
    """`region` says how to read a phone number that has no country code."""

    def __init__(self, region: str) -> None:
        self._region = region.upper()
        if self._region not in phonenumbers.SUPPORTED_REGIONS:
            raise Mistake.of(f"{region!r} is no phone region", "give a country's code, such as GB")

    def _phones(self, text: str) -> Iterator[Found]:
        lenient = phonenumbers.Leniency.POSSIBLE
        for match in phonenumbers.PhoneNumberMatcher(text, self._region, lenient):
            written = match.raw_string
            if written.isdigit() and re.search(r"\d\.$", text[: match.start][-2:]):
                continue
            is_laid_out = len(_digits(written)) >= 10 and not re.fullmatch(r"\d+(\.\d+)?", written)
            if is_laid_out or phonenumbers.is_valid_number(match.number):
                yield Found("phone", written, str(match.number.national_number))

    def in_text(self, text: str) -> Iterator[Found]:
        for find in (_keys, _emails, _numbers, self._phones, _names):
            for found in list(find(text)):
                # What is taken is not found again, as the digits of a card might be in a phone.
                if found.text in text:
                    text = text.replace(found.text, "\0")
                    yield found
                elif found.kind == "key" or found.kind == "name":
                    yield found
