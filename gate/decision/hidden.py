"""Hold-out and sealed cases, reduced to totals that name no case."""

from collections import Counter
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
    shapes = Counter((t.passed, t.failed, t.unknown, c.critical, c.added) for c, t in tallies)
    ours, dev = case_rates(cases), case_rates(gated(results.cases))
    totals = HiddenTotals(
        cases=len(cases),
        pass_rate=mean(ours) if ours else None,
        tally=tally_of([trial for case in cases for trial in case.trials]),
        critical_failed=sum(case.critical and tally.failed > 0 for case, tally in tallies),
        digest=results.hidden_digests[split],
        groups=[
            HiddenGroup(count, Tally(passed, failed, unknown), critical, added)
            for (passed, failed, unknown, critical, added), count in sorted(shapes.items())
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


def anonymous_cases(totals: HiddenTotals) -> list[CaseResult]:
    """Cases that give the same decision as those behind a shard's totals."""
    cases = []
    for group in totals.groups:
        tally = group.tally
        trials = [Trial("pass", "")] * tally.passed + [Trial("fail", "")] * tally.failed
        trials += [Trial("unknown")] * tally.unknown
        cases += [
            CaseResult("", trials, [], len(trials), critical=group.critical, added=group.added)
            for _ in range(group.cases)
        ]
    return cases
