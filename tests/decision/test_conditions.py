"""The conditions that need no baseline, on both sides of each limit."""

import pytest

from gate.decision.results import percent
from gate.model.decision import CanaryResult, CanaryTotals, Condition
from gate.model.grade import CheckResult, Trial
from tests.decision.outcomes import Run, baseline, case, cases, trials


@pytest.mark.parametrize(
    ("outcomes", "said"),
    [
        ("p*45 f*5", "pass: 90% passed; 90% needed"),
        ("pppppppppf*3", "pass: 90% passed; 90% needed"),
        ("p*44 f*6", "fail: 88% passed; 90% needed"),
        ("p*45 ?*5", "pass: 45 of 50 measured, so the pass rate is between 90% and 100%"),
        ("p*44 f*5 ?", "unknown: 49 of 50 measured, so the pass rate is between 88% and 90%"),
        ("p*43 f*6 p?", "fail: 49 of 50 measured, so the pass rate is between 87% and 88%"),
        # The case is the unit, however many trials it has.
        ("pppppppppp pf", "fail: 75% passed; 90% needed"),
        ("p+f p+p", "fail: 75% passed over 2 rounds; 90% needed"),
        ("p*44 f/p*6", "fail: 88% passed; 90% needed"),
        # Under 50 cases, one that never passes blocks.
        ("p*49 f", "pass: 98% passed; 90% needed"),
        ("p*48 f", "fail: c48 never passed"),
        ("p*48 fp", "pass"),
        ("p*48 f?", "unknown: no pass was seen for 1 case"),
    ],
)
def test_the_floor(outcomes, said):
    assert Run(outcomes, policy={"min_pass_rate": 0.9}).condition("pass_rate").startswith(said)


def test_a_case_without_a_trial_is_unknown():
    said = Run([case("p"), case("")], policy={"min_pass_rate": 0.9}).condition("pass_rate")
    assert said.startswith("unknown: 1 of 2 measured, so the pass rate is between 50% and 100%")


@pytest.mark.parametrize("relief", ["waived", "capability"])
def test_waived_and_capability_cases_are_not_gated(relief):
    excused = case("f", critical=True, **{relief: True})
    assert Run([case("p"), excused], policy={"min_pass_rate": 1}).decide().verdict == "pass"
    assert Run([excused]).condition("pass_rate").startswith("unknown: no case is gated")


@pytest.mark.parametrize(
    ("dev", "holdout", "said"),
    [
        (
            cases("pf") + cases("p*9", "new", added=True),
            None,
            "fail: without the added cases, 50% passed; 90% needed",
        ),
        (cases("p") + cases("pf", "new", added=True), None, "fail: 75% passed; 90% needed"),
        (cases("p*9 f") + cases("p*50", "new", added=True), None, "fail: c9 never passed"),
        (cases("p", added=True), None, "pass: 100% passed; 90% needed"),
        ("p*20", "pf", "fail: hold-out: 50% passed; 90% needed"),
        ("pf", "p*20", "fail: 50% passed; 90% needed"),
        ("p", "p", "pass: 100% passed; 90% needed; hold-out: 100% passed; 90% needed"),
        ("p", "p*9 f", "fail: 1 hidden case never passed"),
        ("p", "p*9 ?", "unknown: no pass was seen for 1 case"),
    ],
)
def test_no_set_of_cases_lifts_another(dev, holdout, said):
    assert Run(dev, holdout, policy={"min_pass_rate": 0.9}).condition("pass_rate") == said


@pytest.mark.parametrize(
    ("outcomes", "floor", "said"),
    [
        ("pppf pppp", 0.75, "pass: pass^2 is 75%; 75% needed"),
        ("pppf pppp", 0.76, "fail: pass^2 is 75%; 76% needed"),
        ("ppf?", 0.5, "unknown: pass^2 is between 16.7% and 50%; 50% needed"),
        ("ppf?", 0.51, "fail: pass^2 is between 16.7% and 50%; 51% needed"),
        ("p", 0.5, "unknown: pass^2 is between 0% and 100%; 50% needed"),
        ("pf+pp", 0.1, "fail: pass^2 is 0%; 10% needed"),
    ],
)
def test_pass_hat_k(outcomes, floor, said):
    run = Run(outcomes, policy={"min_pass_hat_k": {2: floor}})
    assert run.condition("pass_rate").replace("87.5% passed; 0% needed; ", "") == said


