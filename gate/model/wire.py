"""JSON in and out, for everything that agents, providers and stored files hold."""

import re
from typing import Any

from pydantic_core import from_json, to_json

_HALF_CHARACTER = re.compile(
    rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..",
    re.IGNORECASE,
)


def parse(data: bytes | str) -> Any:
    """Raises ValueError. JavaScript writes half a character when it cuts an emoji: U+FFFD here."""
    try:
        return from_json(data, allow_inf_nan=False)
    except ValueError:
        raw = data.encode() if isinstance(data, str) else data
        mended = _HALF_CHARACTER.sub(lambda found: found[1] or rb"\ufffd", raw)
        return from_json(mended, allow_inf_nan=False)


def dump(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="null")


def arguments(given: Any) -> Any:
    """A tool call's, often given as JSON text. Other text stays text, which no schema accepts."""
    if isinstance(given, str) and given.strip():
        try:
            return parse(given)
        except ValueError:
            return given
    return given or {}


def unfenced(text: str) -> str | None:
    """What is inside, where the whole text is one Markdown fence."""
    fence = re.fullmatch(r"```\w*(.*)```", text.strip(), re.DOTALL)
    return fence[1] if fence and "\n```" not in fence[1] else None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else dump(value).decode()


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
