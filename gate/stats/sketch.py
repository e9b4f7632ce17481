"""Percentiles and means of any number of amounts, in memory that does not grow."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil, floor, log

ERROR = 0.01
"""The values in one bucket differ by less than this share."""

SMALLEST = 1e-9
_PER_LOG = 1 / log(1 + ERROR)


@dataclass(slots=True)
class Bucket:
    count: int
    low: float
    high: float


@dataclass(slots=True)
class Sketch:
    """Buckets of equal relative width, as in DDSketch (Masson et al. 2019).

    Each keeps its extremes, so a percentile lies between two values that were really seen.
    """

    count: int = 0
    total: float = 0
    squares: float = 0
    buckets: dict[int, Bucket] = field(default_factory=dict)

    def add(self, value: float, times: int = 1) -> None:
        self.count += times
        self.total += value * times
        self.squares += value * value * times
        key = floor(log(max(value, SMALLEST)) * _PER_LOG)
        if (bucket := self.buckets.get(key)) is None:
            self.buckets[key] = Bucket(times, value, value)
            return
        bucket.count += times
        if value < bucket.low:
            bucket.low = value
        elif value > bucket.high:
            bucket.high = value

    def padded(self, value: float, times: int) -> "Sketch":
        """With `value` standing in for some that are missing."""
        if not times:
            return self
        buckets = {key: Bucket(b.count, b.low, b.high) for key, b in self.buckets.items()}
        copy = Sketch(self.count, self.total, self.squares, buckets)
        copy.add(value, times)
        return copy

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def variance(self) -> float:
        return max(0, self.squares / self.count - self.mean * self.mean)

    @property
    def largest(self) -> float:
        return self.buckets[max(self.buckets)].high

    def ascending(self) -> Iterator[Bucket]:
        return (self.buckets[key] for key in sorted(self.buckets))

    def percentile(self, share: float) -> tuple[float, float]:
        """Bounds on the value at the nearest rank."""
        left = max(1, ceil(share * self.count - 1e-9))
        for bucket in self.ascending():
            if left <= bucket.count:
                low = bucket.high if left == bucket.count else bucket.low
                return low, bucket.low if left == 1 else bucket.high
            left -= bucket.count
        raise ValueError("no percentile of nothing")
