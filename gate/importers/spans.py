"""Spans of any export, and a store on disk that brings each trace's spans together."""

import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal

Kind = Literal["model", "tool", "agent", "chain", "other"]

SECOND = 10**9
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(slots=True)
class Span:
    """Times are in nanoseconds. `gap` says why a part is missing; `expected` names other spans."""

    trace: str
    id: str
    parent: str | None = None
    kind: Kind = "other"
    start: int = 0
    end: int = 0
    first_token: int | None = None
    input: Any = None
    output: Any = None
    tool: str | None = None
    call: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    retrieved: list[dict[str, Any]] | None = None
    error: str | None = None
    gap: str | None = None
    labels: dict[str, Any] = field(default_factory=dict)
    expected: list[str] = field(default_factory=list)


def nanoseconds(time: Any) -> int:
    """From a count of them, or from an ISO time, which is in UTC unless it says otherwise."""
    if not isinstance(time, str) or time.isdigit():
        return int(time)
    moment = datetime.fromisoformat(time)
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
    return since // timedelta(microseconds=1) * 1000


class SpanStore:
    """Exporters write spans as they end, so one trace may be spread over lines and files."""

    def __init__(self) -> None:
        # With no name, SQLite keeps a private file that goes when it is closed.
        self.db = sqlite3.connect("")
        self.db.executescript(
            "CREATE TABLE traces (id TEXT UNIQUE, file TEXT, line INTEGER);"
            "CREATE TABLE spans (trace TEXT, id TEXT, span BLOB, UNIQUE (trace, id));"
        )

    def add(self, span: Span, file: str, line: int) -> None:
        """A span that was exported twice counts once, as it was last seen."""
        self.db.execute("INSERT OR IGNORE INTO traces VALUES (?, ?, ?)", (span.trace, file, line))
        row = span.trace, span.id, pickle.dumps(span)
        self.db.execute("INSERT OR REPLACE INTO spans VALUES (?, ?, ?)", row)

    def traces(self) -> Iterator[tuple[str, int, list[Span]]]:
        """Each trace's spans, with the file and line of its first, in that order."""
        rows = self.db.execute(
            "SELECT traces.id, file, line, span FROM traces"
            " CROSS JOIN spans ON spans.trace = traces.id ORDER BY traces.rowid, spans.rowid"
        )
        for (_, file, line), group in groupby(rows, itemgetter(0, 1, 2)):
            yield file, line, [pickle.loads(row[3]) for row in group]

    def close(self) -> None:
        self.db.close()
