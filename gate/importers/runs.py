"""The one reader of recorded runs, in every format that the gate knows."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gate.importers.fields import Unreadable
from gate.importers.recorded import read_record
from gate.importers.records import files_in, read_records
from gate.model.errors import Problem
from gate.model.trace import RecordedRun


def read_runs(
    paths: Iterable[Path], unreadable: Callable[[Problem], None]
) -> Iterator[RecordedRun]:
    for path in paths:
        for file in files_in(path):
            name = str(file)
            previous = on_line = 0
            for line, record in read_records(file, unreadable):
                on_line = on_line + 1 if line == previous else 1
                previous = line
                place = f"{name}:{line}" if on_line == 1 else f"{name}:{line}:{on_line}"
                try:
                    yield read_record(record, place)
                except Unreadable as error:
                    unreadable(Problem(error.cause, error.fix, name, line))
