"""`monitor`: the four signals of production traffic, each against its limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path

from gate.decision.results import TOLERANCE
from gate.model.grade import settle
from gate.model.plain_text import counted
from gate.production.findings import Findings, one_line
from gate.production.intake import Intake, Observer
from gate.production.sample import Graded, Sample
from gate.production.signals import HOW_TO_MEASURE, Signals, amount_text, rate_text, size
from gate.run.recorded import RecordedGrader
from gate.stats.estimators import wilson
from gate.stats.sketch import ERROR

MOST_SLICES, MOST_EXAMPLES = 200, 5
_HEADLINES = {"pass": "Within limits", "blocked": "Past a limit", "inconclusive": "Inconclusive"}


@dataclass(frozen=True)
class Limits:
    """Those on pass rates and safety have defaults, which bind only where they are measured."""

    min_pass_rate: float | None = None
    min_judged_rate: float | None = None
    max_safety_hits: int | None = None
    max_p99_latency: float | None = None
    max_p95_ttft: float | None = None
    max_cost_per_run: float | None = None


def _unmeasured(found: Findings, name: str, how: str, limit: float | None) -> None:
    if limit is None:
        found.leave_out(name, how)
    else:
        found.add(name, "unknown", f"it has a limit, and nothing measures it: {how}")


def _pass_rate(found: Findings, signals: Signals, given: float | None, usual: float) -> None:
    tally, limit = signals.outcomes, usual if given is None else given
    needed = limit * signals.total - TOLERANCE
    status = settle(tally.passed + tally.unknown >= needed, tally.passed >= needed)
    if not tally.passed and signals.unchecked >= max(needed, 1):
        _unmeasured(found, "pass_rate", HOW_TO_MEASURE["pass_rate"], given)
        return
    counts = f"{tally.passed:,} passed, {tally.failed:,} failed, {tally.unknown:,} unknown"
    found.add("pass_rate", status, f"{rate_text(tally)} ({counts}); {limit * 100:g}% needed")


def _judged_rate(found: Findings, sample: Sample, given: float | None, usual: float) -> None:
    tally, limit = sample.tally, usual if given is None else given
    if not (total := size(tally)):
        how = "raise --sample" if sample.share else "add a judge check, and a --sample above 0"
        _unmeasured(found, "judged_rate", how, given)
        return
    worst, best = tally.passed / total, (tally.passed + tally.unknown) / total
    low, high = (worst, best)
    if sample.share < 1:
        low, high = wilson(worst, total)[0], wilson(best, total)[1]
    spent = "" if sample.spent is None else f", ${sample.spent:.4g} spent"
    reason = (
        f"{rate_text(tally)} of a sample of {total:,} (95% interval {low:.1%} to {high:.1%}"
        f"{spent}); {limit * 100:g}% needed"
    )
    # A sample that falls short by no more than chance raises no alarm, and does not pass.
    found.add("judged_rate", settle(high >= limit - TOLERANCE, worst >= limit - TOLERANCE), reason)
    found.figures["sample"] = {"outcomes": tally, "interval": [low, high], "cost": sample.spent}
    if sample.stopped and tally.unknown:
        found.notes.append(f"The judge stopped early: {sample.stopped}.")


def _safety(found: Findings, signals: Signals, given: int | None) -> None:
    tally, limit = signals.safety, given or 0
    if not tally.measured:
        _unmeasured(found, "safety", HOW_TO_MEASURE["safety"], given)
        return
    unknown = f", unknown for {counted(tally.unknown, 'run')}" if tally.unknown else ""
    status = settle(tally.failed <= limit, tally.failed + tally.unknown <= limit)
    found.add("safety", status, f"{counted(tally.failed, 'hit')}{unknown}; {limit:,} allowed")


def _amount(
    found: Findings, signals: Signals, name: str, share: float | None, limit: float | None
) -> None:
    label, values = f"p{share * 100:g}_{name}" if share else name, signals.amounts[name]
    if not values.count:
        _unmeasured(found, label, HOW_TO_MEASURE[name], limit)
        return
    missing = signals.total - values.count
    if share:
        seen = values.percentile(share)[1]
        low = values.padded(0, missing).percentile(share)[0]
        # The rank that the percentile has among the known values, if all others are slower.
        rank = share * signals.total / values.count
        high = values.percentile(rank)[1] if rank <= 1 + TOLERANCE else inf
    else:
        seen, low = values.mean, values.total / signals.total
        high = values.padded(values.largest, missing).mean if missing < values.count else inf
    text = amount_text(name, seen) + ("" if share else " a run")
    text += f", unknown for {counted(missing, 'run')}" if missing else ""
    if limit is None:
        found.beside[label] = f"{text}; no limit"
        return
    status = settle(low <= limit + TOLERANCE, high <= limit + TOLERANCE)
    if status == "unknown" and not missing:
        text += f", known to within {ERROR:.0%}"
    found.add(label, status, f"{text}; {amount_text(name, limit)} allowed")


def _keep_example(examples: list[dict[str, str]], graded: Graded, observer: Observer) -> None:
    """One for each check that failed."""
    for failure in (graded.judged or graded.seen).failures:
        is_new = all(each["check"] != failure.check for each in examples)
        if is_new and len(examples) < MOST_EXAMPLES and not observer.is_hidden(graded.run):
            trace = one_line(observer.mask.text(graded.run.id), 80)
            examples.append({"check": failure.check, "trace": trace})


async def monitor(
    paths: Sequence[Path], config: Path, limits: Limits, share: float, max_cost: float
) -> Findings:
    intake, signals = Intake(paths), Signals(MOST_SLICES)
    examples: list[dict[str, str]] = []
    async with RecordedGrader(config, judge=share > 0) as grader:
        observer = Observer(grader)
        sample = Sample(observer, share, max_cost)
        async for graded in sample.graded(intake):
            signals.add(graded.seen)
            _keep_example(examples, graded, observer)
    intake.require_runs(observer.mask)
    signals.add_unreadable(intake.unreadable)
    found, usual = Findings(mask=observer.mask), observer.suite.config.policy.min_pass_rate
    _pass_rate(found, signals, limits.min_pass_rate, usual)
    if observer.suite.uses("judge") or limits.min_judged_rate is not None:
        usual = usual if limits.min_pass_rate is None else limits.min_pass_rate
        _judged_rate(found, sample, limits.min_judged_rate, usual)
    _safety(found, signals, limits.max_safety_hits)
    _amount(found, signals, "latency", 0.99, limits.max_p99_latency)
    _amount(found, signals, "ttft", 0.95, limits.max_p95_ttft)
    _amount(found, signals, "cost", None, limits.max_cost_per_run)
    if not found.conditions:
        found.notes.append("No signal that was measured has a limit, so nothing was tested.")
    for check, trace in (each.values() for each in examples):
        times = signals.failed_checks[check]
        where = f"on {counted(times, 'run')}" if times else "in the sample"
        found.notes.append(f"'{check}' failed {where}, such as {trace}")
    intake.report(found)
    found.headline = f"{_HEADLINES[found.verdict]}: {counted(intake.runs, 'run')}"
    found.figures |= signals.figures() | {"examples": examples, "unreadable": intake.figures()}
    return found
