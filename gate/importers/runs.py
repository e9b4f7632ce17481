"""The one reader of recorded runs, in every format that the gate knows."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from gate.importers import langfuse, otlp
from gate.importers.fields import Unreadable
from gate.importers.recorded import read_record
from gate.importers.records import Report, files_in, read_records
from gate.importers.span_tree import run_of
from gate.importers.spans import SpanStore
from gate.model.errors import Problem
from gate.model.trace import RecordedRun

# What a value of the wrong type raises, wherever it stands in another tool's record.
_MISSHAPEN = (Unreadable, TypeError, AttributeError, LookupError, ValueError, OverflowError)
_WHOLE_RUN = frozenset({"case", "messages", "steps"})


def read_runs(
    paths: Iterable[Path], unreadable: Callable[[Problem], None]
) -> Iterator[RecordedRun]:
    """Whole runs come in the files' order. Runs made of spans follow, once all files are read."""
    read: set[Path] = set()
    with closing(SpanStore()) as store:
        for path in paths:
            files = files_in(path)
            if not files:
                unreadable(Problem("the folder holds no file", "check the path", str(path)))
            for file in files:
                # A file may be named twice, or both by itself and through its folder.
                if (real := file.resolve()) not in read:
                    read.add(real)
                    yield from _read_file(file, store, unreadable)
        for name, line, spans in store.traces():
            try:
                run = run_of(spans)
            except _MISSHAPEN as error:
                unreadable(_problem(error, name, line, f"trace {spans[0].trace}: "))
            else:
                yield run


def _read_file(file: Path, store: SpanStore, unreadable: Report) -> Iterator[RecordedRun]:
    name = str(file)
    previous = on_line = 0
    for line, record in read_records(file, unreadable):
        on_line = on_line + 1 if line == previous else 1
        previous = line
        try:
            is_part = type(record) is dict and _WHOLE_RUN.isdisjoint(record)
            if is_part and _keep_spans(record, store, name, line, unreadable):
                continue
            run = read_record(record, f"{name}:{line}" + (f":{on_line}" if on_line > 1 else ""))
        except _MISSHAPEN as error:
            unreadable(_problem(error, name, line))
        else:
            yield run


def _keep_spans(
    record: dict[str, Any], store: SpanStore, name: str, line: int, unreadable: Report
) -> bool:
    if otlp.is_span(record):
        parts, fill = [(otlp.bare_span(record), record)], otlp.fill_span
    elif langfuse.is_export(record):
        parts = [(langfuse.bare_span(row), row) for row in langfuse.rows(record)]
        fill = langfuse.fill_span
    else:
        return False
    for span, source in parts:
        try:
            fill(span, source)
        except _MISSHAPEN as error:
            unreadable(_problem(error, name, line, f"span {span.id}: "))
            span.kind, span.gap = "other", f"its span {span.id} could not be read"
        store.add(span, name, line)
    return True


def _problem(error: Exception, name: str, line: int, about: str = "") -> Problem:
    if isinstance(error, Unreadable):
        return Problem(about + error.cause, error.fix, name, line)
    cause = f"{about}a field is missing or of the wrong type ({type(error).__name__}: {error})"
    return Problem(cause, "compare the record with the formats in docs/importing.md", name, line)
