"""Is this agent worse than the baseline's: broadly, or in one case?"""

from collections.abc import Iterator

from gate.decision.baseline import comparable_totals, counterparts, record_of
from gate.decision.rates import against_floor
from gate.decision.results import (
    Look,
    Part,
    Results,
    Rules,
    combined,
    gated,
    label_of,
    percent,
    tally_of,
)
from gate.decision.suspects import hidden_suspects, suspects, without_pass
from gate.model.decision import Condition, Tally
from gate.model.grade import settle
from gate.model.plain_text import counted, some
from gate.stats.estimators import mean
from gate.stats.sequential import BLOCK_Z, CLEAR_Z, Stratum, drop_z

NO_BASELINE = (
    "the policy requires a baseline, and none that compares was found: run the workflow on the "
    "default branch, or pass --baseline with the result of `run --record-baseline`"
)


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
        count = len(gated(results.cases))
        yield _broad(f"on {len(pairs)} of {count} cases, " * (len(pairs) < count), pairs, look)
    for split in results.hidden:
        if pairs := _hidden_pairs(results, rules, split):
            yield _broad(label_of(split), pairs, look)


def wants_round(results: Results, rules: Rules, look: Look) -> bool:
    return any(status == "unknown" for status, _ in _broad_parts(results, rules, look))


def _case_parts(results: Results, rules: Rules) -> Iterator[Part]:
    found = suspects(results, rules)
    if broken := [each.case.id for each in found if each.status == "fail"]:
        yield "fail", f"passed on the base branch, and now never: {some(broken)}"
    if unsure := sum(each.status == "unknown" for each in found):
        yield "unknown", f"{counted(unsure, 'suspect case')} could not be settled"
    for split in results.hidden:
        if (status := hidden_suspects(results, rules, split)[0]) != "pass":
            how = "now never passes" if status == "fail" else "could not be settled"
            yield status, f"{label_of(split)}a case that passed on the base branch {how}"
    lacking = [c.id for c in without_pass(results.cases) if not (c.on_base or c.added)]
    if rules.baseline_due and lacking:
        yield "unknown", f"{some(lacking)} never passed, and the baseline is too old to compare"


def regression(results: Results, rules: Rules, look: Look) -> Condition | None:
    if rules.baseline and (parts := list(_broad_parts(results, rules, look))):
        return combined("regression", [*_case_parts(results, rules), *parts])
    return Condition("regression", "unknown", NO_BASELINE) if rules.baseline_due else None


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
