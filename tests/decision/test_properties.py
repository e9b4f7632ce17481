"""What must hold for any results at all."""

from copy import deepcopy
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulate_regression import lower_by, one_broken, simulate
from gate.decision.baseline import attach
from gate.decision.decide import decide, next_trials
from gate.decision.results import Results, Rules
from gate.model.config import Policy
from gate.model.decision import CaseResult, Decision, RunInfo
from gate.model.grade import Trial
from gate.stats.estimators import pass_at_k, pass_hat_k
from gate.stats.sequential import Stratum, drop_z

RANK = {"blocked": 0, "inconclusive": 1, "pass": 2}
status = st.sampled_from(["pass"] * 8 + ["fail", "unknown"])


@st.composite
def situations(draw):
    size, rounds = draw(st.integers(1, 12)), draw(st.integers(1, 5))

    def trials(count):
        return [Trial(each) for each in draw(st.lists(status, min_size=count, max_size=count))]

    cases = [
        CaseResult(str(n), trials(rounds), [], rounds, critical=draw(st.integers(0, 9)) == 0)
        for n in range(size)
    ]
    baseline = None
    if draw(st.booleans()):
        baseline = Decision(
            "pass", "", [], cases=[CaseResult(str(n), trials(5)) for n in range(size)]
        )
        attach(cases, baseline)
    floors = draw(st.sampled_from([{}, {2: 0.5}]))
    policy = Policy(min_pass_rate=draw(st.sampled_from([0, 0.5, 0.9])), min_pass_hat_k=floors)
    adapts = bool(baseline) and draw(st.booleans())
    return cases, Rules(policy, baseline, sequential=adapts, reruns=adapts)


def verdict(cases, rules):
    return decide(Results(deepcopy(cases)), rules, RunInfo()).verdict


@settings(max_examples=400)
@given(situations(), st.sampled_from(["fail", "unknown"]), st.data())
def test_losing_a_pass_never_improves_a_verdict(situation, worse, data):
    cases, rules = situation
    before = verdict(cases, rules)
    case = data.draw(st.sampled_from(cases))
    place = data.draw(st.integers(0, len(case.trials) - 1))
    if case.trials[place].status == "pass":
        case.trials[place] = Trial(worse)
    assert RANK[verdict(cases, rules)] <= RANK[before]


@given(situations(), st.randoms())
def test_order_changes_no_verdict(situation, random):
    cases, rules = situation
    before = verdict(cases, rules)
    for each in (cases, *(case.trials for case in cases)):
        random.shuffle(each)
    assert verdict(cases, rules) == before


@given(situations(), st.randoms())
def test_the_plan_ends_and_with_nothing_unknown_it_ends_in_a_verdict(situation, random):
    cases, rules = situation
    for case in cases:
        case.trials = [t if t.status != "unknown" else Trial("pass") for t in case.trials]
    results = Results(cases)
    rules = Rules(
        Policy(min_pass_rate=rules.policy.min_pass_rate),
        rules.baseline,
        sequential=True,
        reruns=True,
    )
    for _ in range(500):
        for case, role in (owed := next_trials(results, rules)):
            outcome = Trial("pass" if random.random() < 0.8 else "fail")
            (case.reruns if role == "rerun" else case.trials).append(outcome)
        if not owed:
            break
    assert verdict(cases, rules) != "inconclusive"


@given(st.integers(1, 8), st.integers(1, 8), st.floats(0, 1))
def test_the_estimators_are_unbiased(k, spare, p):
    n = k + spare - 1
    weights = [comb(n, c) * p**c * (1 - p) ** (n - c) for c in range(n + 1)]
    assert sum(w * pass_hat_k(c, n, k) for c, w in enumerate(weights)) == pytest.approx(p**k)
    assert sum(w * pass_at_k(c, n, k) for c, w in enumerate(weights)) == pytest.approx(
        1 - (1 - p) ** k
    )


@given(st.integers(1, 9), st.integers(0, 4))
def test_z_on_one_stratum_agrees_with_scipy(base_passed, passed):
    from scipy.stats import hypergeom

    null = hypergeom(M=30, n=base_passed + passed, N=20)
    shortfall = null.mean() - passed
    expected = max(abs(shortfall) - 0.5, 0) / null.std() * (1 if shortfall > 0 else -1)
    assert drop_z([Stratum(base_passed, 10, passed, 20)]) == pytest.approx(expected)


def test_the_simulated_gate_meets_its_targets():
    blocked, _, calls = simulate(400)
    assert (blocked <= 0.015, calls <= 170) == (True, True)
    assert simulate(200, change=one_broken)[0] >= 0.98
    assert simulate(200, change=lower_by(10))[0] >= 0.98
