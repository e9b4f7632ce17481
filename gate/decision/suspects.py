"""Cases that passed on the base branch and have not passed in this run."""

from typing import NamedTuple

from gate.decision.baseline import comparable_totals, record_of
from gate.decision.results import Results, Rules, gated, tally_of
from gate.model.decision import CaseResult, HiddenTotals, Tally
from gate.model.grade import Status, settle
from gate.stats.sequential import streak_in_quiet_suite, streak_needed

# The whole suite's chance of a false alarm from one case's run of failures.
CASE_ALARMS = 0.005
STEADY_RATE = 0.6
UNKNOWN_RERUNS = 4


class Suspect(NamedTuple):
    """It fails once it is shown to be broken. `owed` is how many reruns come next."""

    case: CaseResult
    status: Status
    owed: int = 0


class _Bar:
    """The baseline alone sets it, so that a shard and the merge agree."""

    def __init__(self, records: list[Tally], may_rerun: bool) -> None:
        self._alpha = CASE_ALARMS / max(1, sum(map(_is_steady, records)))
        self._unsteady = tuple(sorted((r.passed, r.measured) for r in records if r.failed))
        self._may_rerun = may_rerun

    def streak(self, record: Tally) -> int | None:
        """The run of failures that shows a case with this record to be broken, if any can."""
        if not _is_steady(record):
            return None
        needed = streak_needed(record.passed, record.measured, self._alpha)
        if record.failed or (needed and self._may_rerun):
            return needed
        quiet = streak_in_quiet_suite(record.measured, self._unsteady, CASE_ALARMS)
        return min(filter(None, (needed, quiet)), default=None)

    def judge(self, case: CaseResult, needed: int | None) -> Suspect:
        tally = tally_of(case.trials + case.reruns)
        if needed is None:
            return Suspect(case, "pass")
        if tally.failed >= needed or not self._may_rerun:
            return Suspect(
                case, settle(tally.failed < needed, tally.failed + tally.unknown < needed)
            )
        if tally_of(case.reruns).unknown >= UNKNOWN_RERUNS:
            return Suspect(case, "unknown")
        # One at a time while a pass is likely, then in batches, so that a break is soon shown.
        return Suspect(case, "unknown", min(max(1, tally.failed - 1), needed - tally.failed))


def _is_steady(record: Tally) -> bool:
    return record.passed >= STEADY_RATE * record.measured > 0


def without_pass(cases: list[CaseResult]) -> list[CaseResult]:
    return [case for case in gated(cases) if not tally_of(case.trials + case.reruns).passed]


def suspects(results: Results, rules: Rules) -> list[Suspect]:
    silent = [case for case in without_pass(results.cases) if not case.critical]
    steady = [(case, case.on_base) for case in silent if case.on_base and _is_steady(case.on_base)]
    if not (steady and rules.baseline):
        return []
    bar = _Bar([record_of(case) for case in rules.baseline.cases], rules.reruns)
    return [bar.judge(case, bar.streak(record)) for case, record in steady]


def ordinary_records(totals: HiddenTotals) -> list[Tally]:
    return [
        group.tally for group in totals.groups if not group.critical for _ in range(group.cases)
    ]


def hidden_suspects(results: Results, rules: Rules, split: str) -> tuple[Status, list[Suspect]]:
    """Totals do not say which case is which, but more broken ones than were unsteady is a break."""
    totals = comparable_totals(rules.baseline, results, split)
    silent = [case for case in without_pass(results.hidden[split]) if not case.critical]
    if not (totals and silent):
        return "pass", []
    records = ordinary_records(totals)
    bar = _Bar(records, rules.reruns)
    streaks = [streak for record in records if (streak := bar.streak(record))]
    excused = len(records) - len(streaks)
    found = [bar.judge(case, max(streaks, default=None)) for case in silent]
    statuses = [each.status for each in found]
    broken, unsettled = statuses.count("fail"), statuses.count("unknown")
    status = settle(broken <= excused, broken + unsettled <= excused)
    # A shard does not know how many suspects the others have.
    return status, [] if status == "pass" and rules.sequential else found
