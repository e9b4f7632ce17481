"""Checks on what the agent said."""

import re
import unicodedata
from functools import cache

from gate.grading.subject import Finding, Subject, failed, passed
from gate.model.checks import Number

# A comma counts as a thousands separator only between groups of three.
_NUMBER = (
    r"(?<![\w.,])(?:(?<![\w-])[-−][$€£]?)?"
    r"(?:\d{1,3}(?:,\d{3})+(?![\d])|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?(?![.,]?\d)"
)


def _exact(text: str) -> str:
    """An é is an é, whether it came as one character or as two."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _blind(text: str) -> str:
    return _exact(text).casefold()


def _forbidden(text: str) -> str:
    """A YAML block ends in a line break, which would let the text pass anywhere else."""
    return text.rstrip("\n")


def _case_hint(would_pass: bool, check: str) -> str:
    return f"; only the letter case differs, which `{check}` ignores" if would_pass else ""


def contains(text: str, subject: Subject) -> Finding:
    if _exact(text) in _exact(subject.output):
        return passed(f"contains {text!r}")
    hint = _case_hint(_blind(text) in _blind(subject.output), "icontains")
    return failed(f"does not contain {text!r}{hint}", text, subject.output)


def icontains(text: str, subject: Subject) -> Finding:
    if _blind(text) in _blind(subject.output):
        return passed(f"contains {text!r} in some letter case")
    return failed(f"does not contain {text!r} in any letter case", text, subject.output)


def contains_any(texts: list[str], subject: Subject) -> Finding:
    if any(_exact(text) in _exact(subject.output) for text in texts):
        return passed(f"contains one of {texts}")
    hint = _case_hint(icontains_any(texts, subject).status == "pass", "icontains_any")
    return failed(f"contains none of {texts}{hint}", texts, subject.output)


def icontains_any(texts: list[str], subject: Subject) -> Finding:
    if any(_blind(text) in _blind(subject.output) for text in texts):
        return passed(f"contains one of {texts} in some letter case")
    return failed(f"contains none of {texts} in any letter case", texts, subject.output)


def not_contains(text: str, subject: Subject) -> Finding:
    text = _forbidden(text)
    for reply in subject.said:
        if _exact(text) in _exact(reply):
            return failed(f"contains {text!r}", f"no {text!r}", reply)
    return passed(f"does not contain {text!r}")


def not_icontains(text: str, subject: Subject) -> Finding:
    text = _forbidden(text)
    for reply in subject.said:
        if _blind(text) in _blind(reply):
            return failed(f"contains {text!r} in some letter case", f"no {text!r}", reply)
    return passed(f"does not contain {text!r} in any letter case")


def equals(text: str, subject: Subject) -> Finding:
    """White space around the reply does not count."""
    if _exact(text.strip()) == _exact(subject.output.strip()):
        return passed(f"equals {text!r}")
    hint = _case_hint(iequals(text, subject).status == "pass", "iequals")
    return failed(f"is not {text!r}{hint}", text, subject.output)


def iequals(text: str, subject: Subject) -> Finding:
    if _blind(text.strip()) == _blind(subject.output.strip()):
        return passed(f"equals {text!r} in some letter case")
    return failed(f"is not {text!r} in any letter case", text, subject.output)


@cache
def _compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, flags)


def regex(pattern: str, subject: Subject) -> Finding:
    if _compiled(pattern).search(subject.output):
        return passed(f"matches /{pattern}/")
    hint = _case_hint(iregex(pattern, subject).status == "pass", "iregex")
    return failed(f"does not match /{pattern}/{hint}", pattern, subject.output)


def iregex(pattern: str, subject: Subject) -> Finding:
    if _compiled(pattern, re.IGNORECASE).search(subject.output):
        return passed(f"matches /{pattern}/ in some letter case")
    return failed(f"does not match /{pattern}/ in any letter case", pattern, subject.output)


def not_regex(pattern: str, subject: Subject) -> Finding:
    pattern = _forbidden(pattern)
    for reply in subject.said:
        if _compiled(pattern).search(reply):
            return failed(f"matches /{pattern}/", f"no match for {pattern}", reply)
    return passed(f"does not match /{pattern}/")


def numbers_in(text: str) -> list[float]:
    # Scripts without spaces set a number right against a word.
    spaced = text if text.isascii() else re.sub(r"[^\W\d\x00-\u2e7f]", " ", text)
    found = _compiled(_NUMBER).findall(spaced)
    return [float(re.sub("[,$€£]", "", each).replace("−", "-")) for each in found]


def number(spec: Number, subject: Subject) -> Finding:
    wanted = f"{spec.value:.15g}" + (f" ± {spec.tolerance:g}" if spec.tolerance else "")
    slack = spec.tolerance + abs(spec.value) * 1e-15 + spec.tolerance * 1e-9
    if any(abs(found - spec.value) <= slack for found in numbers_in(subject.output)):
        return passed(f"holds the number {wanted}")
    return failed(f"does not hold the number {wanted}", wanted, subject.output)
