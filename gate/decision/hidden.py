"""Hold-out and sealed cases, reduced to totals that name no case."""

from collections import Counter
from dataclasses import astuple
from math import sqrt

from gate.decision.baseline import comparable_totals
from gate.decision.metrics import case_rates
from gate.decision.results import Results, Rules, gated, tally_of
from gate.model.decision import CaseResult, HiddenGroup, HiddenTotals, Tally
from gate.model.grade import Trial
from gate.stats.estimators import Z95, mean, variance_of_mean

WIDER_GAP = 0.1


def totals_of(results: Results, rules: Rules, split: str) -> HiddenTotals | None:
    if not (cases := gated(results.hidden.get(split, []))):
        return None
    tallies = [(case, tally_of(case.trials)) for case in cases]
    shapes = Counter(
        (astuple(tally), case.critical, case.added, astuple(tally_of(case.reruns)))
        for case, tally in tallies
    )
    ours, dev = case_rates(cases), case_rates(gated(results.cases))
    totals = HiddenTotals(
        cases=len(cases),
        pass_rate=mean(ours) if ours else None,
        tally=tally_of([trial for case in cases for trial in case.trials]),
        critical_failed=sum(case.critical and tally.failed > 0 for case, tally in tallies),
        digest=results.hidden_digests[split],
        groups=[
            HiddenGroup(count, Tally(*tally), critical, added, Tally(*reruns))
            for (tally, critical, added, reruns), count in sorted(shapes.items())
        ],
    )
    if ours and dev:
        gap = totals.gap_to_dev = mean(dev) - mean(ours)
        earlier = comparable_totals(rules.baseline, results, split)
        if earlier and earlier.gap_to_dev is not None:
            totals.overfitting = gap > 0 and gap - earlier.gap_to_dev >= WIDER_GAP - 1e-9
        else:
            noise = Z95 * sqrt(variance_of_mean(dev) + variance_of_mean(ours))
            totals.overfitting = gap > max(noise, WIDER_GAP)
    return totals


def _trials(tally: Tally) -> list[Trial]:
    measured = [Trial("pass", "")] * tally.passed + [Trial("fail", "")] * tally.failed
    return measured + [Trial("unknown")] * tally.unknown


def anonymous_cases(totals: HiddenTotals) -> list[CaseResult]:
    """Cases that give the same decision as those behind a shard's totals."""
    return [
        CaseResult(
            id="",
            trials=_trials(group.tally),
            reruns=_trials(group.reruns),
            first_round=group.tally.measured + group.tally.unknown,
            critical=group.critical,
            added=group.added,
        )
        for group in totals.groups
        for _ in range(group.cases)
    ]
