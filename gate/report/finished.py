"""The transcripts of a finished run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from gate.model.errors import Mistake, Problem, nearest
from gate.model.plain_text import some
from gate.report.transcript import transcript
from gate.store.trials import GRADES, GradeLine, grade_adapter, trace_adapter, trial_lines


def transcripts(out: Path, ids: Sequence[str], trial: int | None, failed: bool) -> Iterator[str]:
    """Those of `ids`, or of every case. `failed` keeps the trials that did not pass."""

    def wanted(grade: GradeLine) -> bool:
        return (
            (not ids or grade.case in ids)
            and (trial is None or (grade.role != "rerun" and grade.number + 1 == trial))
            and not (failed and grade.trial.status == "pass")
        )

    try:
        grades = [grade_adapter().validate_json(grade) for _, grade in trial_lines(out)]
        _require(grades, out, ids, trial)
        for grade, (trace, _) in zip(grades, trial_lines(out), strict=False):
            if wanted(grade):
                rerun = grade.role == "rerun"
                yield transcript(trace_adapter().validate_json(trace), grade.checks, rerun=rerun)
    except ValidationError as error:
        cause = f"its trials cannot be read: {error.errors()[0]['msg']}"
        raise Mistake.of(cause, "run the gate again with this release", out) from None


def _require(grades: list[GradeLine], out: Path, ids: Sequence[str], trial: int | None) -> None:
    if not grades:
        fix = "run the gate first, or name the run's folder with --out"
        raise Mistake.of(f"no trials here ({GRADES} is missing or empty)", fix, out)
    known = list(dict.fromkeys(grade.case for grade in grades))
    if unknown := [each for each in ids if each not in known]:
        raise Mistake(*(_unknown_case(each, known, out) for each in unknown))
    named = [grade for grade in grades if not ids or grade.case in ids]
    numbers = sorted({grade.number + 1 for grade in named if grade.role != "rerun"})
    if trial is not None and trial not in numbers:
        raise Mistake.of(f"no trial {trial}", f"use one of: {some(list(map(str, numbers)))}", out)


def _unknown_case(case_id: str, known: list[str], out: Path) -> Problem:
    close = nearest(case_id, known)
    fix = f"did you mean {close!r}?" if close else f"use one of: {some(known)}"
    cause = f"no transcript of {case_id!r} (hold-out and sealed cases never have one)"
    return Problem(cause, fix, str(out))
