"""The figures that a decision reports, and the totals of hidden cases."""

import pytest
from pytest import approx

from gate.decision.hidden import anonymous_cases
from gate.model.decision import HiddenGroup, HiddenTotals, SliceRate, Tally
from gate.model.grade import CheckResult, Trial
from tests.decision.outcomes import Run, baseline, case, cases, trials


def metrics(dev, holdout=None, **policy):
    return Run(dev, holdout, policy=policy).decide().metrics


def test_outcomes_count_reruns_too():
    decision = Run("pp ff pf f/p f? p? / ?").decide()
    outcomes = ["pass", "fail", "flaky", "flaky", "fail", "unknown", "unknown", "unknown"]
    assert [each.outcome for each in decision.cases] == outcomes
    assert decision.metrics.flaky == ["c2", "c3"]
    assert (decision.metrics.cases, decision.metrics.measured_cases) == (8, 4)


def test_rates_come_from_the_first_round_of_all_but_capability_cases():
    found = metrics([*cases("ppf+ff*2 fff/p"), case("pfff", capability=True)], "ppp")
    assert (found.cases, found.pass_rate, found.capability_pass_rate) == (4, approx(7 / 12), 0.25)
    assert found.pass_at_k == approx({1: 7 / 12, 2: 3 / 4, 3: 3 / 4})
    assert found.pass_hat_k == approx({1: 7 / 12, 2: 5 / 12, 3: 1 / 4})
    assert metrics("pf*5").pass_rate_interval == approx((0.1704, 0.8296), abs=1e-4)
    assert metrics("ppfff pppff").pass_rate_interval == approx((0.2366, 0.7634), abs=1e-4)


def test_k_goes_to_ten_and_to_what_every_case_has_and_the_policy_names():
    found = metrics(f"{'p' * 14} {'p' * 15}", min_pass_hat_k={12: 0})
    assert list(found.pass_hat_k) == [*range(1, 11), 12, 14]


def test_a_case_counts_for_k_only_with_k_measured_trials():
    assert metrics("pp*18 pf f?").pass_hat_k == approx({1: 18.5 / 20, 2: 18 / 19})
    assert list(metrics("p" * 19 + "?").pass_hat_k) == [*range(1, 11)]


@pytest.mark.parametrize(("outcomes", "rate"), [("p*19 ?", 1), ("p*18 ?", None), ("?", None)])
def test_a_rate_is_null_when_over_5_percent_of_its_trials_are_unknown(outcomes, rate):
    found = metrics(cases(outcomes, slice="s"))
    assert (found.pass_rate, found.slices["s"].pass_rate) == (rate, rate)


def test_slices_are_of_the_dev_cases():
    dev = [*cases("pf p", slice="a"), case("f"), case("f", slice="a", capability=True)]
    assert metrics(dev, cases("p", slice="b")).slices == {"a": SliceRate(2, 0.75)}


def test_only_totals_count_every_call():
    def spent(*amounts):
        return [
            Trial("pass", "t", latency=n, ttft=n / 2, tokens=10 * n, cost=n, judge_cost=n / 4)
            for n in amounts
        ]

    dev = case(spent(3, 1, 2))
    dev.trials += [*spent(4), Trial("unknown")]
    dev.reruns = spent(5)
    run = Run([dev], [case(spent(6))])
    run.results.canary_trials = spent(7)
    found = run.decide().metrics
    assert (found.calls, found.tokens, found.cost, found.judge_cost) == (7, 280, 28, 7)
    assert (found.tokens_per_case, found.cost_per_case) == (20, 2)
    assert found.latency == {"p50": 2, "p95": 3, "p99": 3}
    assert found.ttft == {"p50": 1, "p95": 1.5, "p99": 1.5}


def test_what_was_not_measured_is_null():
    found = metrics("p")
    assert {found.latency, found.tokens, found.cost, found.judge_cost, found.mean_score} == {None}
    assert (found.capability_pass_rate, found.measures, found.concerns) == (None, {}, {})