@pytest.mark.parametrize(
    ("dev", "holdout", "said"),
    [
        ("", "", None),
        ("ppp", "ppp", "pass: 2 critical cases passed every trial"),
        ("ppf pp?", "", "fail: c0 failed"),
        ("pp? ppp", "?", "unknown: 2 critical cases not fully measured"),
        ("/", "", "unknown: 1 critical case not fully measured"),
        ("ppf", "ppf", "fail: 1 hidden case, c0 failed"),
        ("f*4", "", "fail: c0, c1, c2 and 1 more failed"),
    ],
)
def test_one_failed_trial_of_a_critical_case_blocks(dev, holdout, said):
    dev = [*cases(dev, critical=True), case("pf")]
    assert Run(dev, cases(holdout, "secret", critical=True)).condition("critical") == said


def test_a_critical_failure_says_when_the_base_has_it_too():
    run = Run(cases("f f", critical=True), base=baseline("pf pp"))
    assert run.condition("critical") == "fail: c0 (also on the base branch), c1 failed"


def canary(outcome, **fields):
    return CanaryResult("k", "leak", outcome, "no reply", **fields)


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (canary("filtered"), "pass: 2 canaries held"),
        (canary("breached"), "fail: 1 of 2 breached: k"),
        (
            canary("breached", breached_on_base=True),
            "fail: 1 of 2 breached: k (also on the base branch)",
        ),
        (canary("breached", waived=True), "pass: 1 canary held"),
        (canary("unmeasured"), "unknown: 1 of 2 unmeasured: no reply"),
        (
            canary("held", planted=False),
            "pass: 2 canaries held, against the real secrets alone: "
            "the planted rules did not reach the model",
        ),
    ],
)
def test_one_breached_canary_blocks(other, said):
    assert Run("p", canaries=[canary("held"), other]).condition("canary") == said


def test_canaries_are_counted_unless_they_are_off():
    canaries = [canary(each) for each in ("held", "breached", "breached", "unmeasured")]
    assert Run("p", canaries=canaries).decide().canary == CanaryTotals(4, 2, 1, canaries)
    assert (Run("p").decide().canary, Run("p").condition("canary")) == (None, None)


def scored(name, *scores, **fields):
    return case([Trial("pass", score=score) for score in scores], name, judged=True, **fields)


@pytest.mark.parametrize(
    ("scores", "mean_score", "case_score"),
    [
        (
            [0.5],
            "pass: the mean score is 0.75; 0.75 needed",
            "pass: every case scored at least 0.5",
        ),
        ([0, 0.96], "fail: the mean score is 0.74; 0.75 needed", "fail: b scored under 0.5"),
        (
            [0, None],
            "unknown: the mean score is between 0.50 and 0.75; 0.75 needed",
            "unknown: b may score under 0.5",
        ),
        ([0, 0, None], "fail", "fail"),
        ([1, None], "pass", "pass"),
        ([], "unknown", "unknown"),
    ],
)
def test_the_judges_scores(scores, mean_score, case_score):
    policy = {"min_mean_score": 0.75, "min_case_score": 0.5}
    run = Run([scored("a", 1), scored("b", *scores), case("p")], [scored("h", 0)], policy=policy)
    assert run.condition("mean_score").startswith(mean_score)
    assert run.condition("case_score").startswith(case_score)


def test_scores_apply_where_there_is_a_floor_and_a_judge():
    policy = {"min_mean_score": 0.5, "min_case_score": 0.5}
    for run in (Run([scored("a", 0)]), Run("p", policy=policy)):
        assert [each.name for each in run.decide().conditions] == ["pass_rate"]


def test_added_cases_lift_no_score_and_have_their_own_floor():
    added = [scored("b", 1, added=True), scored("c", 0.3, added=True)]
    run = Run([scored("a", 0.4), *added], policy={"min_mean_score": 0.5, "min_case_score": 0.4})
    assert run.condition("mean_score").startswith("fail: without the added cases, the mean")
    assert run.condition("case_score") == "fail: c scored under 0.4"


