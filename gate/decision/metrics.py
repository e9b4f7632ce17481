"""The figures of a run. They come from the first round alone, which no outcome chose."""

from collections import Counter
from math import fsum

from gate.decision.figures import PERCENTILES, measure_values, reported, values_of
from gate.decision.results import Results, Rules, first_round, tally_of
from gate.model.decision import CaseResult, Metrics, SliceRate, Tally
from gate.model.grade import Trial
from gate.stats.estimators import clustered_interval, mean, pass_at_k, pass_hat_k, percentile

# With more of its trials unknown than this, a rate says more about the outage than the agent.
MOST_UNKNOWN = 0.05
USUAL_K = 10


def _first_tallies(cases: list[CaseResult]) -> list[Tally]:
    """Of the measured cases; empty when too much is unknown for a rate."""
    tallies = [tally_of(first_round(case)) for case in cases]
    unknown, measured = sum(t.unknown for t in tallies), sum(t.measured for t in tallies)
    if unknown > MOST_UNKNOWN * (unknown + measured):
        return []
    return [tally for tally in tallies if tally.measured]


def case_rates(cases: list[CaseResult]) -> list[float]:
    return [tally.passed / tally.measured for tally in _first_tallies(cases)]


def rate_of(cases: list[CaseResult]) -> float | None:
    rates = case_rates(cases)
    return mean(rates) if rates else None


def _add_rates(metrics: Metrics, cases: list[CaseResult], rules: Rules) -> None:
    if not (tallies := _first_tallies(cases)):
        return
    rates = [tally.passed / tally.measured for tally in tallies]
    metrics.pass_rate = mean(rates)
    metrics.pass_rate_interval = clustered_interval(rates, sum(t.measured for t in tallies))
    shapes = Counter((tally.passed, tally.measured) for tally in tallies)
    most = min(case.first_round for case in cases)
    for k in sorted({*range(1, USUAL_K + 1), most, *rules.policy.min_pass_hat_k}):
        enough = Counter({shape: count for shape, count in shapes.items() if shape[1] >= k})
        if k <= most and enough:
            for figures, estimate in (
                (metrics.pass_at_k, pass_at_k),
                (metrics.pass_hat_k, pass_hat_k),
            ):
                total = fsum(count * estimate(*shape, k) for shape, count in enough.items())
                figures[k] = total / enough.total()


def _percentiles(trials: list[Trial], field: str) -> dict[str, float] | None:
    times = (getattr(trial, field) for trial in trials if trial.status != "unknown")
    ordered = sorted(time for time in times if time is not None)
    return {name: percentile(ordered, at) for name, at in PERCENTILES.items()} if ordered else None


def _add_spending(metrics: Metrics, first: list[Trial], every: list[Trial]) -> None:
    """Totals are what was paid, so they alone count every trial."""
    metrics.calls = sum(trial.trace is not None for trial in every)
    metrics.latency, metrics.ttft = _percentiles(first, "latency"), _percentiles(first, "ttft")
    if tokens := values_of(first, "tokens"):
        metrics.tokens = sum(trial.tokens or 0 for trial in every)
        metrics.tokens_per_case = mean(tokens)
    if costs := values_of(first, "cost"):
        metrics.cost = fsum(trial.cost or 0 for trial in every)
        metrics.cost_per_case = mean(costs)
    if judged := [trial.judge_cost for trial in every if trial.judge_cost is not None]:
        metrics.judge_cost = fsum(judged)


def _add_measures(metrics: Metrics, trials: list[Trial]) -> None:
    for name in sorted({name for trial in trials for name in trial.measures}):
        metrics.measures[name] = mean(measure_values(trials, name))
    if scores := [trial.score for trial in trials if trial.score is not None]:
        metrics.mean_score = mean(scores)
    measured = [trial for trial in trials if trial.status != "unknown"]
    failed = Counter(
        concern
        for trial in measured
        for concern in {each.concern for each in trial.problems if each.status == "fail"}
    )
    if measured and ("no_policy_violation" in metrics.measures or failed.keys() - {"function"}):
        for concern in ("function", "safety", "policy"):
            metrics.concerns[concern] = 1 - failed[concern] / len(measured)


def metrics_of(results: Results, rules: Rules) -> Metrics:
    counted = [case for case in results.everything if not case.capability]
    visible = [case for case in results.cases if not case.capability]
    measured = sum(bool(case.trials) and not tally_of(case.trials).unknown for case in counted)
    metrics = Metrics(cases=len(counted), measured_cases=measured)
    _add_rates(metrics, counted, rules)
    metrics.capability_pass_rate = rate_of([case for case in results.cases if case.capability])
    metrics.flaky = [case.id for case in results.cases if case.outcome == "flaky"]
    slices: dict[str, list[CaseResult]] = {}
    for case in visible:
        if case.slice:
            slices.setdefault(case.slice, []).append(case)
    metrics.slices = {name: SliceRate(len(of), rate_of(of)) for name, of in sorted(slices.items())}
    first = reported(visible)
    every = [trial for case in results.everything for trial in (*case.trials, *case.reruns)]
    _add_spending(metrics, first, every + results.canary_trials)
    _add_measures(metrics, first)
    return metrics