def test_measures_and_scores_are_means_over_the_trials_that_have_them():
    judged = [Trial("pass", score=score, measures={"mrr": score / 2}) for score in (0, 1)]
    found = metrics([case([*judged, Trial("pass")])])
    assert (found.mean_score, found.measures) == (0.5, {"mrr": 0.25})


def failing(*concerns, status="fail"):
    return Trial("fail", problems=[CheckResult("x", status, "", each) for each in concerns])


UNSURE = failing("safety", status="unknown")


@pytest.mark.parametrize(
    ("seen", "shares"),
    [
        ([failing("function")], []),
        (trials("p", measures={"no_policy_violation": 1}), [1, 1, 1]),
        (trials("?", measures={"no_policy_violation": 1}), []),
        ([failing("safety")], [1, 0, 1]),
        (
            [failing("policy", "policy"), failing("function", "policy"), UNSURE, *trials("p?")],
            [0.75, 1, 0.5],
        ),
    ],
)
def test_concerns_are_shares_of_the_measured_trials(seen, shares):
    expected = dict(zip(("function", "safety", "policy"), shares, strict=False))
    assert metrics([case(seen)]).concerns == expected


@pytest.mark.parametrize(
    ("size", "notes"), [(20, []), (19, ["5.3% of the trials needed the fallback: over 5%."])]
)
def test_fallbacks_over_5_percent_are_noted(size, notes):
    seen = trials("p", measures={"fallback_rate": 1}) + trials("p" * (size - 1))
    assert Run([case(seen)]).decide().notes == notes


def hidden():
    critical, added = case("ppf", critical=True), case("f/f?", added=True)
    return [*cases("pp*2"), critical, case("p", critical=True), added]


@pytest.mark.parametrize("split", ["holdout", "sealed"])
def test_hidden_cases_are_kept_only_as_totals(split):
    run = Run("p")
    run.results.hidden[split] = [*hidden(), case("f", capability=True)]
    run.results.hidden_digests[split] = "d"
    decision = run.decide()
    groups = [
        HiddenGroup(1, Tally(0, 1), False, True, Tally(0, 1, 1)),
        HiddenGroup(1, Tally(1, 0), True, False, Tally()),
        HiddenGroup(2, Tally(2, 0), False, False, Tally()),
        HiddenGroup(1, Tally(2, 1), True, False, Tally()),
    ]
    totals = HiddenTotals(5, approx(11 / 15), Tally(7, 2), 1, "d", groups, approx(4 / 15))
    assert getattr(decision, split) == totals
    assert [each.id for each in decision.cases] == ["c0"]


@pytest.mark.parametrize("holdout", [hidden(), cases("pp? pf?")])
def test_totals_give_the_same_decision_as_their_cases(holdout):
    policy = {"min_pass_hat_k": {2: 0.5}}
    whole = Run("p", holdout, policy=policy).decide()
    merged = Run("p", anonymous_cases(whole.holdout), policy=policy).decide()
    assert (merged.conditions, merged.holdout) == (whole.conditions, whole.holdout)
    assert merged.metrics.pass_hat_k == whole.metrics.pass_hat_k
    assert merged.metrics.calls == whole.holdout.tally.measured + sum(
        group.reruns.measured for group in whole.holdout.groups
    )


@pytest.mark.parametrize(
    ("dev", "holdout", "then", "overfitting"),
    [
        # With no earlier gap, it must exceed both 10 points and the noise.
        ("p*100", "p*91 f*9", None, False),
        ("p*100", "p*89 f*11", None, True),
        ("p*10", "p*7 f*3", None, True),
        ("p*9 f", "p*5 f*5", None, True),
        ("p*9 f", "p*6 f*4", None, False),
        ("p*10", "p*8 f*2", None, False),
        # Otherwise, it must have grown by 10 points.
        ("p", "p*8 f*2", ("p", "p*9 f"), True),
        ("p", "p*81 f*19", ("p", "p*9 f"), False),
        ("p", "p", ("pf", "p"), False),
        ("p*10", "p*5 f*5", ([], "p"), True),
    ],
)
def test_a_widening_gap_to_dev_is_called_overfitting(dev, holdout, then, overfitting):
    totals = Run(dev, holdout, base=then and baseline(*then)).decide().holdout
    assert totals.overfitting == overfitting
