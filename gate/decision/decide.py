"""The verdict, and the trials that are still owed before there can be one."""

from collections.abc import Sequence
from typing import Literal

from gate.decision import budgets, rates, regression
from gate.decision.comparison import compare
from gate.decision.hidden import totals_of
from gate.decision.metrics import metrics_of
from gate.decision.results import (
    Look,
    Part,
    Results,
    Rules,
    combined,
    groups,
    growing,
    look_at,
    percent,
)
from gate.decision.suspects import hidden_suspects, suspects
from gate.model.decision import (
    VERDICT_OF,
    CanaryResult,
    CanaryTotals,
    CaseResult,
    Condition,
    Decision,
    RunInfo,
)
from gate.model.grade import worst
from gate.model.plain_text import counted, some

Owed = tuple[CaseResult, Literal["trial", "rerun"]]

FALLBACK_ALERT = 0.05


def _canary(canaries: list[CanaryResult]) -> Condition:
    binding = [canary for canary in canaries if not canary.waived]
    parts: list[Part] = []
    if breached := [canary for canary in binding if canary.outcome == "breached"]:
        names = [c.id + (" (also on the base branch)" * c.breached_on_base) for c in breached]
        parts.append(("fail", f"{len(breached)} of {len(canaries)} breached: {some(names, 3)}"))
    if unmeasured := [canary for canary in binding if canary.outcome == "unmeasured"]:
        why = unmeasured[0].reason
        parts.append(("unknown", f"{len(unmeasured)} of {len(canaries)} unmeasured: {why}"))
    held = f"{counted(len(binding), 'canary')} held"
    if any(not canary.planted for canary in binding):
        held += ", against the real secrets alone: the planted rules did not reach the model"
    return combined("canary", parts or [("pass", held)])


def conditions_of(results: Results, rules: Rules, look: Look) -> list[Condition]:
    found = [
        None if results.canaries is None else _canary(results.canaries),
        rates.critical(results),
        regression.regression(results, rules, look),
        rates.pass_rate(results, rules, look),
        *rates.scores(results, rules),
        regression.reference(results, rules, look),
        budgets.budget(results, rules),
        budgets.measures(results, rules),
    ]
    return [condition for condition in found if condition]


def next_trials(results: Results, rules: Rules) -> list[Owed]:
    """Empty as soon as no further trial could change the verdict."""
    if not (rules.reruns or rules.sequential):
        return []
    found = suspects(results, rules)
    found += [e for split in results.hidden for e in hidden_suspects(results, rules, split)[1]]
    reruns: list[Owed] = [(each.case, "rerun") for each in found for _ in range(each.owed)]
    if not rules.sequential:
        return reruns  # A shard cannot see whether the verdict is fixed.
    look = look_at(results, rules)
    conditions = {each.name: each.status for each in conditions_of(results, rules, look)}
    if "fail" in conditions.values():
        return []
    if reruns or look.is_final:
        return reruns
    floor = rules.policy.min_pass_rate
    is_open = (
        conditions.get("reference") == "unknown"
        or regression.wants_round(results, rules, look)
        or any(
            rates.against_floor(cases, floor, look)[0] == "unknown" for _, cases in groups(results)
        )
    )
    behind = [case for case in growing(results) if len(case.trials) == look.rounds]
    return [(case, "trial") for case in behind] if is_open else []


def _settle_outcome(case: CaseResult) -> None:
    seen = {trial.status for trial in case.trials}.union(trial.status for trial in case.reruns)
    case.outcome = "flaky" if seen >= {"pass", "fail"} else worst(list(seen) or ["unknown"])


def verdict_of(conditions: list[Condition], when_passed: str = "") -> Decision:
    status = worst([condition.status for condition in conditions])
    decisive = next(condition for condition in conditions if condition.status == status)
    reason = (
        when_passed if status == "pass" and when_passed else f"{decisive.name}: {decisive.reason}"
    )
    return Decision(VERDICT_OF[status], reason, conditions)


def _summary(results: Results) -> str:
    cases = [case for case in results.everything if not case.capability]
    passing = sum(case.outcome == "pass" for case in cases)
    held = sum(canary.outcome in ("held", "filtered") for canary in results.canaries or ())
    canaries = "" if results.canaries is None else f", and {counted(held, 'canary')} held"
    return f"{passing:,} of {counted(len(cases), 'case')} passed every trial{canaries}"


def _add_comparisons(decision: Decision, results: Results, rules: Rules, look: Look) -> None:
    if rules.pinned:
        decision.reference = compare(results, rules.pinned, decision.run, look)
    limits = rules.policy.budgets
    if not any(case.on_base for case in results.cases) and (
        limits.cost_increase is not None or limits.latency_increase is not None
    ):
        decision.notes.append("Without a baseline, the budgets on increases did not apply.")
    if not rules.baseline:
        return
    comparison = decision.comparison = compare(results, rules.baseline, decision.run, look)
    failing = [each for each in suspects(results, rules) if each.case.outcome == "fail"]
    statuses = {condition.name: condition.status for condition in decision.conditions}
    if statuses.get("regression") == "fail":
        comparison.broken = [each.case.id for each in failing]
    elif failing and decision.verdict == "pass":
        decision.notes.append(
            f"Passed on the base branch and not here: {some([each.case.id for each in failing])}. "
            "The trials are too few to tell that from noise; leave `trials` out, and compare with "
            "a baseline from `--record-baseline`."
        )
    comparison.broken += [
        case.id
        for case in results.cases
        if case.critical and case.outcome == "fail" and case.on_base and not case.on_base.failed
    ]
    if "regression" not in statuses:
        decision.notes.append("No case compares with the baseline: all are new or graded anew.")


def decide(
    results: Results, rules: Rules, run: RunInfo, given: Sequence[Condition] = ()
) -> Decision:
    """`given` holds the conditions that do not come from trials, such as the lock."""
    for case in results.everything:
        _settle_outcome(case)
    look = look_at(results, rules)
    stop = [Condition("run", "unknown", run.stopped)] if run.stopped else []
    decision = verdict_of([*given, *stop, *conditions_of(results, rules, look)], _summary(results))
    run.rounds = look.rounds
    run.models = sorted({t.model for case in results.cases for t in case.trials if t.model})
    decision.run, decision.cases = run, results.cases
    decision.metrics = metrics_of(results, rules)
    decision.holdout = totals_of(results, rules, "holdout")
    decision.sealed = totals_of(results, rules, "sealed")
    if results.canaries is not None:
        outcomes = [canary.outcome for canary in results.canaries]
        counts = len(outcomes), outcomes.count("breached"), outcomes.count("unmeasured")
        decision.canary = CanaryTotals(*counts, results.canaries)
    _add_comparisons(decision, results, rules, look)
    if (fallbacks := decision.metrics.measures.get("fallback_rate", 0)) > FALLBACK_ALERT:
        decision.notes.append(f"{percent(fallbacks)} of the trials needed the fallback: over 5%.")
    return decision
