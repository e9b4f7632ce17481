"""The JSON records in a file, one at a time and each with its line, however large the file."""

import gzip
import io
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import ijson

from gate.importers.messages import is_message
from gate.model import limits, wire
from gate.model.errors import Problem
from gate.store.trials import GRADES, TRACES

Record = tuple[int, Any]
Report = Callable[[Problem], None]

# Keys under which exports and API pages hold their records.
ENVELOPES = frozenset(
    {"resourceSpans", "scopeSpans", "instrumentationLibrarySpans", "batches", "spans"}
    | {"resource_spans", "scope_spans", "data", "traces", "runs"}
)
# An object with one of these is a record, whatever else it holds.
RECORD_KEYS = frozenset({"case", "messages", "steps", "input", "output", "passed"})
CHUNK = limits.MEBIBYTE
# As deep as `wire.parse` goes.
DEEPEST = 200


class BrokenOff(Problem):
    """The reader gave up here, so there is no telling how many records the file still holds."""


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (path / GRADES).exists() and (path / TRACES).exists():
        return [path / TRACES]
    inside = (each for each in sorted(path.iterdir()) if not each.name.startswith("."))
    return [file for each in inside if each.suffix != ".md" for file in files_in(each)]


def read_records(path: Path, unreadable: Report) -> Iterator[Record]:
    name = str(path)
    try:
        with path.open("rb") as raw:
            file = io.BufferedReader(gzip.GzipFile(fileobj=raw)) if _is_gzip(raw) else raw
            if file.peek(2).startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
                unreadable(BrokenOff("not UTF-8: it is UTF-16", "save the file as UTF-8", name, 1))
                return
            if file.peek(3).startswith(BOM_UTF8):
                file.read(len(BOM_UTF8))
            chunks = iter(partial(file.readline, CHUNK), b"")
            head = list(islice(chunks, 4))
            if not head:
                unreadable(
                    Problem("the file is empty, so it holds no record", "export it again", name)
                )
            elif _is_json_lines(head):
                yield from _lines(chain(head, chunks), name, unreadable)
            else:
                yield from _Stream(chain(head, chunks), 1).records(name, unreadable)
    except (OSError, EOFError, zlib.error) as error:
        cause = f"cannot be read to its end: {getattr(error, 'strerror', None) or error}"
        unreadable(BrokenOff(cause, "check the path, or export the file again", name))


def _is_gzip(file: io.BufferedReader) -> bool:
    return file.peek(2).startswith(b"\x1f\x8b")


def _is_json_lines(head: list[bytes]) -> bool:
    """Whether records end with their lines, even if the first of them is damaged."""
    lines = [line.rstrip() for line in head if line.strip()]
    if not lines or len(head[0]) == CHUNK:
        return True
    if lines[0].endswith((b"[", b"{", b"},")):
        return False
    for line in lines:
        try:
            if line.startswith((b"{", b"[")) and wire.parse(line) is not None:
                return True
        except ValueError:
            continue
    return len(lines) == 1


def _lines(chunks: Iterator[bytes], name: str, unreadable: Report) -> Iterator[Record]:
    for line, text in enumerate(chunks, start=1):
        if len(text) == CHUNK and not text.endswith(b"\n"):
            rest = _rest_of_line(chunks)
            yield from _Stream(chain([text], rest), line).records(name, unreadable)
            for _ in rest:
                pass
            continue
        try:
            # Files that were joined keep each one's byte-order mark.
            value = wire.parse(text.removeprefix(BOM_UTF8))
        except ValueError as error:
            if text.strip():
                cause = f"not valid JSON: {str(error).replace('at line 1 ', 'at ')}"
                unreadable(Problem(cause, "write one whole JSON value a line", name, line))
            continue
        if type(value) is dict and ENVELOPES.isdisjoint(value):
            yield line, value
        else:
            yield from ((line, record) for record in _unwrap(value))


def _rest_of_line(chunks: Iterator[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        yield chunk
        if chunk.endswith(b"\n"):
            return


def _unwrap(value: Any) -> Iterator[Any]:
    if isinstance(value, list) and not (value and is_message(value[0])):
        for item in value:
            yield from _unwrap(item)
    elif (
        isinstance(value, dict)
        and RECORD_KEYS.isdisjoint(value)
        and (held := [v for key, v in value.items() if key in ENVELOPES and isinstance(v, list)])
    ):
        yield from _unwrap(held)
    else:
        yield value


class _Stream:
    """What `_unwrap` gives, for JSON that may not fit in memory."""

    def __init__(self, chunks: Iterable[bytes], line: int) -> None:
        self.line = line
        self.events = self._events(chunks)

    def _events(self, chunks: Iterable[bytes]) -> Iterator[tuple[str, Any]]:
        found = ijson.sendable_list()
        parser = ijson.basic_parse_coro(found, multiple_values=True)
        for chunk in chunks:
            try:
                parser.send(chunk)
            finally:
                # What came before a fault is still good.
                yield from found
            found.clear()
            self.line += chunk.endswith(b"\n")
        parser.close()
        yield from found

    def records(self, name: str, unreadable: Report) -> Iterator[Record]:
        try:
            for kind, value in self.events:
                yield from self._records(kind, value, 0)
        except (ijson.JSONError, ValueError) as error:
            detail = error.args[0]
            detail = detail.decode(errors="replace") if isinstance(detail, bytes) else str(detail)
            cause = f"not valid JSON from here on: {detail.splitlines()[0]}"
            fix = "mend the file or export it again, as JSON or JSON lines in UTF-8"
            unreadable(BrokenOff(cause, fix, name, self.line))

    def _inside(self, depth: int) -> Iterator[tuple[str, Any]]:
        if depth > DEEPEST:
            raise ValueError(f"nested deeper than {DEEPEST} levels")
        for event in self.events:
            if event[0] in ("end_array", "end_map"):
                return
            yield event

    def _value(self, kind: str, value: Any, depth: int) -> Any:
        if kind == "start_array":
            return [self._value(*event, depth + 1) for event in self._inside(depth)]
        if kind == "start_map":
            return {k: self._value(*next(self.events), depth + 1) for _, k in self._inside(depth)}
        return float(value) if type(value) is Decimal else value

    def _records(self, kind: str, value: Any, depth: int) -> Iterator[Record]:
        line = self.line
        if kind == "start_array":
            items = self._inside(depth)
            for place, event in enumerate(items):
                for at, record in self._records(*event, depth + 1):
                    if place == 0 and is_message(record):
                        yield line, [record, *(self._value(*each, depth + 1) for each in items)]
                    else:
                        yield at, record
        elif kind == "start_map":
            fields: dict[str, Any] = {}
            is_envelope = False
            for _, key in self._inside(depth):
                event = next(self.events)
                if key in ENVELOPES and event[0] == "start_array" and not RECORD_KEYS & set(fields):
                    is_envelope = True
                    yield from self._records(*event, depth + 1)
                else:
                    fields[key] = self._value(*event, depth + 1)
            if not is_envelope or RECORD_KEYS & set(fields):
                yield line, fields
        else:
            yield line, self._value(kind, value, depth)
