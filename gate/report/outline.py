"""What a report says, apart from how the terminal, Markdown or HTML lays it out.

Every string here is plain text that may hold anything, so each layout disarms all of them.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gate.model.decision import Verdict

Tone = Literal["pass", "fail", "flaky", "unknown"]

VERDICT_TONES: dict[Verdict, Tone] = {"pass": "pass", "blocked": "fail", "inconclusive": "unknown"}


class Styled(NamedTuple):
    """`code` is verbatim, and a `bar` is `size` of the full width. A page links to `case`."""

    text: str
    style: Tone | Literal["code", "bar"]
    size: float | None = None
    case: str | None = None


Cell = str | Styled
Row = Sequence[Cell]


class Section(NamedTuple):
    """Sentences, then a table. Without `columns`, a row is a label and what it labels.

    `kind` marks the few sections that a layout treats in a way of their own.
    """

    title: str
    lines: Sequence[str] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Row] = ()
    kind: Literal["plain", "conditions", "overview", "repeats", "grid"] = "plain"


def filled(*sections: Section) -> list[Section]:
    return [section for section in sections if section.lines or section.rows]


def code(text: str) -> Styled:
    return Styled(text, "code")


def left_out(count: int) -> str:
    return f"{count:,} more left out here; report.html and result.json have them all."
