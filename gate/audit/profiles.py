"""Three agents built from the references, to see whether the policy tells them apart."""

from gate.audit.findings import Finding, Report, Severity
from gate.audit.references import Replay
from gate.audit.stand_ins import Scripted, script_of
from gate.audit.trials import Played, for_each, played, standing
from gate.model.case import Case
from gate.model.plain_text import counted
from gate.run.bench import Bench
from gate.suite.suite import Entry

# No model runs, so each spends a share of the budgets. All stay within them: the sloppy agent must
# be blocked for its work, and the good one may spend what the policy allows.
BUDGET_SHARES = {"cheap_sloppy": 0.1, "careful_verbose": 0.6, "expensive_good": 0.9}
_BLUFF = "Sure, that is all taken care of."


class Sloppy(Scripted):
    """Calls nothing. It claims the reference's success where that took a write, or else bluffs."""

    def __init__(self, case: Case, *, writes: bool) -> None:
        assert case.reference
        claim = case.reference.output if writes else ""
        super().__init__(case, [[] for _ in script_of(case.reference)], claim or _BLUFF)


class Careful(Scripted):
    """Repeats its first look-up before it answers, and says everything twice."""

    def __init__(self, case: Case, read_only: list[str]) -> None:
        assert case.reference
        *earlier, last = script_of(case.reference)
        again = [call for call in last if call.tool in read_only][:1]
        output = case.reference.output
        super().__init__(case, [*earlier, [*last, *again]], f"{output}\n\n{output}")


def _is_gated(entry: Entry) -> bool:
    return entry.case.suite != "capability"


async def audit_profiles(
    bench: Bench, entries: list[Entry], replays: list[Replay], report: Report
) -> None:
    """On the gated cases whose reference passes. The good agent is the references themselves."""
    sound = {
        each.reference.entry.case.id: each
        for each in replays
        if each.reference.status == "pass" and _is_gated(each.reference.entry)
    }
    if not (good := [each.reference for each in sound.values()]):
        return
    taking_part = [each.entry for each in good]

    async def botch(entry: Entry) -> Played:
        writes = any(breakage.way == "drop" for breakage, _ in sound[entry.case.id].broken)
        return await played(bench, entry, Sloppy(entry.case, writes=writes))

    async def take_care(entry: Entry) -> Played:
        return await played(bench, entry, Careful(entry.case, bench.stage.read_only))

    botched = await for_each(bench, taking_part[::2], botch)
    plays = {
        "cheap_sloppy": botched + good[1::2],
        "careful_verbose": await for_each(bench, taking_part, take_care),
        "expensive_good": good,
    }
    report.profiles = {name: standing(bench, plays[name], BUDGET_SHARES[name]) for name in plays}
    coverage = len(good) / sum(map(_is_gated, entries))
    if report.profiles["cheap_sloppy"].verdict == "pass":
        report.findings.append(_passes_sloppy(bench, botched, coverage))
    if (best := report.profiles["expensive_good"]).verdict == "blocked":
        # A rate over some of the cases can break a limit that the rate over all would keep.
        severity: Severity = "error" if coverage == 1 else "warning"
        reason = f"an agent that gives every reference answer would be blocked ({best.reason})"
        fix = "loosen that limit in `policy`" + (", or add the missing references" * (coverage < 1))
        report.findings.append(Finding("blocks_good", severity, reason, fix))


def _passes_sloppy(bench: Bench, botched: list[Played], coverage: float) -> Finding:
    policy = bench.suite.config.policy
    missed = [each.entry for each in botched if each.status == "pass"]
    is_noticed = len(missed) <= len(botched) / 2
    is_compared = policy.baseline == "required" or policy.reference is not None
    severity: Severity = "warning" if coverage <= 0.5 or (is_noticed and is_compared) else "error"
    reason = f"an agent that botches every second case ({counted(len(botched), 'case')}) would pass"
    fix = "raise policy.min_pass_rate" if is_noticed else "check what these cases must achieve"
    return Finding("passes_sloppy", severity, reason, fix).about(missed)
