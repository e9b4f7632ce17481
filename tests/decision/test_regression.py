"""Against a baseline: which trials come next, what blocks, and what the report is told."""

from dataclasses import replace

import pytest
from pytest import approx

from gate.decision.baseline import pool_history, why_unusable
from gate.decision.results import Look, look_at
from gate.decision.suspects import suspects
from gate.model.decision import Tally
from gate.stats.estimators import paired_interval
from gate.stats.sequential import detectable_drop
from tests.decision.outcomes import ADAPTIVE, Run, baseline, case, cases, trials

FLOOR = {"min_pass_rate": 0.9}


@pytest.mark.parametrize(
    ("base", "why"),
    [
        (baseline("p"), None),
        (baseline("f"), None),
        (baseline([], "p"), None),
        (baseline("p", shard=(1, 2)), "it is one shard of a run"),
        (baseline("?"), "that run was inconclusive"),
        (baseline("f", stopped="interrupted"), "that run was inconclusive"),
        (replace(baseline("p"), cases=[]), "that run measured no case"),
    ],
)
def test_any_result_that_was_not_inconclusive_can_be_a_baseline(base, why):
    assert why_unusable(base) == why


@pytest.mark.parametrize(
    ("then", "digest", "record"),
    [
        (case("ppf?/p", digest="1"), "1", Tally(2, 1)),
        (case("ppf", history=Tally(5, 3)), "1", Tally(7, 4)),
        (case("p", digest="1"), None, Tally(1, 0)),
        (case("p", digest="1"), "2", None),
        (case("?", digest="1"), "1", None),
        (case("p", "other", digest="1"), "1", None),
    ],
)
def test_cases_compare_only_under_one_yardstick(then, digest, record):
    assert Run([case("p", digest=digest)], base=baseline([then])).results.cases[0].on_base == record


@pytest.mark.parametrize(
    ("earlier", "now", "change", "history"),
    [
        (Tally(30, 5), "p", {}, Tally(35, 5)),
        (Tally(55, 20), "p", {}, Tally(30, 10)),
        (None, "p", {}, Tally(5, 0)),
        (None, "fffff", {}, None),
        (None, "?????", {}, None),
        (None, "p", {"fingerprints": {"prompt": "new"}}, None),
        (None, "p", {"models": ["new"]}, None),
    ],
)
def test_an_unchanged_agent_keeps_up_to_40_earlier_trials(earlier, now, change, history):
    base = baseline([case("ppppp", history=earlier)])
    decision = Run([case(now), case("f", "new")], base=base).decide()
    decision.run = replace(decision.run, **change)
    pool_history(decision, base)
    assert [each.history for each in decision.cases] == [history, None]


@pytest.mark.parametrize(
    ("run", "look"),
    [
        (Run("p*200", **ADAPTIVE), Look(1, 4)),
        (Run("p*100", **ADAPTIVE), Look(1, 4)),
        (Run("p*99", **ADAPTIVE), Look(1, 5)),
        (Run("ppp*9 pp", "ppp*10", **ADAPTIVE), Look(2, 20)),
        (Run([case("pp"), case("p", critical=True)], **ADAPTIVE), Look(2, 200)),
        (Run([case("ppp", critical=True)], **ADAPTIVE), Look(3, 3)),
        (Run("ppp"), Look(3, 3)),
        (Run([]), Look(0, 0)),
    ],
)
def test_there_are_up_to_4_rounds_or_400_trials(run, look):
    assert look_at(run.results, run.rules) == look
    assert run.decide().run.rounds == look.rounds