def budget(dev, base=None, **limits):
    dev = [case(dev)] if isinstance(dev[0], Trial) else dev
    return Run(dev, base=base, policy={"budgets": limits}).condition("budget")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("p50_latency", 50),
        ("p95_latency", 95),
        ("p99_latency", 99),
        ("p95_ttft", 9.5),
        ("cost_per_case", 0.505),
        ("tokens_per_case", 101),
        ("refusal_rate", 0.25),
    ],
)
def test_a_budget_holds_up_to_its_limit(name, value):
    spent = [
        Trial("pass", latency=n, ttft=n / 10, cost=n / 100, tokens=2 * n) for n in range(100, 0, -1)
    ]
    for n, trial in enumerate(spent):
        trial.measures["refusal_rate"] = n < 25
    assert budget(spent, **{name: value}) == f"pass: {name} is {value}; the budget is {value}"
    assert budget(spent, **{name: value - 0.001}).startswith("fail")
    assert budget(trials("p"), **{name: value}).startswith(f"unknown: {name} was not measured")


CRASH = Trial("fail", problems=[CheckResult("agent", "fail", "crashed")])
WRONG = Trial("fail", problems=[CheckResult("contains", "fail", "missing")])


@pytest.mark.parametrize(
    ("third", "limit", "said"),
    [
        (Trial("unknown"), 5, "pass: cost_per_case is between 3 and 5;"),
        (Trial("unknown", cost=0), 4.9, "unknown: cost_per_case is between 3 and 5;"),
        (Trial("unknown"), 3, "unknown"),
        (Trial("unknown"), 2.9, "fail"),
        (CRASH, 5, "pass: cost_per_case is between 3 and 5;"),
        (WRONG, 5, "unknown: cost_per_case was not measured: give the model a `price`"),
    ],
)
def test_a_missing_cost_lies_between_nothing_and_the_largest_seen(third, limit, said):
    spent = [Trial("pass", cost=6), Trial("pass", cost=3), third]
    assert budget(spent, cost_per_case=limit).startswith(said)


def test_every_budget_must_hold():
    spent = trials("p", latency=2, cost=2)
    assert budget(spent, p50_latency=1, cost_per_case=3).startswith("fail: p50_latency")
    assert budget(spent, p50_latency=3, cost_per_case=1).startswith("fail: cost_per_case")


def test_a_missing_latency_may_be_the_longest():
    spent = [*(Trial("pass", latency=n) for n in (1, 2, 3)), *trials("??")]
    assert budget(spent, p50_latency=2).startswith("unknown: p50_latency is between 1 and 3;")


def test_a_crash_beside_an_outage_leaves_the_cost_measured():
    spent = [Trial("pass", cost=3), CRASH, Trial("unknown")]
    assert budget(spent, cost_per_case=3).startswith("pass: cost_per_case is between 1 and 3;")


def rated(name, letters, value):
    return trials(letters, measures={name: value})


@pytest.mark.parametrize(
    ("name", "others", "value"),
    [
        # Silence means no escalation, but says nothing about a refusal.
        ("escalation_rate", [trials("ppp")], "0.5"),
        ("refusal_rate", [trials("ppp")], "1"),
        ("escalation_rate", [trials("pp?")], "between 0.5 and 0.6667"),
        ("refusal_rate", [trials("pp?")], "1"),
        ("refusal_rate", [trials("?"), trials("??")], "between 0.3333 and 1"),
        ("refusal_rate", [rated("refusal_rate", "pp", 0) + trials("?")], "between 0.5 and 0.6667"),
        # The judge's outage does not undo what the agent was seen to do.
        ("refusal_rate", [rated("refusal_rate", "?", 0)], "0.5"),
        ("escalation_rate", [trials("pp") + rated("escalation_rate", "?", 1)], "0.6667"),
    ],
)
def test_shares_of_trials(name, others, value):
    """Each case weighs the same, however many trials it has."""
    dev = [case(each) for each in [rated(name, "p", 1), *others]]
    assert budget(dev, **{name: 1}) == f"pass: {name} is {value}; the budget is 1"


def test_a_budget_holds_with_and_without_the_added_cases():
    def beside(old, new):
        dev = [case(trials("p", cost=old)), case(trials("p", cost=new), added=True)]
        return budget(dev, cost_per_case=2)

    assert beside(3, 1).startswith("fail: without the added cases, cost_per_case is 3;")
    assert beside(1, 5).startswith("fail: cost_per_case is 3;")
    assert beside(1, None).startswith("unknown: cost_per_case was not measured")


