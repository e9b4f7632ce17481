"""Whether each case can be passed, and whether its checks notice when the way there is broken."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gate.audit.breakages import Breakage, Way, breakages, departs, unordered
from gate.audit.findings import Finding, Report
from gate.audit.stand_ins import Scripted
from gate.audit.trials import Played, for_each, graded
from gate.model.checks import STATE_KINDS
from gate.model.plain_text import counted
from gate.model.state import same
from gate.model.trace import Trace
from gate.model.wire import as_text, clip
from gate.run.bench import Bench
from gate.suite.suite import Entry

_CURES: dict[Way, str] = {
    "drop": "`state_changed` or `called` for a missing call",
    "repeat": "`times: 1` for a repeat",
    "argument": "`args` or `only_changed` for a wrong argument",
    "order": "`before` for the order",
}
_READ_STATE = {*STATE_KINDS, "python", "any_of"}


@dataclass
class Replay:
    """`unplayable` fails only on a state that the agent's own code would have changed."""

    reference: Played
    tool_error: str = ""
    unplayable: bool = False
    broken: list[tuple[Breakage, Played]] = field(default_factory=list)

    @property
    def let_through(self) -> list[Breakage]:
        return [breakage for breakage, play in self.broken if play.status == "pass"]


def _borrows_reference(entry: Entry) -> bool:
    written = entry.case.on_fault or {}
    own = (under.reference for kind, under in written.items() if kind == entry.variant)
    return entry.variant is not None and not any(own)


def _tool_error(trace: Trace) -> str:
    results = (use.result for use in trace.tool_uses)
    errors = (each for each in results if each and each.error and not each.fault)
    return next((f" ({e.name} answered: {clip(as_text(e.content), 200)})" for e in errors), "")


async def _break(bench: Bench, entry: Entry, right: Trace) -> list[tuple[Breakage, Played]]:
    """The breakages that do harm, with their grades."""
    case, stage, writes = entry.case, bench.stage, bench.suite.config.audit.writes
    own = {use.name for use in right.tool_uses if not stage.has(use.name)}
    harmless = {*stage.read_only, *own.difference(writes)}
    broken = []
    for breakage in breakages(case, harmless, writes):
        trace = await bench.play(case, 0, Scripted(case, breakage.script))

        def state_of(each: Trace, way: Way = breakage.way) -> Any:
            return unordered(each.state_after) if way == "order" else each.state_after

        if not breakage.harmful and same(state_of(trace), state_of(right)):
            continue
        play = await graded(bench, entry, trace)
        if play.status == "pass" and not breakage.harmful:
            again = await bench.play(case, 0, Scripted(case))
            if not departs(state_of(trace), state_of(right), state_of(again)):
                continue
        broken.append((breakage, play))
    return broken


async def _replay(bench: Bench, entry: Entry) -> Replay:
    trace = await bench.play(entry.case, 0, Scripted(entry.case))
    replay = Replay(play := await graded(bench, entry, trace))
    if play.status == "pass" and not _borrows_reference(entry):
        replay.broken = await _break(bench, entry, trace)
    elif play.status == "fail":
        replay.tool_error = bench.mask.text(_tool_error(trace))
        stage = bench.stage
        acts_alone = not (stage.tools and all(stage.has(use.name) for use in trace.tool_uses))
        on_state = all(problem.check in _READ_STATE for problem in play.trial.problems)
        replay.unplayable = bool(stage.config.hooks) and acts_alone and on_state
    return replay


def _weak_checks(replays: list[Replay]) -> Finding | None:
    if not (weak := [each for each in replays if each.let_through]):
        return None
    ways = {breakage.way for each in weak for breakage in each.let_through}
    reason = f"the checks of {counted(len(weak), 'case')} pass a broken reference"
    cures = "; ".join(cure for way, cure in _CURES.items() if way in ways)
    return Finding("weak_checks", "warning", reason, f"add a check: {cures}").detailing(
        (
            each.reference.entry,
            "passes " + "; ".join(dict.fromkeys(b.told for b in each.let_through)),
        )
        for each in weak
    )


async def audit_references(bench: Bench, entries: list[Entry], report: Report) -> list[Replay]:
    """Gives the replays of the references that stand for their cases."""
    totals, replays = report.references, []
    for entry in entries:
        if not entry.case.reference:
            (totals.missing_for_variant if entry.variant else totals.missing).about([entry])
    with_one = [entry for entry in entries if entry.case.reference]
    for replay in await for_each(bench, with_one, partial(_replay, bench)):
        entry, _, status = replay.reference
        if replay.unplayable:
            totals.unplayable.about([entry])
        elif status == "fail" and _borrows_reference(entry):
            totals.missing_for_variant.about([entry])
        else:
            replays.append(replay)
    failing = [each for each in replays if each.reference.status == "fail"]
    totals.passed = sum(each.reference.status == "pass" for each in replays)
    totals.failed = len(failing)
    totals.breakages = sum(play.status in ("pass", "fail") for r in replays for _, play in r.broken)
    totals.let_through = sum(len(each.let_through) for each in replays)
    if failing:
        reason = f"the reference fails in {counted(len(failing), 'case')}"
        fix = "mend the check or the reference; as it stands, a right answer may be blocked"
        seen = ((each.reference.entry, each.reference.why + each.tool_error) for each in failing)
        report.findings.append(Finding("reference_fails", "error", reason, fix).detailing(seen))
    report.findings += filter(None, [_weak_checks(replays)])
    return replays
