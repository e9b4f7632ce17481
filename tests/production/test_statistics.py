import random
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

from gate.stats.anytime import PercentileGap, RateGap
from gate.stats.estimators import percentile
from gate.stats.sketch import ERROR, Sketch

ARMS = st.integers(1, 3000).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size)))


def sketch_of(values):
    sketch = Sketch()
    for value in values:
        sketch.add(value)
    return sketch


@given(st.lists(st.floats(0, 1e6), min_size=1), st.sampled_from([0.5, 0.95, 0.99]))
def test_a_percentile_lies_within_bounds_as_narrow_as_stated(values, share):
    low, high = sketch_of(values).percentile(share)
    assert low <= percentile(sorted(values), share) <= high <= low * (1 + ERROR) + 2e-9


@given(ARMS, ARMS, st.sampled_from([0, 0.01, 0.05, 0.1]))
def test_the_rate_statistic_is_the_profile_likelihood_ratio(control, candidate, gap):
    def surprise(before, after):
        return -2 * (stats.binom.logpmf(*control, before) + stats.binom.logpmf(*candidate, after))

    held = optimize.minimize_scalar(
        lambda rate: surprise(rate, rate + gap), bounds=(0, 1 - gap), options={"xatol": 1e-12}
    )
    free = surprise(control[0] / control[1], candidate[0] / candidate[1])
    assert RateGap(control, candidate).z(gap) ** 2 == pytest.approx(held.fun - free, abs=0.01)


def test_the_e_value_is_the_half_normal_mixture():
    gap = RateGap((100, 1000), (130, 1000))
    error = gap.estimate / gap.z(0)

    def weighted(true):
        ratio = stats.norm.pdf(gap.estimate, true, error) / stats.norm.pdf(gap.estimate, 0, error)
        return ratio * stats.halfnorm.pdf(true, scale=0.05)

    assert gap.evidence(0, 0.05, above=True) == pytest.approx(integrate.quad(weighted, 0, 0.3)[0])
    assert gap.evidence(0, 0.05, above=False) == 0


def test_a_percentile_on_its_margin_is_rarely_shown_to_be_within_it():
    rng, shown = random.Random(1), 0
    for _ in range(100):
        control, candidate = (
            sketch_of(factor * rng.expovariate(1) for _ in range(1000)) for factor in (1, 1.5)
        )
        shown += PercentileGap(control, candidate, 0.99).evidence(log(1.5), 0.4, above=False) >= 20
    assert shown <= 5
