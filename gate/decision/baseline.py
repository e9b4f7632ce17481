"""An earlier decision, used as the baseline of this one."""

from gate.decision.results import Results, tally_of
from gate.model.decision import CaseResult, Decision, HiddenTotals, Tally

# Enough to make a rare failure visible, few enough that an old provider's habits fade.
DEEPEST_HISTORY = 40


def why_unusable(baseline: Decision) -> str | None:
    if baseline.run.shard:
        return "it is one shard of a run"
    if baseline.verdict == "inconclusive" or baseline.run.stopped:
        return "that run was inconclusive"
    if not (baseline.cases or baseline.holdout):
        return "that run measured no case"
    return None


def record_of(case: CaseResult) -> Tally:
    """All that is known of a case. Reruns were chosen by outcome, so they are left out."""
    tally, earlier = tally_of(case.trials), case.history or Tally()
    return Tally(tally.passed + earlier.passed, tally.failed + earlier.failed)


def counterparts(cases: list[CaseResult], other: Decision) -> list[tuple[CaseResult, CaseResult]]:
    """The cases that both runs measured with one yardstick. Recorded runs have no digest."""
    theirs = {case.id: case for case in other.cases}
    return [
        (case, twin)
        for case in cases
        if (twin := theirs.get(case.id))
        and (case.digest == twin.digest or None in (case.digest, twin.digest))
        and record_of(twin).measured
    ]


def attach(cases: list[CaseResult], baseline: Decision) -> None:
    for case, twin in counterparts(cases, baseline):
        case.on_base = record_of(twin)


def comparable_totals(
    baseline: Decision | None, results: Results, split: str
) -> HiddenTotals | None:
    totals: HiddenTotals | None = getattr(baseline, split, None)
    return totals if totals and totals.digest == results.hidden_digests.get(split) else None


def pool_history(decision: Decision, baseline: Decision) -> None:
    """Deepens a new baseline with the old one, where agent and outcome are unchanged."""
    ours, theirs = decision.run, baseline.run
    regressed = any(c.name == "regression" and c.status != "pass" for c in decision.conditions)
    if regressed or (ours.fingerprints, ours.models) != (theirs.fingerprints, theirs.models):
        return
    for case in decision.cases:
        if earlier := case.on_base:
            share = min(1, DEEPEST_HISTORY / earlier.measured)
            case.history = Tally(round(earlier.passed * share), round(earlier.failed * share))
