"""A run's trials on disk, written as they finish so that memory holds summaries only.

`traces.jsonl` says what happened. Line for line, `grades.jsonl` says how it was graded.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from gate.model.grade import CheckResult, Trial
from gate.model.trace import Trace

TRACES = "traces.jsonl"
GRADES = "grades.jsonl"

Role = Literal["trial", "rerun", "canary"]


@dataclass(slots=True)
class GradeLine:
    case: str
    number: int
    role: Role
    trial: Trial
    checks: list[CheckResult]
    version: Literal[1] = 1


@cache
def trace_adapter() -> TypeAdapter[Trace]:
    return TypeAdapter(Trace)


@cache
def grade_adapter() -> TypeAdapter[GradeLine]:
    return TypeAdapter(GradeLine)


def trace_line(trace: Trace) -> bytes:
    return trace_adapter().dump_json(trace, exclude_none=True, warnings=False) + b"\n"


def trial_lines(out: Path) -> Iterator[tuple[bytes, bytes]]:
    """Each trial's two lines of JSON, unparsed. A line that a kill cut short is left out."""
    if not ((out / TRACES).exists() and (out / GRADES).exists()):
        return
    with (out / TRACES).open("rb") as traces, (out / GRADES).open("rb") as grades:
        for trace, grade in zip(traces, grades, strict=False):
            if trace.endswith(b"\n") and grade.endswith(b"\n"):
                yield trace, grade


def read_trials(out: Path) -> Iterator[tuple[Trace, GradeLine]]:
    for trace, grade in trial_lines(out):
        yield trace_adapter().validate_json(trace), grade_adapter().validate_json(grade)
