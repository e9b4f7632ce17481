"""Conditions on how many trials pass, and on the judge's scores."""

from collections.abc import Iterator
from math import sqrt

from gate.decision.baseline import comparable_totals
from gate.decision.results import (
    TOLERANCE,
    Look,
    Part,
    Results,
    Rules,
    combined,
    first_round,
    gated,
    groups,
    percent,
    tally_of,
)
from gate.decision.suspects import hidden_suspects, ordinary_records, suspects, without_pass
from gate.model.decision import SMALL_SUITE, CaseResult, Condition
from gate.model.grade import Status, settle
from gate.model.plain_text import counted, some
from gate.stats.estimators import mean, pass_hat_k


def _at_least(floor: float, best: float, worst: float) -> Status:
    return settle(best >= floor - TOLERANCE, worst >= floor - TOLERANCE)


def against_floor(cases: list[CaseResult], floor: float, look: Look) -> Part:
    """Before the last round, a rate needs a margin to pass, and must be past saving to fail."""
    tallies = [(tally_of(case.trials), len(case.trials) or 1) for case in cases]
    worst = mean([tally.passed / owed for tally, owed in tallies])
    best = 1 - mean([tally.failed / owed for tally, owed in tallies])
    status = _at_least(floor, best, worst)
    if not look.is_final:
        at_the_end = [
            tally.failed / (owed if case.critical else max(owed, look.last))
            for case, (tally, owed) in zip(cases, tallies, strict=True)
        ]
        margin = 0.5 * sqrt(floor * (1 - floor) / sum(owed for _, owed in tallies))
        status = settle(
            1 - mean(at_the_end) >= floor - TOLERANCE, worst >= floor + margin - TOLERANCE
        )
    needed = f"{percent(floor)} needed"
    if best - worst > TOLERANCE:
        measured = sum(not tally.unknown and tally.measured > 0 for tally, _ in tallies)
        span = f"between {percent(worst)} and {percent(best)}"
        return status, f"{measured} of {len(cases)} measured, so the pass rate is {span}; {needed}"
    pooled = (
        f" over {look.rounds} rounds" if any(len(c.trials) > c.first_round for c in cases) else ""
    )
    early = "; further rounds would have settled that" if status == "unknown" else ""
    return status, f"{percent(worst)} passed{pooled}; {needed}{early}"


def _unwatched(results: Results, rules: Rules) -> Iterator[tuple[str, list[CaseResult], int]]:
    """By split: the cases without a pass that no baseline can judge, and how many are excused."""
    watched = {each.case.id for each in suspects(results, rules) if each.status != "pass"}
    silent = (case for case in without_pass(results.cases) if case.id not in watched)
    yield "", [case for case in silent if not (case.on_base and case.on_base.failed)], 0
    for split, cases in results.hidden.items():
        totals = comparable_totals(rules.baseline, results, split)
        if hidden_suspects(results, rules, split)[0] == "pass":
            excused = sum(bool(each.failed) for each in ordinary_records(totals)) if totals else 0
            yield split, without_pass(cases), excused


def _never_passing(results: Results, rules: Rules) -> Iterator[Part]:
    """In a small suite a rate would hide one broken case, unless a baseline watches for it."""
    if sum(not case.added for case in gated(results.everything)) >= SMALL_SUITE:
        return
    for split, cases, excused in _unwatched(results, rules):
        never = [case.id for case in cases if case.trials and not tally_of(case.trials).unknown]
        if len(never) > excused:
            names = counted(len(never), "hidden case") if split else some(never)
            yield "fail", f"{names} never passed"
        elif len(cases) > excused:
            yield "unknown", f"no pass was seen for {counted(len(cases), 'case')}"


def _reliability(cases: list[CaseResult], k: int, floor: float) -> Part:
    rounds = [(tally_of(first_round(case)), case.first_round) for case in cases]
    # A recorded case may have fewer than k trials; those that it lacks are unknown.
    best = mean([pass_hat_k(max(n, k) - tally.failed, max(n, k), k) for tally, n in rounds])
    worst = mean([pass_hat_k(tally.passed, max(n, k), k) for tally, n in rounds])
    value = percent(best) if best == worst else f"between {percent(worst)} and {percent(best)}"
    return _at_least(floor, best, worst), f"pass^{k} is {value}; {percent(floor)} needed"


def pass_rate(results: Results, rules: Rules, look: Look) -> Condition:
    parts: list[Part] = []
    for label, cases in groups(results):
        found = [against_floor(cases, rules.policy.min_pass_rate, look)]
        found += [_reliability(cases, *pair) for pair in rules.policy.min_pass_hat_k.items()]
        parts += [(status, label + reason) for status, reason in found]
    if not parts:
        return Condition("pass_rate", "unknown", "no case is gated: all are waived or left out")
    return combined("pass_rate", [*parts, *_never_passing(results, rules)])


def critical(results: Results) -> Condition | None:
    cases = [case for case in gated(results.everything) if case.critical]
    if not cases:
        return None
    visible = {id(case) for case in results.cases}
    parts: list[Part] = []
    if broken := [case for case in cases if tally_of(case.trials).failed]:
        names = [
            case.id + (" (also on the base branch)" if case.on_base and case.on_base.failed else "")
            for case in broken
            if id(case) in visible
        ]
        unnamed = [counted(len(broken) - len(names), "hidden case")] * (len(names) < len(broken))
        parts.append(("fail", f"{some([*unnamed, *names], 3)} failed"))
    if unsure := sum(bool(tally_of(case.trials).unknown or not case.trials) for case in cases):
        parts.append(("unknown", f"{counted(unsure, 'critical case')} not fully measured"))
    held = f"{counted(len(cases), 'critical case')} passed every trial"
    return combined("critical", parts or [("pass", held)])


def _score_bounds(case: CaseResult) -> tuple[float, float]:
    scores = [trial.score for trial in first_round(case)] or [None]
    return mean([1 if s is None else s for s in scores]), mean([s or 0 for s in scores])


def scores(results: Results, rules: Rules) -> Iterator[Condition]:
    policy = rules.policy
    judged = [
        (label, bounds)
        for label, cases in groups(results, hidden=False)
        if (bounds := {case.id: _score_bounds(case) for case in cases if case.judged})
    ]
    if not judged:
        return
    if (floor := policy.min_mean_score) is not None:
        parts: list[Part] = []
        for label, bounds in judged:
            best, worst = (mean(side) for side in zip(*bounds.values(), strict=True))
            value = f"{best:.2f}" if best == worst else f"between {worst:.2f} and {best:.2f}"
            reason = f"{label}the mean score is {value}; {floor:g} needed"
            parts.append((_at_least(floor, best, worst), reason))
        yield combined("mean_score", parts)
    if (floor := policy.min_case_score) is not None:
        statuses = {name: _at_least(floor, *bounds) for name, bounds in judged[0][1].items()}
        wording: dict[Status, str] = {"fail": "scored under", "unknown": "may score under"}
        parts = [
            (status, f"{some(names)} {verb} {floor:g}")
            for status, verb in wording.items()
            if (names := [name for name, each in statuses.items() if each == status])
        ]
        yield combined("case_score", parts or [("pass", f"every case scored at least {floor:g}")])
