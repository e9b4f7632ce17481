"""Writes trials to disk as they finish, and reads them back to resume."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from gate.model import wire
from gate.model.errors import Mistake
from gate.model.grade import Grade, Trial
from gate.model.mask import Mask
from gate.model.trace import Trace
from gate.store.files import replacing, write_whole
from gate.store.results import RESULT
from gate.store.trials import (
    GRADES,
    TRACES,
    GradeLine,
    Role,
    grade_adapter,
    trace_line,
    trial_lines,
)

IDENTITY = "run.json"
# Statuses of hidden trials, under names that only the suite's owner can work out. It is there for
# a resume, and goes when the run has finished.
HIDDEN = ".hidden-progress"
VERDICT_FILES = (RESULT, "report.md", "report.html", "junit.xml")

Key = tuple[str, Role, int]


def clear_verdict(out: Path) -> None:
    """An earlier run's green must not outlive a run that dies."""
    for name in VERDICT_FILES:
        (out / name).unlink(missing_ok=True)


def clear_trials(out: Path) -> None:
    for name in (TRACES, GRADES, HIDDEN, IDENTITY):
        (out / name).unlink(missing_ok=True)


class TrialLog:
    """Use with `with`. `done` holds the trials that a resumed run need not repeat."""

    def __init__(self, out: Path, mask: Mask, identity: dict[str, Any], resume: bool) -> None:
        self.done: dict[Key, Trial] = {}
        self._out = out
        self._mask = mask
        self._files = ExitStack()
        identity = wire.parse(wire.dump({"version": 1, **identity}))
        if resume and ((out / IDENTITY).exists() or (out / TRACES).exists()):
            self._require_same_run(identity)
            self._keep_finished()
        else:
            clear_trials(out)
        write_whole(out / IDENTITY, wire.dump(identity))

    def __enter__(self) -> Self:
        self._traces, self._grades = (
            self._files.enter_context((self._out / name).open("ab")) for name in (TRACES, GRADES)
        )
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    def add(self, trace: Trace, grade: Grade, role: Role) -> None:
        trace.rerun = role == "rerun" or None
        line = GradeLine(trace.case, trace.trial, role, grade.trial, grade.checks)
        self._traces.write(self._mask.json(trace_line(trace)))
        self._grades.write(
            self._mask.json(grade_adapter().dump_json(line, exclude_none=True)) + b"\n"
        )
        self._traces.flush()
        self._grades.flush()

    def add_hidden(self, key: Key, trial: Trial) -> None:
        kept = Trial(trial.status, "", tokens=trial.tokens, cost=trial.cost)
        kept.judge_cost = trial.judge_cost
        with (self._out / HIDDEN).open("ab") as file:
            file.write(wire.dump(GradeLine(key[0], key[2], key[1], kept, [])) + b"\n")

    def forget_hidden(self) -> None:
        (self._out / HIDDEN).unlink(missing_ok=True)

    def _require_same_run(self, identity: dict[str, Any]) -> None:
        try:
            earlier = wire.parse((self._out / IDENTITY).read_bytes())
        except (OSError, ValueError):
            earlier = {}
        if differing := [name for name in identity if earlier.get(name) != identity[name]]:
            cause = f"cannot resume: these traces are of another {', '.join(differing)}"
            raise Mistake.of(cause, "run without --resume", self._out / TRACES)

    def _is_finished(self, line: bytes) -> bool:
        try:
            grade = grade_adapter().validate_json(line)
        except ValueError:
            return False
        if grade.trial.status != "unknown":
            self.done[grade.case, grade.role, grade.number] = grade.trial
        return grade.trial.status != "unknown"

    def _hidden_lines(self) -> Iterator[bytes]:
        if (self._out / HIDDEN).exists():
            lines = (self._out / HIDDEN).read_bytes().splitlines()
            yield from (line + b"\n" for line in lines if self._is_finished(line))

    def _keep_finished(self) -> None:
        with replacing(self._out / TRACES) as traces, replacing(self._out / GRADES) as grades:
            for trace, grade in trial_lines(self._out):
                if self._is_finished(grade):
                    traces.write(trace)
                    grades.write(grade)
        write_whole(self._out / HIDDEN, b"".join(self._hidden_lines()))
