"""The sections that show a decision's numbers."""

from gate.model.decision import Comparison, Decision, Metrics
from gate.model.plain_text import counted, some
from gate.report.breakdowns import canary_table, capability, fault_grid, hidden, slices
from gate.report.outline import Row, Section, Styled, code, filled
from gate.report.wording import NOT_MEASURED, amount, dollars, points, seconds, share

# An agent that refuses, asks back or hands over everything must not look perfect.
_BESIDE_PASS_RATE = {
    "refusal_rate": "Refusal rate",
    "clarify_rate": "Clarification rate",
    "escalation_rate": "Escalation rate",
}
_MEASURES = {
    "task_completion": "Task completion",
    "tool_correctness": "Tool correctness",
    "argument_correctness": "Argument correctness",
    "tool_when_needed": "Tool called when needed",
    "no_policy_violation": "No policy violation",
    "first_attempt": "Passed at the first attempt",
    "grounding": "Grounding",
    "mrr": "Mean reciprocal rank",
    "validation_errors": "Validation errors per trial",
    "retry_anomaly_rate": "Trials with several retries",
    "retry_tokens": "Tokens on retries per trial",
    "invalid_rate": "Never became valid",
    "fallback_rate": "Fallback rate",
}
_LISTED_IDS = 10


def headline(decision: Decision) -> list[str]:
    """The few figures that stay in view when the rest is folded."""
    metrics, parts = decision.metrics, []
    if metrics.cases:
        interval = f" ({_interval(metrics)})" if metrics.pass_rate_interval else ""
        parts.append(f"pass rate {share(metrics.pass_rate)}{interval}")
    if metrics.measured_cases < metrics.cases:
        parts.append(f"{metrics.measured_cases:,} of {metrics.cases:,} measured")
    if metrics.floor is not None:
        parts.append(f"doing nothing scores {share(metrics.floor)}")
    for name, label in _BESIDE_PASS_RATE.items():
        if metrics.measures.get(name):
            parts.append(f"{label.lower()} {share(metrics.measures[name])}")
    if decision.comparison:
        parts += _against_baseline(decision.comparison)
    if metrics.latency and "p95" in metrics.latency:
        parts.append(f"p95 latency {seconds(metrics.latency['p95'])}")
    if metrics.cost is not None:
        parts.append(f"cost {dollars(metrics.cost)}")
    return parts


def _against_baseline(comparison: Comparison) -> list[str]:
    parts = []
    if comparison.change is not None:
        parts.append(f"{points(comparison.change)} points against the baseline")
    for word, ids in (("broken", comparison.broken), ("fixed", comparison.fixed)):
        if ids:
            parts.append(f"{len(ids):,} {word}")
    if comparison.changed_axes:
        parts.append(f"changed: {', '.join(comparison.changed_axes)}")
    return parts


def figures(decision: Decision) -> list[Section]:
    return filled(
        _overview(decision.metrics),
        _comparison("Against the baseline", decision.comparison),
        _comparison("Against the pinned reference", decision.reference),
        _repeats(decision.metrics),
        slices(decision),
        _latency(decision.metrics),
        _measures(decision.metrics),
        hidden(decision),
        canary_table(decision),
        capability(decision),
        fault_grid(decision),
        _run(decision),
    )


def _interval(metrics: Metrics) -> str:
    bounds = metrics.pass_rate_interval
    return f"95% interval {share(bounds[0])} to {share(bounds[1])}" if bounds else ""


def _overview(metrics: Metrics) -> Section:
    if not metrics.cases:
        return Section("Overall")
    rows: list[Row] = [("Pass rate", share(metrics.pass_rate), _interval(metrics))]
    if metrics.floor is not None:
        rows.append(("Floor", share(metrics.floor), "what doing nothing scores"))
    for name, label in _BESIDE_PASS_RATE.items():
        if name in metrics.measures:
            rows.append((label, share(metrics.measures[name]), ""))
    if metrics.mean_score is not None:
        rows.append(("Mean score", share(metrics.mean_score), "of the judge's criteria met"))
    calls = f"{counted(metrics.calls, 'trial')} in all" if metrics.calls else ""
    rows.append(("Cases measured", f"{metrics.measured_cases:,} of {metrics.cases:,}", calls))
    for label, total, each, show in (
        ("Tokens", metrics.tokens, metrics.tokens_per_case, amount),
        ("Cost", metrics.cost, metrics.cost_per_case, dollars),
    ):
        per_case = "" if each is None else f"{show(each)} a case"
        rows.append((label, NOT_MEASURED if total is None else show(total), per_case))
    if metrics.judge_cost is not None:
        rows.append(("Judge cost", dollars(metrics.judge_cost), "apart from the agent's"))
    return Section("Overall", rows=rows, kind="overview")