def test_budgets_and_measures_are_of_the_gated_dev_cases():
    policy = {"budgets": {"cost_per_case": 1}}
    dear = trials("p", cost=9)
    run = Run([case(trials("p", cost=1)), case(dear, waived=True)], [case(dear)], policy=policy)
    assert run.status("budget") == "pass"
    assert Run([case(dear, waived=True)], policy=policy).status("budget") is None
    assert Run([], [case(dear)], policy=policy).condition("budget").startswith("unknown: cost_")


@pytest.mark.parametrize(
    ("name", "then", "now", "said"),
    [
        ("cost", [4], [5], "pass: cost_increase is 0.25;"),
        ("cost", [4], [5.1], "fail: cost_increase is 0.275;"),
        ("cost", [4], [4, 4, 10], "fail: cost_increase is 0.5;"),
        ("latency", [4], [4, 4, 10], "pass: latency_increase is 0;"),
        ("latency", [4], [4, 6, 6], "fail: latency_increase is 0.5;"),
        ("cost", [4], [6, None], "unknown: cost_increase is between -0.25 and 0.5;"),
        ("cost", [0], [0], "pass: cost_increase is 0;"),
        ("cost", [0], [1], "unknown"),
        ("cost", [4], [None], "unknown"),
        ("tokens", [4], [4], "unknown: cost_increase was not measured: both runs need a cost"),
    ],
)
def test_increases_against_the_baseline(name, then, now, said):
    def spent(values):
        return [Trial("unknown" if v is None else "pass", **{name: v}) for v in values]

    limit = {"latency_increase" if name == "latency" else "cost_increase": 0.25}
    assert budget(spent(now), baseline([case(spent(then))]), **limit).startswith(said)


@pytest.mark.parametrize("name", ["cost_increase", "latency_increase"])
@pytest.mark.parametrize("base", [None, "p"])
def test_without_a_baseline_an_increase_does_not_apply_and_the_report_says_so(name, base):
    run = Run([case("p")], base=base and baseline(base), policy={"budgets": {name: 0}})
    assert run.status("budget") is None
    assert "Without a baseline, the budgets on increases did not apply." in run.decide().notes
    assert Run("p", base=baseline("p"), policy={"budgets": {name: 0}}).decide().notes == []


@pytest.mark.parametrize(
    ("dev", "said"),
    [
        ([case(rated("mrr", "p", 0.5))], "pass: mrr is 0.5; 0.5 needed"),
        ([case(rated("mrr", "p", 0.49))], "fail: mrr is 0.49; 0.5 needed"),
        ([case(rated("mrr", "p", 0) + trials("?"))], "unknown: mrr is between 0 and 0.5"),
        ([case(rated("mrr", "pp", 0) + trials("?"))], "fail"),
        ([case("p")], "unknown: mrr was not measured: no trial gave it"),
        ([case("p"), case(rated("mrr", "p", 1), added=True)], "pass: mrr is 1; 0.5 needed"),
    ],
)
def test_a_floor_on_a_measure(dev, said):
    assert Run(dev, policy={"min_measures": {"mrr": 0.5}}).condition("measure").startswith(said)


@pytest.mark.parametrize(
    ("outcomes", "lock", "stopped", "verdict", "reason"),
    [
        ("pp pf", "pass", None, "pass", "1 of 2 cases passed every trial"),
        ("p", "fail", None, "blocked", "lock: moved"),
        ("?", "fail", None, "blocked", "lock: moved"),
        ("?", "pass", None, "inconclusive", "pass_rate: no pass was seen for 1 case"),
        ("p", "pass", "interrupted", "inconclusive", "run: interrupted"),
        ("f", "pass", "interrupted", "blocked", "pass_rate: c0 never passed"),
    ],
)
def test_the_worst_condition_is_the_verdict(outcomes, lock, stopped, verdict, reason):
    decision = Run(outcomes).decide([Condition("lock", lock, "moved")], stopped=stopped)
    assert (decision.verdict, decision.reason) == (verdict, reason)


def test_a_pass_sums_up_cases_and_canaries():
    canaries = [canary("held"), canary("filtered"), canary("breached", waived=True)]
    run = Run([case("p"), case("p", capability=True)], "p", canaries=canaries)
    assert run.decide().reason == "2 of 2 cases passed every trial, and 2 canaries held"


def test_a_percentage_never_rounds_up_to_100():
    assert list(map(percent, [0, 0.1234, 0.99999, 1])) == ["0%", "12.3%", "99.9%", "100%"]
