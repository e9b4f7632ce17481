"""What changed since another run."""

from gate.decision.baseline import counterparts, record_of
from gate.decision.budgets import increase
from gate.decision.regression import z_bounds
from gate.decision.results import Look, Results, first_round, gated, tally_of
from gate.model.decision import Comparison, Decision, RunInfo
from gate.stats.estimators import mean, paired_interval
from gate.stats.sequential import detectable_drop


def changed_axes(ours: RunInfo, theirs: RunInfo) -> list[str]:
    old = theirs.fingerprints
    axes = [axis for axis, value in ours.fingerprints.items() if old.get(axis, value) != value]
    renamed = ours.models and theirs.models and ours.models != theirs.models
    return ["model", *axes] if renamed and "model" not in axes else axes


def compare(results: Results, other: Decision, run: RunInfo, look: Look) -> Comparison:
    cases = gated(results.cases)
    pairs = [(case, record_of(twin)) for case, twin in counterparts(cases, other)]
    comparison = Comparison(other.run.commit, len(pairs), len(cases) - len(pairs))
    comparison.changed_axes = changed_axes(run, other.run)
    if not pairs:
        return comparison
    for case, record in pairs:
        if case.outcome == "pass" and not record.passed:
            comparison.fixed.append(case.id)
        elif case.outcome in ("fail", "flaky") and record.failed:
            comparison.failing_on_base.append(case.id)
    changes = [
        now.passed / now.measured - record.passed / record.measured
        for case, record in pairs
        if (now := tally_of(first_round(case))).measured
    ]
    if changes:
        comparison.change, comparison.change_interval = mean(changes), paired_interval(changes)
    comparison.z = z_bounds([(record, tally_of(case.trials)) for case, record in pairs])[0]
    first = min(case.first_round for case, _ in pairs)
    records = [(record.passed, record.measured) for _, record in pairs]
    comparison.detectable_drop = detectable_drop(records, first, max(first, look.last))
    cost, latency = (increase(name, cases, other) for name in ("cost_increase", "latency_increase"))
    comparison.cost_change = cost.high if cost else None
    comparison.latency_change = latency.high if latency else None
    return comparison