# For m cases that fall from 1 of 1 to 0 of 1, z = (m - 1) / √m: 2.47 for 8, and 2.67 for 9.
@pytest.mark.parametrize(
    ("now", "said"),
    [
        ("f*8 p*92", "pass: no drop beyond noise"),
        ("f*9 p*91", "fail: passes fell from 100% to 91% (z = 2.7)"),
        ("f*9 ? p*90", "fail: passes fell from 100% to 91% (z = 2.7)"),
        ("f*8 ? p*91", "unknown: too few trials were measured to rule out a drop"),
        ("f*7 ? p*92", "pass: no drop beyond noise"),
        ("p*101", "pass: on 100 of 101 cases, no drop beyond noise"),
    ],
)
def test_a_broad_drop_blocks_at_a_z_of_2_6(now, said):
    assert Run(now, base=baseline("p*100")).condition("regression") == said


def test_a_broad_drop_is_told_in_rates():
    said = Run("pff?*40", base=baseline("pppf*40")).condition("regression")
    assert said.startswith("fail: passes fell from 75% to 50% (z = ")


@pytest.mark.parametrize(
    ("then", "now", "floor", "more", "verdict"),
    [
        # z is 0 for one such case, and 0.71 for two.
        ("p*100", "f/p p*99", 0, 0, "pass"),
        ("p*100", "f/p*2 p*98", 0, 100, "inconclusive"),
        ("p*100", "f/p*9 p*91", 0, 0, "blocked"),
        ("p*100", "f+pp*2 p+pp*97 p+ppp", 0.992, 99, "inconclusive"),
        ("p*100", "f+ppf*8 p+ppp*92", 0, 0, "pass"),
        # With 7 cases that rose beside 10 that fell it is 0.49, and with 6 beside 9 it is 0.52.
        ("p*93 f*7", "f/p*10 p*90", 0, 0, "pass"),
        ("p*94 f*6", "f/p*9 p*91", 0, 100, "inconclusive"),
        # Half a standard error is 1.5 points after one round of 100, and 1.06 after two.
        ("f*100", "f*8 p*92", 0.9, 0, "pass"),
        ("f*100", "f*9 p*91", 0.9, 100, "inconclusive"),
        ("f*100", "f+p*17 p+p*83", 0.9, 0, "pass"),
        ("f*100", "f+p*18 p+p*82", 0.9, 100, "inconclusive"),
        ("p*100", "p*100", 1, 0, "pass"),
        # Four rounds of 100 have room for 40 failures.
        ("f*100", "f*40 p*60", 0.9, 100, "inconclusive"),
        ("f*100", "f*41 p*59", 0.9, 0, "blocked"),
        ("f*100", "f+ppp*40 p+ppp*60", 0.9, 0, "pass"),
        ("f*100", "fpppp*50 ppppp*50", 0.9, 0, "pass"),
        ("f*100", "f+ppp*39 ?+?pp p+ppp*60", 0.9, 0, "inconclusive"),
    ],
)
def test_another_round_follows_while_it_can_change_the_verdict(then, now, floor, more, verdict):
    run = Run(now, base=baseline(then), policy={"min_pass_rate": floor}, **ADAPTIVE)
    assert run.owed() == [f"c{n} trial" for n in range(more)]
    assert run.decide().verdict == verdict


def test_a_rate_that_was_left_open_says_so():
    said = Run("f*9 p*91", policy=FLOOR, **ADAPTIVE).condition("pass_rate")
    assert said == "unknown: 91% passed; 90% needed; further rounds would have settled that"


def test_a_critical_case_gets_no_more_trials_so_its_failures_stay():
    run = Run([*cases("f*9 p*90"), case("p", critical=True)], policy=FLOOR, **ADAPTIVE)
    assert run.owed() == [f"c{n} trial" for n in range(99)]
    run = Run([*cases("p*89"), *cases("f*11", "k", critical=True)], policy=FLOOR, **ADAPTIVE)
    assert run.status("pass_rate") == "fail"


STEADY = baseline("ppppp*100")


