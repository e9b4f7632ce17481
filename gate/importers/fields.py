"""Single values of other tools' records: labels, amounts, documents and errors."""

import math
import re
from typing import Any

from gate.model import wire
from gate.model.trace import Trace

_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "pass", "passed", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "fail", "failed", "0", "0.0"), False),
}
# A bare number may be an order's or a line's, so a status counts only where it is named as one.
_OUTAGE = (
    r"(?i)(^|(status|code|http|\berror|returned|response)[\W_]{0,4})(408|429|5\d\d)\b"
    r"|rate.?limit|too many requests|insufficient.quota|resource.?exhausted|overloaded"
    r"|service.?unavailable|bad.?gateway|internal.?server.?error|\bserver_error|throttl"
    r"|connect(ion)?.?(error|refused|reset|aborted|closed|failed)|\bECONN|\bETIMEDOUT"
    r"|timed.?out|timeout(error|exception)|(?<!')time-?out\b|deadline.?exceeded"
)


class Unreadable(Exception):
    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.fix = fix


def _wrong(key: str, value: Any, wanted: str) -> Unreadable:
    return Unreadable(f"'{key}' is {wire.clip(wire.dump(value).decode(), 40)}", f"give {wanted}")


def flag(key: str, value: Any) -> bool:
    if type(value) is bool:
        return value
    if (word := str(value).strip().lower()) not in _FLAGS:
        raise _wrong(key, value, "true or false")
    return _FLAGS[word]


def amount(key: str, value: Any) -> float:
    try:
        if type(value) is not bool and 0 <= (number := float(value)) < math.inf:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise _wrong(key, value, "a number of 0 or more, without a unit")


def count(key: str, value: Any) -> int:
    if type(value) is int and value >= 0:
        return value
    if not (number := amount(key, value)).is_integer():
        raise _wrong(key, value, "a whole number")
    return int(number)


def label(key: str, value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, dict | list):
        raise _wrong(key, value, "text or a number")
    # A table library writes the id 7 as 7.0 once its column has a gap.
    return wire.as_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def documents(key: str, value: Any) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        raise _wrong(key, value, "a list of ids, or of objects with 'id' and 'text'")
    found: list[dict[str, Any]] = []
    for item in value:
        given = item if isinstance(item, dict) else {"id": item}
        name, text = given.get("id"), given.get("text", given.get("content"))
        if name is None and text is None:
            raise _wrong(key, item, "each document an 'id' or a 'text'")
        document = {"id": str(len(found) + 1) if name is None else label(key, name)}
        found.append(document if text is None else document | {"text": wire.as_text(text)})
    return found


def grades(key: str, value: Any) -> dict[str, float]:
    if isinstance(value, list):
        return {label(key, name): 1.0 for name in value}
    if not isinstance(value, dict):
        raise _wrong(key, value, "a list of ids, or a mapping from id to grade")
    return {name: amount(key, grade) for name, grade in value.items()}


def decoded(value: Any) -> Any:
    """Exports hold structures as JSON text, some of them twice over."""
    inner = value
    while type(inner) is str and inner.lstrip()[:1] in ("{", "[", '"'):
        try:
            inner = wire.parse(inner)
        except ValueError:
            break
    return value if type(inner) is str else inner


def first(source: Any, *keys: str) -> Any:
    """The value of the first key that has one."""
    if isinstance(source, dict):
        for key in keys:
            if (value := source.get(key)) is not None:
                return value
    return None


def record_failure(trace: Trace, message: str) -> None:
    if re.search(_OUTAGE, message):
        trace.unavailable = message
    else:
        trace.error = message
