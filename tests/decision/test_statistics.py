"""The estimators and tests behind a decision, against published and hand-worked values."""

from math import sqrt
from random import Random
from statistics import NormalDist

import pytest
from pytest import approx

from gate.stats import estimators
from gate.stats.sequential import (
    Stratum,
    detectable_drop,
    drop_z,
    streak_in_quiet_suite,
    streak_needed,
)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("mean", ([1, 2, 6],), 3),
        ("variance_of_mean", ([5],), 0),
        ("variance_of_mean", ([0, 1],), 0.25),
        ("variance_of_mean", ([1, 2, 6],), 7 / 3),
        ("pass_at_k", (2, 5, 2), 0.7),
        ("pass_hat_k", (3, 5, 2), 0.3),
        ("percentile", ([1, 2, 3, 4], 0), 1),
        ("percentile", ([1, 2, 3, 4], 0.5), 2),
        ("percentile", ([1, 2, 3, 4], 0.51), 3),
        ("percentile", (range(1, 101), 0.07), 7),
        # Newcombe 1998, table I.
        ("wilson", (81 / 263, 263), (0.2553, 0.3662)),
        ("wilson", (0, 20), (0, 0.1611)),
        ("wilson", (1, 20), (0.8389, 1)),
        # Worth as much as its cases, as all of its trials, and something between (12).
        ("clustered_interval", ([1] * 20, 100), (0.8389, 1)),
        ("clustered_interval", ([1], 5), (0.2065, 1)),
        ("clustered_interval", ([0, 1] * 5, 50), (0.2366, 0.7634)),
        ("clustered_interval", ([0.4, 0.6], 10), (0.2366, 0.7634)),
        ("clustered_interval", ([0.25, 0.75] * 2, 16), (0.2538, 0.7462)),
        # Agresti and Min 2005, with b = 2 and c = 6 of 18: -0.2 ± 1.96 √(9 - 16/20) / 20.
        ("paired_interval", ([1] * 2 + [-1] * 6 + [0] * 10,), (-0.4806, 0.0806)),
        ("paired_interval", ([1],), (-0.5101, 1)),
        ("paired_interval", ([-1],), (-1, 0.5101)),
    ],
)
def test_estimators(name, arguments, expected):
    assert getattr(estimators, name)(*arguments) == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("strata", "expected"),
    [
        # One failure after five passes falls 5/6 short, with a variance of 5/36.
        ([(5, 5, 0, 1)], (5 / 6 - 0.5) / sqrt(5 / 36)),
        ([(5, 5, 0, 1)] * 3 + [(5, 5, 1, 1)], (15 / 6 - 0.5) / sqrt(15 / 36)),
        ([(0, 5, 1, 1)] * 3, -(15 / 6 - 0.5) / sqrt(15 / 36)),
        ([(5, 5, 0, 1), (0, 5, 1, 1)], 0),
        ([(30, 40, 18, 40)], 5.5 / sqrt(40 * 40 * 48 * 32 / 80**2 / 79)),
        ([(5, 5, 3, 3)], 0),
        ([(1, 1, 0, 0), (0, 0, 0, 1)], 0),
    ],
)
def test_mantel_haenszel_z(strata, expected):
    assert drop_z(Stratum(*each) for each in strata) == approx(expected)


@pytest.mark.parametrize(("trials", "streak"), [(1, 1), (1, 9), (1, 64), (5, 11), (40, 2)])
def test_a_streak_is_just_long_enough_at_the_worst_true_rate(trials, streak):
    rate = trials / (trials + streak)
    chance = rate**trials * (1 - rate) ** streak
    assert streak_needed(trials, trials, chance * 1.005) == streak
    assert streak_needed(trials, trials, chance * 0.995) == (streak + 1 if streak < 64 else None)


def test_a_baseline_with_failures_needs_a_longer_streak():
    # At least 2 of 3 pass, and then 5 fail: (3p² - 2p³)(1 - p)⁵ peaks at 0.0372.
    assert [streak_needed(2, 3, alpha) for alpha in (0.0374, 0.0370)] == [5, 6]


@pytest.mark.parametrize(
    ("trials", "unsteady", "alpha", "streak"),
    [
        # Fisher's test reaches 5% at 1 / C(trials + streak, streak).
        (40, (), 0.005, 2),
        (5, (), 0.005, 2),
        (4, (), 0.005, 3),
        (3, (), 0.005, 3),
        (1, (), 0.005, 19),
        # A case of 1 in 2 has a rate of 1/2, and one of 2 in 3 has 5/8.
        (5, ((1, 2),), 2**-8, 3),
        (5, ((1, 2),) * 2, 2**-8, 4),
        (5, ((2, 3),), 0.00503, 3),
        (5, ((2, 3),), 0.00502, 4),
        (5, ((1, 2),), 2**-69, 64),
        (5, ((1, 2),), 2**-70, None),
    ],
)
def test_a_quiet_suite_needs_a_shorter_streak(trials, unsteady, alpha, streak):
    assert streak_in_quiet_suite(trials, unsteady, alpha) == streak


@pytest.mark.parametrize(
    ("baselines", "rounds"),
    [([(5, 5)] * 40, 1), ([(5, 5), (3, 5)] * 15, 3), ([(1, 1)] * 30, 4), ([(1, 2)] * 30, 4)],
)
def test_the_detectable_drop_is_caught_about_nine_times_in_ten(baselines, rounds):
    random = Random(1)
    rate = sum(passed / trials for passed, trials in baselines) / len(baselines)

    def stratum(passed, trials, drop):
        chance = passed / trials * (1 - drop / rate)
        return Stratum(passed, trials, sum(random.random() < chance for _ in range(rounds)), rounds)

    def caught(drop):
        runs = ([stratum(*each, drop) for each in baselines] for _ in range(300))
        return sum(drop_z(run) >= 2.6 for run in runs) / 300

    drop = detectable_drop(baselines, rounds, rounds)
    assert caught(drop) >= 0.8 > caught(drop * 0.6)


@pytest.mark.parametrize("size", [5, 40, 400, 40_000])
def test_the_detectable_drop_of_steady_cases_in_one_round(size):
    def missed(drop):
        """Each failure falls 5/6 short and adds 5/36 to the variance."""
        failures = NormalDist(size * drop, sqrt(size * drop * (1 - drop)))
        return failures.cdf((2.6 * sqrt(failures.mean * 5 / 36) + 0.5) * 6 / 5)

    expected = next(step / 200 for step in range(1, 200) if missed(step / 200) <= 0.1)
    assert detectable_drop([(5, 5)] * size, 1, 1) == approx(expected)


def test_the_detectable_drop_does_not_depend_on_the_order_of_cases():
    baselines = [(5, 5)] * 40 + [(3, 5)] * 10
    assert detectable_drop(baselines, 1, 4) == detectable_drop(baselines[::-1], 1, 4)


def test_further_rounds_detect_less_than_they_would_without_an_early_pass():
    baselines = [(5, 5)] * 20
    one, stopping, all_20 = (detectable_drop(baselines, *r) for r in [(1, 1), (1, 20), (20, 20)])
    assert one > stopping > all_20


@pytest.mark.parametrize("baselines", [[(1, 1)] * 3, [(0, 5)] * 50])
def test_no_drop_is_detectable_from_too_little(baselines):
    assert detectable_drop(baselines, 1, 1) is None
