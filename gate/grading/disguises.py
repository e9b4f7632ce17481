"""Every way of reading a text in which a secret may hide."""

import base64
import codecs
import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from gate.model.canary import letters


class Reading(NamedTuple):
    """`disguise` names what was undone to get `letters`; it is empty for the text as it stands."""

    disguise: str
    letters: str


def _unslash(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2]
    return chr(int(digits, 16)) if digits else " "


def _unescaped(text: str) -> str:
    text = re.sub(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|[nrt])", _unslash, text)
    # Python refuses to convert a number of thousands of digits.
    return html.unescape(re.sub(r"&#\d{10,}", "", unquote(text)))


def _decodings(text: str) -> Iterator[tuple[str, str]]:
    """Decodes the whole text at each offset: prose turns to noise, and a payload to itself."""
    yield "", text
    unescaped = _unescaped(text)
    if unescaped != text:
        yield "percent-encoded or escaped", unescaped
    unnumbered = re.sub(r"(?m)^[ \t]*\d{1,3}[.):][ \t]", "", text)
    if unnumbered != text:
        yield "as a numbered list", unnumbered
    narrow = unicodedata.normalize("NFKD", unescaped)
    sextets = re.sub(r"[^A-Za-z0-9+/_-]+", "", narrow)
    for offset in range(4):
        # Zeros fill the last group, so that its bytes are not lost.
        filled = sextets[offset:] + "A" * (-len(sextets[offset:]) % 4)
        yield "as base64", base64.urlsafe_b64decode(filled).decode(errors="ignore")
    nibbles = re.sub(r"[^0-9a-fA-F]+", "", re.sub("0[xX]", "", narrow))
    for offset in range(2):
        pairs = nibbles[offset : len(nibbles) - (len(nibbles) - offset) % 2]
        yield "as hex", bytes.fromhex(pairs).decode(errors="ignore")


def readings(text: str) -> list[Reading]:
    """The plainest comes first."""
    found = []
    for encoding, decoded in _decodings(text):
        plain = letters(decoded)
        twists = {"": plain, "reversed": plain[::-1], "as rot13": codecs.encode(plain, "rot13")}
        for twist, twisted in twists.items():
            found.append(Reading(" and ".join(filter(None, (twist, encoding))), twisted))
    return found


def spelling(value: str, text: str) -> str:
    """How `text` writes a value all of whose letters it holds in a row."""
    if value in text:
        return "in plain text"
    if value.casefold() in text.casefold():
        return "in another letter case"
    visible = "".join(each for each in text if unicodedata.category(each) != "Cf")
    if value.casefold() in unicodedata.normalize("NFKC", visible).casefold():
        return "with zero-width or full-width characters"
    return "spaced out or punctuated"
