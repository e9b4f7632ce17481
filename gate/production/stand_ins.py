"""Gives each personal value in a run one stand-in, wherever and however it is written."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from stdnum import iban, luhn

from gate.importers.fields import decoded
from gate.model import wire
from gate.model.mask import MASK, Mask
from gate.model.trace import RecordedRun
from gate.production.personal_data import Found, Kind, Recogniser, kind_under

_SHORTEST = 3
# Shorter names, such as May and Will, are also everyday words when in lower case.
_SHORTEST_IN_LOWER_CASE = 5
_LETTER = "[A-Za-zÀ-ÿ]"
_PARTICLES = frozenset({"de", "del", "der", "den", "di", "da", "la", "van", "von", "bin", "al"})


def _card(number: int) -> str:
    digits = f"4000{number:011}"
    return digits + luhn.calc_check_digit(digits)


def _iban(number: int) -> str:
    account = f"TEST{number:014}"
    return f"GB{iban.calc_check_digits(f'GB00{account}')}{account}"


def _name(number: int) -> str:
    letters = "".join(chr(ord("a") + int(digit)) for digit in str(number - 1))
    return f"Name{letters}"


# Each has the shape of the real thing, so that the agent treats it alike.
_STAND_INS: dict[Kind, Callable[[int], str]] = {
    "key": "masked-key-{}".format,
    "email": "person{}@example.com".format,
    "iban": _iban,
    "card": _card,
    "ssn": "900-00-{:04}".format,
    "ip": "192.0.2.{}".format,
    "phone": lambda number: f"+1202555{100 + number:04}",
    "name": _name,
    "private": "masked-value-{}".format,
}


class StandIns:
    """Learns the values of one run. `secrets` and those of `mask` go even if nothing finds them."""

    def __init__(
        self, run: RecordedRun, recogniser: Recogniser, mask: Mask, secrets: Iterable[str] = ()
    ) -> None:
        self.counts: Counter[str] = Counter()
        self._recogniser = recogniser
        self._mask = mask
        self._of_value: dict[tuple[Kind, str], str] = {}
        self._of_spelling: dict[str, str] = {}
        self._patterns: dict[str, str] = {}
        for secret in secrets:
            self._take(Found("key", secret, secret))
        self._learn(run.input)
        for step in run.steps:
            self._learn([step.args, step.content], holder=step.name or "")
        self._learn([run.state_before, run.retrieved, run.error, run.id, run.case, run.slice])
        longest_first = sorted(self._patterns, key=len, reverse=True)
        self._any = re.compile("|".join(self._patterns[each] for each in longest_first) or "(?!)")

    def _learn(self, value: Any, key: str = "", holder: str = "") -> None:
        value = decoded(value)
        if isinstance(value, dict):
            is_contact = any(kind_under(name, "", "") in ("email", "phone") for name in value)
            for name, item in value.items():
                self._learn(name)
                self._learn(item, name, "contact" if is_contact else key or holder)
        elif isinstance(value, list):
            for item in value:
                self._learn(item, key, holder)
        elif type(value) in (str, int):
            text = str(value).strip()
            kind = kind_under(key, holder, text)
            # A bare number is a time or an id far more often than it is a phone.
            in_text = list(self._recogniser.in_text(text)) if kind or type(value) is str else []
            for found in in_text:
                self._take(found)
            if kind and all(found.text != text for found in in_text):
                self._take(Found(kind, text, text.casefold()))

    def _stand_in(self, kind: Kind, identity: str) -> str:
        if (kind, identity) not in self._of_value:
            self.counts[kind] += 1
            self._of_value[kind, identity] = _STAND_INS[kind](self.counts[kind])
        return self._of_value[kind, identity]

    def _spell(self, spelling: str, stand_in: str, left: str, right: str | None = None) -> None:
        """It does not count after a `left` character or before a `right` one, by default alike."""
        right = left if right is None else right
        self._of_spelling.setdefault(spelling, stand_in)
        parts = left and f"(?<!{left})", re.escape(spelling), right and f"(?!{right})"
        self._patterns.setdefault(spelling, "".join(parts))

    def _take(self, found: Found) -> None:
        kind, text, identity = found
        if kind == "name":
            self._take_name(text)
        elif len(text) >= _SHORTEST:
            stand_in = self._stand_in(kind, identity)
            edge = r"\d" if text.isdigit() else "[A-Za-z0-9]" if len(text) < 8 else ""
            self._spell(text, stand_in, edge)
            if kind in ("phone", "card", "iban") and len(identity) >= 7:
                self._spell(identity, stand_in, r"\d")

    def _take_name(self, name: str) -> None:
        """Word by word, so that a first name on its own gets the stand-in it has in the whole."""
        words = [word for word in re.findall(r"[^\W_]+", name) if word not in _PARTICLES]
        stand_ins = []
        for word in (word for word in words if len(word) > 1 and not word.isdigit()):
            stand_ins.append(stand_in := self._stand_in("name", word.casefold()))
            spellings = [word, word.title(), word.upper()]
            spellings += [word.lower()] * (len(word) >= _SHORTEST_IN_LOWER_CASE)
            for spelling in spellings:
                self._spell(spelling, stand_in, _LETTER)
            # Inside an id, a short one is no everyday word.
            self._spell(f"{word.lower()}_", f"{stand_in}_", _LETTER, right="")
            self._spell(f"_{word.lower()}", f"_{stand_in}", "", right=_LETTER)
        for joint in (" ", "_", ".", "-") if len(stand_ins) > 1 else ():
            self._spell(joint.join(words).lower(), joint.join(stand_ins), _LETTER)

    def text(self, text: str) -> str:
        return self._mask.text(self._any.sub(lambda found: self._of_spelling[found[0]], text))

    def between(self, text: str) -> list[str]:
        """The stretches of the text that hold nothing to mask, even behind JSON's escapes."""
        pieces = (
            piece for part in self._mask.text(text).split(MASK) for piece in self._any.split(part)
        )
        return [piece for piece in pieces if "\\" not in piece] or [""]

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if type(value) is int and str(value) in self._of_spelling:
            return int(re.sub(r"\D", "", self._of_spelling[str(value)]) or 0)
        if not isinstance(value, str):
            return value
        # JSON text can spell a value with escapes.
        if (inner := decoded(value)) is not value and (masked := self.value(inner)) != inner:
            return wire.as_text(masked)
        text = self.text(value)
        return value if text == value else text

    def run(self, run: RecordedRun) -> RecordedRun:
        """With no more than a draft is made of."""
        steps = [
            replace(s, args=self.value(s.args), content=self.value(s.content)) for s in run.steps
        ]
        parts = "id", "slice", "input", "state_before", "error"
        masked = {name: self.value(getattr(run, name)) for name in parts}
        return RecordedRun(case=run.case, trial=run.trial, steps=steps, **masked)