@pytest.mark.parametrize(
    ("reruns", "owed", "said"),
    [
        ("", 1, "unknown: 1 suspect case could not be settled"),
        ("f", 1, "unknown"),
        ("fff", 3, "unknown"),
        ("f" * 6, 4, "unknown"),
        ("f" * 9, 1, "unknown"),
        ("f" * 10, 0, "fail: passed on the base branch, and now never: c0"),
        ("???", 1, "unknown"),
        ("????", 0, "unknown"),
    ],
)
@pytest.mark.parametrize("sequential", [True, False])
def test_one_of_100_steady_cases_is_broken_after_11_failures(reruns, owed, said, sequential):
    run = Run(f"f/{reruns} p*99", base=STEADY, sequential=sequential, reruns=True)
    assert [each for each in run.owed() if "trial" not in each] == ["c0 rerun"] * owed
    assert run.condition("regression").startswith(said)


@pytest.mark.parametrize(
    ("then", "now", "is_rerun"),
    [("pppff", "f", True), ("ppppfff", "f", False), ("ppppp", "f/p", False), ("ppppp", "?", True)],
)
def test_a_case_that_passed_60_percent_is_run_until_it_passes(then, now, is_rerun):
    assert Run(now, base=baseline(then), reruns=True).owed() == ["c0 rerun"] * is_rerun
    assert Run(now, base=baseline(then)).owed() == []


@pytest.mark.parametrize(
    ("then", "now", "status"),
    [
        ("pppp", "f/fff", "fail"),
        ("pppp ?", "f/fff", "fail"),
        ("pppp pppp", "f/fff", "unknown"),
        ("ppppp", "f/ff", "unknown"),
    ],
)
def test_the_steady_cases_share_a_false_alarm_rate_of_half_a_percent(then, now, status):
    """At worst, 4 passes and then 4 failures have a chance of 0.39%; 5 and then 3, of 0.503%."""
    run = Run(now, base=baseline(then), reruns=True)
    assert run.status("regression") == status


def test_no_streak_convicts_after_one_pass_in_a_noisy_suite():
    run = Run("f" * 64, base=baseline(f"p {'f' * 40}"), reruns=True)
    assert [each[:2] for each in suspects(run.results, run.rules)] == [
        (run.results.cases[0], "pass")
    ]
    assert run.owed() == []


def test_once_the_verdict_is_fixed_only_a_shard_goes_on():
    dev = [*cases("f"), case("f", "c1", critical=True)]
    assert Run(dev, base=STEADY, **ADAPTIVE).owed() == []
    assert Run(dev, base=STEADY, reruns=True).owed() == ["c0 rerun"]


@pytest.mark.parametrize(
    ("then", "now", "status"),
    [
        ("ppp*60", "fff ppp*59", "fail"),
        ("ppp*60", "ff? ppp*59", "unknown"),
        ("ppp*60", "ff ppp*59", "pass"),
        ("ppp*59 ppf", "fff ppp*59", "pass"),
        ("ppppp*59 ppppf", "ppp*59 fff", "pass"),
        ("ppppp*59 ppppf", f"ppp*59 {'f' * 25}", "fail"),
    ],
)
def test_with_fixed_trials_a_flip_blocks_only_in_a_quiet_suite(then, now, status):
    assert Run(now, base=baseline(then)).status("regression") == status


def test_a_flip_that_may_be_noise_is_named():
    decision = Run("f p*59", base=baseline("p*60")).decide()
    assert (decision.verdict, decision.comparison.broken) == ("pass", [])
    assert decision.notes[0].startswith("Passed on the base branch and not here: c0.")
    assert Run("f p", base=baseline("p p")).decide().notes == []


@pytest.mark.parametrize(
    ("then", "now", "status"),
    [
        ("pf p", "f p", "pass"),
        ("p p", "f p", "fail"),
        # The regression condition speaks for this one.
        ("ppp ppp", "fff ppp", "pass"),
    ],
)
def test_in_a_small_suite_only_a_baseline_excuses_a_case_that_never_passes(then, now, status):
    assert Run(now, base=baseline(then)).status("pass_rate") == status
    assert Run("p", now, base=baseline("p", then)).status("pass_rate") == status


