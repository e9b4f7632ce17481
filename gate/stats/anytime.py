"""Comparisons of two arms that stay valid however often they are looked at.

Each `Gap` gives a z statistic against any supposed gap. A half-normal mixture of likelihood ratios
(Robbins 1970; Howard et al. 2021) turns that into an e-value: under the supposition, the chance
that it ever reaches 1/α is at most α. The z statistics are normal only in the limit (Waudby-Smith
et al. 2024), so benchmarks/simulate_release.py measures the error rates.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from itertools import accumulate
from math import acos, copysign, cos, erfc, exp, log, pi, sqrt

from gate.stats.sketch import SMALLEST, Sketch

_OVERWHELMING = 700


def _deviance(hits: int, size: int, rate: float) -> float:
    """Twice the log likelihood ratio of the observed rate against `rate`."""
    sides = (hits, rate), (size - hits, 1 - rate)
    return max(0, 2 * sum(n * log(n / size / max(p, 1e-300)) for n, p in sides if n))


class Gap(ABC):
    """How far the candidate lies above the control."""

    estimate: float

    @abstractmethod
    def z(self, supposed: float) -> float:
        """How many standard errors lie between the estimate and a supposed gap."""

    def evidence(self, supposed: float, scale: float, *, above: bool) -> float:
        """The e-value for a gap above, or below, the supposed one, by about `scale`."""
        distance = self.estimate - supposed if above else supposed - self.estimate
        if distance <= 0:
            return 0
        z = self.z(supposed)
        prior = (scale * z / distance) ** 2
        shrunk = z * sqrt(prior / (1 + prior))
        return exp(min(shrunk**2 / 2, _OVERWHELMING)) * erfc(-shrunk / sqrt(2)) / sqrt(1 + prior)


class RateGap(Gap):
    """A difference of two rates, each given as hits and size.

    The likelihood ratio holds up where hits are few, and a variance taken from them would not.
    """

    def __init__(self, control: tuple[int, int], candidate: tuple[int, int]) -> None:
        self._control, self._candidate = control, candidate
        self.estimate = candidate[0] / candidate[1] - control[0] / control[1]

    def z(self, supposed: float) -> float:
        rate = self._likeliest(supposed)
        return sqrt(_deviance(*self._candidate, rate) + _deviance(*self._control, rate - supposed))

    def _likeliest(self, gap: float) -> float:
        """The candidate's likeliest rate, given the gap (Farrington and Manning 1990)."""
        (hits, size), (other_hits, other_size) = self._candidate, self._control
        rate, other, ratio = hits / size, other_hits / other_size, other_size / size
        a = 1 + ratio
        b = -(a + rate + ratio * other + gap * (ratio + 2))
        c = gap**2 + gap * (2 * rate + ratio + 1) + rate + ratio * other
        d = -rate * gap * (1 + gap)
        v = (b / (3 * a)) ** 3 - b * c / (6 * a**2) + d / (2 * a)
        u = copysign(sqrt(max(0, (b / (3 * a)) ** 2 - c / (3 * a))), v)
        angle = (pi + acos(max(-1, min(1, v / u**3)))) / 3 if u else 0
        return max(0, gap, min(1, 1 + gap, 2 * u * cos(angle) - b / (3 * a)))


class MeanGap(Gap):
    """The logarithm of a ratio of two means, tested as Fieller (1954) does."""

    def __init__(self, control: Sketch, candidate: Sketch) -> None:
        self._arms = [self._moments(control), self._moments(candidate)]
        self.estimate = log(self._arms[1][0] / self._arms[0][0])

    @staticmethod
    def _moments(values: Sketch) -> tuple[float, float]:
        # One more value, as far off as the mean is large, so that no spread is ever zero.
        mean = max(values.mean, SMALLEST)
        return mean, (values.variance + mean * mean / values.count) / values.count

    def z(self, supposed: float) -> float:
        (control, control_variance), (candidate, variance) = self._arms
        ratio = exp(supposed)
        return abs(candidate - ratio * control) / sqrt(variance + ratio**2 * control_variance)


class _Steps:
    """An arm's values in order, all taken at the lower or at the upper end of their buckets."""

    def __init__(self, values: Sketch, factor: float, *, upper: bool) -> None:
        buckets = list(values.ascending())
        self.size = values.count
        self.places = [max(b.high if upper else b.low, SMALLEST) * factor for b in buckets]
        self.below = [0, *accumulate(bucket.count for bucket in buckets)]

    def at(self, share: float) -> float:
        return self.places[bisect_left(self.below, share * self.size - 1e-9, 1) - 1]


class PercentileGap(Gap):
    """The logarithm of a ratio of two percentiles, whatever the shape of the distributions.

    If the supposed ratio held, one place would be the percentile of both arms. The z statistic is
    that of the place which the counts on either side of it contradict least.
    """

    def __init__(self, control: Sketch, candidate: Sketch, share: float) -> None:
        self._control, self._candidate, self._share = control, candidate, share
        before, after = (max(arm.percentile(share)[1], SMALLEST) for arm in (control, candidate))
        self.estimate = log(after / before)

    def z(self, supposed: float) -> float:
        arms = [(self._control, exp(supposed)), (self._candidate, 1.0)]
        lower, higher = arms if self.estimate > supposed else arms[::-1]
        # Within their buckets, the arms are moved towards each other.
        low, high, share = _Steps(*lower, upper=True), _Steps(*higher, upper=False), self._share
        start, end = low.at(share), high.at(share)
        deviances = (
            _deviance(low.below[bisect_left(low.places, place)], low.size, share) * (place > start)
            + _deviance(high.below[bisect_right(high.places, place)], high.size, share)
            * (place < end)
            for place in (*low.places, *high.places)
            if start <= place <= end
        )
        return sqrt(min(deviances, default=0))
