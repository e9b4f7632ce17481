"""Earlier results on disk that a run is compared with."""

from pathlib import Path

from gate.decision.baseline import why_unusable
from gate.model.decision import Decision
from gate.model.errors import Mistake
from gate.store.files import write_whole
from gate.store.log import clear_verdict
from gate.store.results import RESULT, read_result
from gate.suite.suite import Suite

KEPT_BASELINE = "baseline.json"


def read_baseline(path: Path) -> Decision:
    baseline = read_result(path)
    if why := why_unusable(baseline):
        fix = "make one with `agent-eval-gate run --record-baseline`"
        raise Mistake.of(f"this cannot be a baseline: {why}", fix, path)
    return baseline


def take_baseline(path: Path | None, out: Path) -> Decision | None:
    """Clears the last verdict from `out`. If that is the baseline, a copy of it is kept."""
    if not (path and path.resolve() in (out.resolve(), (out / RESULT).resolve())):
        clear_verdict(out)
        return read_baseline(path) if path else None
    baseline = read_baseline(path)
    is_regression = any(c.name == "regression" and c.status == "fail" for c in baseline.conditions)
    if is_regression and not baseline.run.deep:
        # Or the same command, given twice, would compare the regression with itself.
        cause = "this is the result of a run that was blocked as a regression"
        raise Mistake.of(
            cause, f"compare with {out / KEPT_BASELINE}, or record a new baseline", path
        )
    write_whole(out / KEPT_BASELINE, (out / RESULT).read_bytes())
    clear_verdict(out)
    return baseline


def pinned_reference(suite: Suite) -> Decision | None:
    if not (spec := suite.config.policy.reference):
        return None
    if suite.root / spec.file not in suite.locked_files:
        cause = f"{spec.file} is not there, or not under the lock"
        fix = "copy the result.json of `run --record-baseline` into evals/"
        raise Mistake(suite.source.problem(cause, fix, "policy", "reference"))
    return read_baseline(suite.root / spec.file)
