"""Ceilings on time, cost and conduct, and floors on the other measures."""

from gate.decision.baseline import counterparts
from gate.decision.figures import PERCENTILES, Bounds, bounds_of, measure_bounds, reported
from gate.decision.results import TOLERANCE, Part, Results, Rules, combined, gated, groups
from gate.model.decision import CaseResult, Condition, Decision
from gate.model.grade import settle

_PER_CASE = {"cost_per_case": "cost", "tokens_per_case": "tokens"}
INCREASES = {"cost_increase": ("cost", None), "latency_increase": ("latency", 0.5)}
_HOW_TO_MEASURE = {
    "cost_per_case": "give the model a `price`, or return `usage` from the agent",
    "cost_increase": "both runs need a cost",
    "tokens_per_case": "return `usage` from the agent",
    "p95_ttft": "have the agent stream",
    "escalation_rate": "set agent.escalation_tools, or return `escalated`",
    "fallback_rate": "set agent.response_schema, or return `fallback`",
    "invalid_rate": "set agent.response_schema",
}


def increase(name: str, cases: list[CaseResult], other: Decision) -> Bounds | None:
    """The relative change from another run, on the cases that both have."""
    pairs = counterparts(cases, other)
    now, then = (bounds_of(reported([p[side] for p in pairs]), *INCREASES[name]) for side in (0, 1))
    if not (now and then):
        return None
    if not then.high:
        return None if now.high else Bounds(0, 0)
    return Bounds(now.low / then.high - 1, now.high / then.high - 1)


def _figure(name: str, cases: list[CaseResult]) -> Bounds | None:
    if name in _PER_CASE:
        return bounds_of(reported(cases), _PER_CASE[name], None)
    prefix, _, field = name.partition("_")
    if prefix in PERCENTILES:
        return bounds_of(reported(cases), field, PERCENTILES[prefix])
    return measure_bounds(cases, name)


def _part(name: str, bounds: Bounds | None, limit: float, *, is_floor: bool = False) -> Part:
    if bounds is None:
        how = _HOW_TO_MEASURE.get(name, "no trial gave it")
        return "unknown", f"{name} was not measured: {how}"
    low, high = bounds
    value = f"{low:.4g}" if low == high else f"between {low:.4g} and {high:.4g}"
    if is_floor:
        status = settle(high >= limit - TOLERANCE, low >= limit - TOLERANCE)
        return status, f"{name} is {value}; {limit:g} needed"
    status = settle(low <= limit + TOLERANCE, high <= limit + TOLERANCE)
    return status, f"{name} is {value}; the budget is {limit:g}"


def _on_each_group(results: Results, name: str, limit: float, *, is_floor: bool) -> list[Part]:
    """Cases that a pull request adds may bring a measure that the older ones do not have."""
    figures = [(label, _figure(name, cases)) for label, cases in groups(results, hidden=False)]
    whole, *older = figures or [("", None)]
    binding = [whole, *(figure for figure in older if figure[1])]
    parts = ((label, _part(name, b, limit, is_floor=is_floor)) for label, b in binding)
    return [(status, label + reason) for label, (status, reason) in parts]


def budget(results: Results, rules: Rules) -> Condition | None:
    parts: list[Part] = []
    if not gated(results.everything):
        return None
    cases = gated(results.cases)
    for name, limit in rules.policy.budgets:
        if limit is not None and name not in INCREASES:
            parts += _on_each_group(results, name, limit, is_floor=False)
        elif limit is not None and rules.baseline and any(case.on_base for case in cases):
            parts.append(_part(name, increase(name, cases, rules.baseline), limit))
    return combined("budget", parts) if parts else None


def measures(results: Results, rules: Rules) -> Condition | None:
    floors = rules.policy.min_measures.items()
    parts = [part for pair in floors for part in _on_each_group(results, *pair, is_floor=True)]
    return combined("measure", parts) if parts else None