def test_an_unsteady_hidden_case_excuses_one_and_no_more():
    base = baseline("p", "pf pp pp")
    statuses = [Run("p", now, base=base).status("pass_rate") for now in ("f f p", "f ? p")]
    assert statuses == ["fail", "unknown"]


BROKEN = "f/" + "f" * 10


@pytest.mark.parametrize(
    ("then", "now", "owed", "said"),
    [
        (
            "ppppp*100",
            "p*99 f",
            1,
            "unknown: hold-out: a case that passed on the base branch could",
        ),
        (
            "ppppp*100",
            f"p*99 {BROKEN}",
            0,
            "fail: hold-out: a case that passed on the base branch n",
        ),
        ("ppppp*100", "p*99 f/fffffffff", 1, "unknown"),
        ("ppppp*100 fffff", f"p*100 {BROKEN}", 0, "pass"),
        ("ppppp*100 fffff", "p*100 f", 0, "pass"),
        ("ppppp*100 fffff", f"p*99 {BROKEN} f", 1, "unknown"),
        ("ppppp*100 fffff", f"p*99 {BROKEN}*2", 0, "fail"),
        ("fffff", "f", 0, "pass: hold-out: no drop beyond noise"),
        ("ppppp*100", "p*90 f/p*10", 0, "fail: hold-out: passes fell from 100% to 90%"),
    ],
)
def test_the_hold_out_is_compared_by_its_totals(then, now, owed, said):
    run = Run([], now, base=baseline([], then), **ADAPTIVE)
    assert sum(each.endswith("rerun") for each in run.owed()) == owed
    assert run.condition("regression").startswith(said)


def test_a_shard_reruns_its_hidden_suspects_though_it_could_excuse_them():
    run = Run([], "f", base=baseline([], "ppppp fffff"), reruns=True)
    assert run.owed() == ["secret0 rerun"]


def test_hidden_critical_cases_are_compared_apart():
    def hidden(ordinary, critical):
        return [*cases(ordinary), *cases(critical, critical=True)]

    base = baseline([], hidden("pf*10", "ppp*30"))
    assert Run([], hidden("pfpfpfpf*10", "p*30"), base=base).status("regression") == "pass"
    assert Run([], hidden("pf*10", "ppf*30"), base=base).status("regression") == "fail"
    assert Run([], hidden("fffffffffp*10", "ppp*30"), base=base).status("regression") == "fail"


def test_a_changed_hold_out_is_not_compared():
    run = Run([], "f*60", base=baseline([], "ppppp*60"))
    run.results.hidden_digests["holdout"] = "other"
    assert run.status("regression") is None


@pytest.mark.parametrize(
    ("dev", "base", "required", "optional"),
    [
        ("p", None, "unknown: the policy requires a baseline", None),
        ([case("p")], baseline("p"), "unknown: the policy requires a baseline", None),
        ("p f", baseline("p"), "unknown: c1 never passed, and the baseline is too old", "pass"),
        ("p fp", baseline("p"), "pass", "pass"),
        ([*cases("p"), case("f", added=True)], baseline("p"), "pass", "pass"),
        ("p f", baseline("p f"), "pass", "pass"),
    ],
)
def test_what_a_required_baseline_cannot_tell_is_unknown(dev, base, required, optional):
    assert Run(dev, base=base, baseline_due=True).condition("regression").startswith(required)
    assert Run(dev, base=base).status("regression") == optional


def against_reference(now, max_drop, then="ppppf*50", **rules):
    policy = {"reference": {"file": "evals/ref.json", "max_drop": max_drop}}
    return Run(now, policy=policy, pinned=baseline(then), **rules)