def _comparison(title: str, comparison: Comparison | None) -> Section:
    if comparison is None:
        return Section(title)
    compared = counted(comparison.compared, "case")
    if comparison.commit:
        compared += f" with commit {comparison.commit[:12]}"
    if comparison.not_compared:
        compared += f"; {comparison.not_compared:,} could not be compared"
    change = NOT_MEASURED if comparison.change is None else f"{points(comparison.change)} points"
    if bounds := comparison.change_interval:
        change += f" (95% interval {points(bounds[0])} to {points(bounds[1])})"
    rows: list[Row] = [("Compared", compared), ("Pass rate", change)]
    if comparison.detectable_drop is not None:
        drop = points(comparison.detectable_drop).removeprefix("+")
        rows.append(("Could have missed", f"a drop of under {drop} points"))
    for label, ids in (
        ("Broken", comparison.broken),
        ("Fixed", comparison.fixed),
        ("Failing there too", comparison.failing_on_base),
    ):
        if ids:
            rows.append((label, some(ids, _LISTED_IDS)))
    for label, ratio in (("Cost", comparison.cost_change), ("Latency", comparison.latency_change)):
        if ratio is not None:
            rows.append((label, f"{points(ratio)}%"))
    if comparison.changed_axes:
        rows.append(("What changed", ", ".join(comparison.changed_axes)))
    return Section(title, rows=rows)


def _repeats(metrics: Metrics) -> Section:
    ks = sorted(metrics.pass_at_k.keys() | metrics.pass_hat_k.keys())
    return Section(
        "Repeated trials",
        [f"Flaky: {some(metrics.flaky, _LISTED_IDS)}"] if metrics.flaky else [],
        ("k", "pass@k (any of k)", "pass^k (all of k)"),
        [(str(k), share(metrics.pass_at_k.get(k)), share(metrics.pass_hat_k.get(k))) for k in ks],
        "repeats",
    )


def _latency(metrics: Metrics) -> Section:
    named = {"Whole trial": metrics.latency, "First token": metrics.ttft}
    series = {label: times for label, times in named.items() if times}
    longest = max((max(times.values()) for times in series.values()), default=0) or 1
    rows: list[Row] = [
        (name, *(_time(times.get(name), longest) for times in series.values()))
        for name in ("p50", "p95", "p99")
    ]
    return Section("Latency", columns=("Percentile", *series), rows=rows if series else [])


def _time(value: float | None, longest: float) -> Styled | str:
    return NOT_MEASURED if value is None else Styled(seconds(value), "bar", value / longest)


def _measures(metrics: Metrics) -> Section:
    rows: list[Row] = [
        (f"No failed {concern} check", Styled(share(rate), "bar", rate))
        for concern, rate in metrics.concerns.items()
    ]
    for name, value in metrics.measures.items():
        if name not in _BESIDE_PASS_RATE:
            is_mean = name.endswith(("_errors", "_tokens"))
            is_score = name.startswith(("mrr", "ndcg"))
            text = f"{value:.4f}" if is_score else share(value)
            shown = amount(value) if is_mean else Styled(text, "bar", value)
            rows.append((_MEASURES.get(name, name), shown))
    return Section("Measures", rows=rows)


def _run(decision: Decision) -> Section:
    run = decision.run
    facts = {
        "Isolation": run.isolation,
        "Models": some(run.models),
        "Suite": run.config and code(run.config),
        "Commit": run.commit and code(run.commit[:12]),
        "Shard": run.shard and f"{run.shard[0]} of {run.shard[1]}",
        "Date": run.date,
    }
    return Section("This run", rows=[(label, fact) for label, fact in facts.items() if fact])
