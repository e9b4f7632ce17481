"""A JavaScript regular expression without flags, as a Python one that matches the same texts."""

import re

from gate.importers.promptfoo.source import NoEquivalent

_TOKEN = re.compile(
    r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|c[A-Za-z]|k<\w+>|[pP]\{|.)|\[\^?(?:\\.|[^\]\\])*\]"
    r"|\(\?(?:<\w+>|<?[=!]|.?)|(?:[*+?]|\{\d+(?:,\d*)?\})[?+]?|.",
    re.DOTALL,
)
_MEMBER = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|c[A-Za-z]|[pP]\{|.)|.", re.DOTALL)
# JavaScript's digits, words and boundaries are ASCII, and its $ does not match before a last \n.
_OUTSIDE = {
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    r"\w": "[A-Za-z0-9_]",
    r"\W": "[^A-Za-z0-9_]",
    r"\b": r"(?a:\b)",
    r"\B": r"(?!(?a:\b))",
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    "{": r"\{",
    "[]": "(?!)",
    "[^]": r"[\s\S]",
}
_INSIDE = {
    r"\d": "0-9",
    r"\D": r"\x00-/:-\U0010ffff",
    r"\w": "A-Za-z0-9_",
    r"\W": r"\x00-/:-@\[-^`{-\U0010ffff",
    r"\s": r"\s",
    r"\S": r"\S",
}


def python_pattern(source: str) -> str:
    return "".join(_token(token) for token in _TOKEN.findall(source))


def _token(token: str) -> str:
    if token in _OUTSIDE:
        return _OUTSIDE[token]
    if token.startswith("\\k<"):
        return f"(?P={token[3:-1]})"
    if token.startswith("\\"):
        return _escape(token)
    if token.startswith("[") and len(token) > 1:
        return _class(token)
    if token.startswith("(?<") and token.endswith(">"):
        return f"(?P{token[2:]}"
    is_group = token.startswith("(?") and token not in ("(?:", "(?=", "(?!", "(?<=", "(?<!")
    if is_group or (len(token) > 1 and token.endswith("+")):
        raise NoEquivalent(f"{token!r} in its pattern means something else in JavaScript")
    return token


def _escape(token: str) -> str:
    letter = token[1:2]
    if letter in "pP" and token.endswith("{"):
        raise NoEquivalent(r"\p{…} needs a flag that promptfoo does not set")
    if letter == "c" and len(token) == 3:
        return rf"\x{ord(token[2]) % 32:02x}"
    # Any other escaped letter, such as \A or \Z, is just that letter in JavaScript.
    is_letter = len(token) == 2 and letter.isalpha() and letter not in "bfnrtvsS"
    return letter if is_letter else token


def _class(token: str) -> str:
    opening = "[^" if token.startswith("[^") else "["
    members = _MEMBER.findall(token[len(opening) : -1])
    parts = []
    for place, member in enumerate(members):
        if member in _INSIDE:
            parts.append(_INSIDE[member])
        elif member == "-" and _INSIDE.keys() & members[max(place - 1, 0) : place + 2]:
            parts.append(r"\-")
        elif member in ("[", "&", "~", "|"):
            parts.append(f"\\{member}")
        else:
            parts.append(_escape(member) if member.startswith("\\") else member)
    return f"{opening}{''.join(parts)}]"
