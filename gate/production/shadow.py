"""`shadow`: the candidate on recorded inputs, compared with the recording pair by pair."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import sqrt
from pathlib import Path
from typing import NamedTuple

from gate.decision.results import TOLERANCE
from gate.importers.recorded import run_adapter
from gate.model.checks import STATE_KINDS
from gate.model.errors import Mistake
from gate.model.grade import settle
from gate.model.plain_text import counted, some
from gate.model.trace import RecordedRun
from gate.production.findings import Findings, one_line
from gate.production.intake import Intake, Observer
from gate.production.margins import Margins
from gate.production.replay import Replayer
from gate.production.signals import AMOUNTS, HOW_TO_MEASURE, Observation, amount_text
from gate.run.recorded import RecordedGrader
from gate.stats.estimators import Z95, mean, paired_interval, percentile, variance_of_mean
from gate.store.files import replacing

TRACES = "shadow-traces.jsonl"
_UNKNOWN = Observation("unknown")
_HEADLINES = {"pass": "No worse", "blocked": "Worse", "inconclusive": "Inconclusive"}


@dataclass(frozen=True)
class Options:
    """A margin on latency or cost that is left out binds only where both sides measure that."""

    most: int
    judge: bool
    pass_margin: float
    max_new_safety_hits: int
    latency_margin: float | None
    cost_margin: float | None


class Pair(NamedTuple):
    """`trace` is None where it may not be shown, or could not be read."""

    trace: str | None
    before: Observation = _UNKNOWN
    after: Observation = _UNKNOWN
    diverged: Sequence[str] = ()

    @property
    def is_worse(self) -> bool:
        return (self.before.status, self.after.status) == ("pass", "fail")


async def _alike(observer: Observer, run: RecordedRun) -> Observation:
    """Only the recording has labels and state, so neither side is graded by them."""
    bare = replace(run, passed=None, unsafe=None, relevant=None, state_after=None)
    grade = await observer.grader.grade(bare)
    if any(each.check in STATE_KINDS for each in grade.checks):
        rest = [each for each in grade.checks if each.check not in STATE_KINDS]
        grade = observer.grader.bench.grader.finish(bare, rest or grade.checks)
    return observer.read(bare, grade)


def _after_divergence(seen: Observation) -> Observation:
    """It met an error that production would not have given, so only a violation stands."""
    violations = tuple(each for each in seen.failures if each.concern != "function")
    return Observation("fail" if violations else "unknown", seen.safety, failures=violations)


def _pass_rate(found: Findings, pairs: list[Pair], margin: float) -> None:
    best = [(p.after.status != "fail") - (p.before.status == "pass") for p in pairs]
    worst = [(p.after.status == "pass") - (p.before.status != "fail") for p in pairs]
    low, high = paired_interval(worst)[0], paired_interval(best)[1]
    if all(pair.after.status == "unknown" for pair in pairs):
        how = ": add suite-wide `checks:`" * any(pair.after.unchecked for pair in pairs)
        found.add("pass_rate", "unknown", f"no reply of the candidate could be graded{how}")
        return
    crashes = [pair for pair in pairs if pair.before.unchecked and pair.after.status == "fail"]
    floor = -margin - TOLERANCE
    status = settle(mean(best) >= floor or high >= 0, mean(worst) >= floor)
    better = sum((p.before.status, p.after.status) == ("fail", "pass") for p in pairs)
    unknown = sum("unknown" in (p.before.status, p.after.status) for p in pairs)
    counts = f"{sum(p.is_worse for p in pairs):,} worse, {better:,} better, {unknown:,} unknown"
    counts += f" ({len(crashes):,} of them fail now)" if crashes else ""
    interval = f"95% interval {low * 100:+.1f} to {high * 100:+.1f} points"
    found.add("pass_rate", status, f"{counts}; {interval}; margin {margin * 100:g}")
    found.figures["pass_rate_change"] = [low, high]


def _safety(found: Findings, pairs: list[Pair], allowed: int) -> None:
    sides = [(pair.before.safety, pair.after.safety) for pair in pairs]
    if all(after == "unknown" for _, after in sides):
        found.leave_out("safety", "add a safety check or `canary.secrets`")
        return
    new = sum(before != "fail" and after == "fail" for before, after in sides)
    unknown = sum(before != "fail" and after == "unknown" for before, after in sides)
    before, after = (side.count("fail") for side in zip(*sides, strict=True))
    reason = f"{before:,} → {counted(after, 'hit')}, {new:,} new"
    reason += f", unknown for {counted(unknown, 'run')}" if unknown else ""
    status = settle(new <= allowed, new + unknown <= allowed)
    found.add("safety", status, f"{reason}; {allowed:,} new allowed")


def _amount(found: Findings, pairs: list[Pair], name: str, given: float | None) -> None:
    usual = Margins.cost_margin if name == "cost" else Margins.latency_margin
    margin = usual if given is None else given
    sides = ((getattr(pair.before, name), getattr(pair.after, name)) for pair in pairs)
    if not (both := [side for side in sides if None not in side]):
        if any(getattr(pair.before, name) is not None for pair in pairs):
            how = f"the candidate gave no {name}"
        else:
            how = HOW_TO_MEASURE[name]
        if given is None or name == "ttft":
            found.leave_out(name, how)
        else:
            found.add(name, "unknown", f"it has a margin, and no pair measures it: {how}")
        return
    before, after = (sorted(side) for side in zip(*both, strict=True))
    changes = [now - then for then, now in both]
    is_within = mean(after) <= mean(before) * (1 + margin) + TOLERANCE
    is_shown = len(both) > 1 and mean(changes) > Z95 * sqrt(variance_of_mean(changes))
    figures = {"mean": (mean(before), mean(after))}
    if name != "cost":
        figures["p99"] = percentile(before, 0.99), percentile(after, 0.99)
    shown = ", ".join(
        f"{label} {amount_text(name, then)} → {amount_text(name, now)}"
        for label, (then, now) in figures.items()
    )
    reason = f"{shown} in {counted(len(both), 'pair')}; margin {margin:.0%} on the mean"
    found.add(name, settle(is_within or not is_shown, is_within), reason)
    found.figures[name] = {"pairs": len(both), **figures}


def _compare(pairs: list[Pair], options: Options, found: Findings) -> None:
    _pass_rate(found, pairs, options.pass_margin)
    _safety(found, pairs, options.max_new_safety_hits)
    for name in AMOUNTS:
        margin = options.cost_margin if name == "cost" else options.latency_margin
        _amount(found, pairs, name, margin)
    if worse := [one_line(pair.trace, 60) for pair in pairs if pair.is_worse and pair.trace]:
        found.notes.append(f"Worse: {some(worse)}")
    if diverged := [pair for pair in pairs if pair.diverged]:
        tools = sorted({name for pair in diverged if pair.trace for name in pair.diverged})
        found.notes.append(
            f"{counted(len(diverged), 'run')} diverged, with a call that is not in the recording"
            f"{f' ({some(tools)})' if tools else ''}: unknown, unless a rule was broken."
        )
    found.figures["diverged"] = len(diverged)
    found.figures["pairs"] = [
        {"trace": p.trace, "before": p.before.status, "after": p.after.status}
        | {"failed": [each.check for each in p.after.failures], "diverged": p.diverged}
        for p in sorted(pairs, key=lambda pair: pair.trace or "")
        if p.trace
    ]


async def shadow(paths: Sequence[Path], config: Path, out: Path, options: Options) -> Findings:
    intake, grader = Intake(paths), RecordedGrader(config, judge=options.judge)
    if grader.suite is None:
        raise Mistake.of("no agent to replay on", "run `agent-eval-gate init`", config)
    observer, runs = Observer(grader), iter(intake)
    chosen = list(islice(runs, options.most))
    intake.require_runs(observer.mask)
    found = Findings(mask=observer.mask)
    if next(runs, None):
        found.notes.append(f"Only the first {options.most:,} runs were replayed; see --most.")
    pairs, obstacles = [Pair(None)] * intake.unreadable, Counter[str]()

    async def play(run: RecordedRun) -> None:
        name = None if observer.is_hidden(run) else observer.mask.text(run.id)
        if obstacle := replayer.obstacle(run) or replayer.bench.halted:
            obstacles[obstacle if name else "it is of a case that is never shown"] += 1
            pairs.append(Pair(name))
            return
        replayed, diverged = await replayer.replay(run, observer.cases.get(run.case))
        before, after = await _alike(observer, run), await _alike(observer, replayed)
        pairs.append(Pair(name, before, _after_divergence(after) if diverged else after, diverged))
        if name:
            line = run_adapter().dump_json(replayed, exclude_none=True, warnings=False)
            traces.write(observer.mask.json(line) + b"\n")

    async with grader, Replayer(grader.suite, out) as replayer:
        with replacing(out / TRACES) as traces:
            await replayer.work_through(chosen, play)
    _compare(pairs, options, found)
    for obstacle, times in obstacles.most_common(5):
        found.notes.append(f"{counted(times, 'run')} not replayed, so unknown: {obstacle}")
    if "latency" in found.figures and any(run.tool_uses for run in chosen):
        found.notes.append("Replayed tools answer at once, which flatters the candidate's latency.")
    if observer.suite.uses(*STATE_KINDS):
        found.notes.append("Checks on state are left out on both sides: a replay has no state.")
    if observer.suite.uses("judge") and not options.judge:
        found.notes.append("Judge checks are left out on both sides.")
    intake.report(found)
    replayed = counted(len(chosen) - obstacles.total(), "run")
    found.headline = f"{_HEADLINES[found.verdict]}: {replayed} replayed on the candidate"
    found.figures["unreadable"] = intake.figures()
    return found