@pytest.mark.parametrize(
    ("now", "max_drop", "said"),
    [
        ("p*35 f*15", 0.1, "pass: the reference passed 80%; now 70% passed; 70% needed"),
        ("p*34 f*16", 0.1, "fail: the reference passed 80%; now 68% passed; 70% needed"),
        ("f*50", 1, "pass: the reference passed 80%; now 0% passed; 0% needed"),
        ("f*50", None, None),
        ([case("p")], 0.1, "unknown: no case compares with evals/ref.json; pin a new one"),
    ],
)
def test_the_distance_from_a_pinned_reference(now, max_drop, said):
    assert against_reference(now, max_drop).condition("reference") == said


def test_a_reference_binds_only_through_the_policy():
    assert Run("f", pinned=baseline("p")).status("reference") is None


def test_an_open_reference_gets_another_round_and_is_reported():
    run = against_reference("p*35 f*15", 0.1, **ADAPTIVE)
    assert len(run.owed()) == 50
    assert run.decide().reference.change == approx(-0.1)


def test_the_comparison_names_what_moved():
    base = baseline("ff pf pf pf pp pp pp", commit="abc")
    dev = [*cases("pp pp pf ff p+f ?? pp"), case("p"), case("p", waived=True)]
    decision = Run(dev, base=base).decide()
    found, changes = decision.comparison, [1, 0.5, 0, -0.5, 0, 0]
    assert (found.commit, found.compared, found.not_compared) == ("abc", 7, 1)
    assert (found.fixed, found.failing_on_base, found.broken) == (["c0"], ["c2", "c3"], [])
    assert (found.change, found.change_interval) == (approx(1 / 6), paired_interval(changes))
    # With the unknown trials passed: -1 - 1/2 + 0 + 1/2 + 1/2, within the continuity correction.
    assert (found.z, found.cost_change, found.latency_change) == (0, None, None)
    assert decision.notes == []


@pytest.mark.parametrize(("now", "rules", "last"), [("pp*50", {}, 2), ("pp*50", ADAPTIVE, 8)])
def test_the_comparison_says_what_drop_it_could_have_missed(now, rules, last):
    found = Run(now, base=baseline("ppppf*50"), **rules).decide().comparison
    assert found.detectable_drop == detectable_drop([(4, 5)] * 50, 2, last)


def test_the_reported_z_counts_no_unknown_trial_against_the_agent():
    found = Run("f*4 ?*5", base=baseline("p*9")).decide().comparison
    assert found.z == approx(1.5)


def test_the_comparison_gives_the_change_in_cost_and_time():
    base = baseline([case(trials("p", cost=2, latency=4))])
    found = Run([case(trials("p", cost=3, latency=3))], base=base).decide().comparison
    assert (found.cost_change, found.latency_change) == (0.5, -0.25)


def test_broken_cases_are_those_that_blocked():
    base = baseline("ppp*6 ppf")
    dev = cases("fff ??? fff ppf ppp ppp fff")
    for n in (2, 3, 6):
        dev[n].critical = True
    base.cases[6].history = Tally(0, 100)
    assert Run(dev, base=base).decide().comparison.broken == ["c0", "c2"]


def test_a_baseline_with_nothing_in_common_is_noted():
    decision = Run([case("p")], base=baseline("p")).decide()
    assert (decision.comparison.compared, decision.comparison.change) == (0, None)
    assert decision.notes == ["No case compares with the baseline: all are new or graded anew."]


@pytest.mark.parametrize(
    ("fingerprints", "then", "now", "axes"),
    [
        ({"prompt": "1", "new": "1"}, "m", "m", []),
        ({"prompt": "2"}, "m", "n", ["model", "prompt"]),
        ({"model": "2"}, "m", "n", ["model"]),
        ({}, None, "n", []),
        ({}, "m", None, []),
    ],
)
def test_the_comparison_names_what_else_changed(fingerprints, then, now, axes):
    base = baseline([case(trials("p", model=then))], fingerprints={"prompt": "1", "model": "1"})
    decision = Run([case(trials("p", model=now))], base=base).decide(fingerprints=fingerprints)
    assert decision.comparison.changed_axes == axes
