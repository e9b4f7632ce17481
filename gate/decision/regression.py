"""Is this agent worse than the baseline's: broadly, or in one case?"""

from collections.abc import Iterator
from typing import NamedTuple

from gate.decision.baseline import comparable_totals, counterparts, record_of
from gate.decision.rates import Part, against_floor
from gate.decision.results import Look, Results, Rules, combined, gated, percent, tally_of
from gate.model.decision import CaseResult, Condition, Tally
from gate.model.grade import Status, settle
from gate.model.plain_text import counted, some
from gate.stats import sequential
from gate.stats.estimators import mean
from gate.stats.sequential import BLOCK_Z, CLEAR_Z, Stratum, drop_z

# The whole suite's chance of a false alarm from one case's run of failures.
CASE_ALARMS = 0.005
STEADY_RATE = 0.8
UNKNOWN_RERUNS = 4
NO_BASELINE = (
    "no baseline was found, and the policy requires one: run the workflow on the default branch, "
    "or pass --baseline with the result of `run --record-baseline`"
)


class Suspect(NamedTuple):
    """A case that was steady on the base branch and has not passed yet.

    `needed` is the run of failures that would show it broken. `owed` is how many reruns are next.
    """

    case: CaseResult
    status: Status
    needed: int | None
    owed: int = 0


def _is_steady(record: Tally | None) -> bool:
    return bool(record and record.passed >= STEADY_RATE * record.measured)


def suspects(results: Results, rules: Rules) -> list[Suspect]:
    silent = [
        (case, tally)
        for case in gated(results.cases)
        if not case.critical
        and _is_steady(case.on_base)
        and not (tally := tally_of(case.trials + case.reruns)).passed
    ]
    if not (silent and rules.baseline):
        return []
    # The baseline alone sets the bar, so that a shard and the merge agree on it.
    records = [record for case in rules.baseline.cases if (record := record_of(case)).measured]
    alpha = CASE_ALARMS / max(1, sum(map(_is_steady, records)))
    unsteady = tuple(sorted((each.passed, each.measured) for each in records if each.failed))
    found = []
    for case, tally in silent:
        base = case.on_base or Tally()
        needed = sequential.streak_needed(base.passed, base.measured, alpha)
        if not base.failed and not (needed and rules.reruns):
            quiet = sequential.streak_in_quiet_suite(base.measured, unsteady, CASE_ALARMS)
            needed = min(filter(None, (needed, quiet)), default=None)
        found.append(_suspect(case, tally, needed, rules.reruns))
    return found


def _suspect(case: CaseResult, tally: Tally, needed: int | None, may_rerun: bool) -> Suspect:
    if needed is None:
        return Suspect(case, "pass", None)
    if tally.failed >= needed or not may_rerun:
        status = settle(tally.failed < needed, tally.failed + tally.unknown < needed)
        return Suspect(case, status, needed)
    if tally_of(case.reruns).unknown >= UNKNOWN_RERUNS:
        return Suspect(case, "unknown", needed)
    # One at a time while a pass is likely, then in batches, so that a broken case is soon shown.
    return Suspect(case, "unknown", needed, min(max(1, tally.failed - 1), needed - tally.failed))


Pair = tuple[Tally, Tally]


def z_bounds(pairs: list[Pair]) -> tuple[float, float]:
    """The z of a drop, with every unknown trial passed and then failed."""

    def z(credit: int) -> float:
        return drop_z(
            Stratum(b.passed, b.measured, t.passed + credit * t.unknown, t.measured + t.unknown)
            for b, t in pairs
        )

    return z(1), z(0)


def _broad(label: str, pairs: list[Pair], look: Look) -> Part:
    best, worst = z_bounds(pairs)
    status = settle(best < BLOCK_Z, worst < (BLOCK_Z if look.is_final else CLEAR_Z))
    if status == "fail":
        base = mean([base.passed / base.measured for base, _ in pairs])
        now = mean([1 - now.failed / max(1, now.measured + now.unknown) for _, now in pairs])
        return status, f"{label}passes fell from {percent(base)} to {percent(now)} (z = {best:.1f})"
    if status == "pass":
        return status, f"{label}no drop beyond noise"
    return status, f"{label}too few trials were measured to rule out a drop"


def _hidden_pairs(results: Results, rules: Rules, split: str) -> list[Pair]:
    """Only totals are kept of hidden cases. Critical ones have more trials, so they stand apart."""
    totals = comparable_totals(rules.baseline, results, split)
    pairs = []
    for is_critical in (False, True) if totals else ():
        assert totals
        theirs = [group for group in totals.groups if group.critical == is_critical]
        passed = sum(group.cases * group.tally.passed for group in theirs)
        failed = sum(group.cases * group.tally.failed for group in theirs)
        ours = [c for c in gated(results.hidden[split]) if c.critical == is_critical]
        if passed + failed:
            pairs.append((Tally(passed, failed), tally_of([t for c in ours for t in c.trials])))
    return pairs


def visible_pairs(results: Results) -> list[Pair]:
    return [(case.on_base, tally_of(case.trials)) for case in gated(results.cases) if case.on_base]


def _broad_parts(results: Results, rules: Rules, look: Look) -> Iterator[Part]:
    if pairs := visible_pairs(results):
        yield _broad("", pairs, look)
    for split in results.hidden:
        if pairs := _hidden_pairs(results, rules, split):
            yield _broad(f"{split}: ".replace("holdout", "hold-out"), pairs, look)


def wants_round(results: Results, rules: Rules, look: Look) -> bool:
    return any(status == "unknown" for status, _ in _broad_parts(results, rules, look))


def regression(results: Results, rules: Rules, look: Look) -> Condition | None:
    if rules.baseline_missing:
        return Condition("regression", "unknown", NO_BASELINE)
    if not rules.baseline or not (parts := list(_broad_parts(results, rules, look))):
        return None
    found = suspects(results, rules)
    if broken := [each.case.id for each in found if each.status == "fail"]:
        parts.insert(0, ("fail", f"passed on the base branch, and now never: {some(broken)}"))
    if unsure := sum(each.status == "unknown" for each in found):
        parts.append(("unknown", f"{counted(unsure, 'suspect case')} could not be settled"))
    return combined("regression", parts)


def reference(results: Results, rules: Rules, look: Look) -> Condition | None:
    """Bounds the distance from the pinned reference, so that small drops cannot add up."""
    spec, pinned = rules.policy.reference, rules.pinned
    if not (spec and pinned) or spec.max_drop is None:
        return None
    pairs = counterparts(gated(results.cases), pinned)
    if not pairs:
        return Condition(
            "reference", "unknown", f"no case compares with {spec.file}; pin a new one"
        )
    then = mean([(record := record_of(twin)).passed / record.measured for _, twin in pairs])
    floor = max(0, then - spec.max_drop)
    status, reason = against_floor([case for case, _ in pairs], floor, look)
    return Condition("reference", status, f"the reference passed {percent(then)}; now {reason}")
