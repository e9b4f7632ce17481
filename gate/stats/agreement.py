"""Agreement between raters, and the quality of a classifier. What is undefined is None."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt
from typing import Literal, NamedTuple

Scale = Literal["nominal", "ordinal", "interval"]
Weights = Literal["linear", "quadratic"]
Interval = tuple[float, float]
Matrix = Sequence[Sequence[float]]
"""Counts, with one rater's categories in order down the side and the other's along the top."""
Unit = tuple[float, ...]
"""The ratings that one item got. A missing rating is left out."""

Z_95 = 1.959964
PSEUDO_ROWS = 2
EXACT = 1e-12


class Kappa(NamedTuple):
    value: float
    error: float


class Detection(NamedTuple):
    precision: float | None
    recall: float | None
    f1: float | None


def kappa(matrix: Matrix, weights: Weights | None = None) -> Kappa | None:
    """Cohen (1960, 1968), with the standard error of Fleiss, Cohen and Everitt (1969)."""
    total, size = sum(map(sum, matrix)), len(matrix)
    if not total or size < 2:
        return None
    places = range(size)
    cells = [(i, j) for i in places for j in places]
    power = 2 if weights == "quadratic" else 1
    credit = {
        (i, j): 1 - (abs(i - j) / (size - 1)) ** power if weights else float(i == j)
        for i, j in cells
    }
    side = [sum(row) / total for row in matrix]
    top = [sum(column) / total for column in zip(*matrix, strict=True)]
    observed = sum(credit[i, j] * matrix[i][j] for i, j in cells) / total
    chance = sum(credit[i, j] * side[i] * top[j] for i, j in cells)
    if 1 - chance < EXACT:
        return None
    value = (observed - chance) / (1 - chance)
    by_side = [sum(credit[i, j] * top[j] for j in places) for i in places]
    by_top = [sum(credit[i, j] * side[i] for i in places) for j in places]
    spread = sum(
        matrix[i][j] / total * (credit[i, j] - (by_side[i] + by_top[j]) * (1 - value)) ** 2
        for i, j in cells
    )
    variance = (spread - (value - chance * (1 - value)) ** 2) / (total * (1 - chance) ** 2)
    return Kappa(value, sqrt(max(variance, 0)))


def kappa_interval(matrix: Matrix, weights: Weights | None = None) -> Interval | None:
    """95%. Two imagined rows are spread over the cells, or ten of ten would claim certainty."""
    plain = kappa(matrix, weights)
    eased = kappa([[n + PSEUDO_ROWS / len(matrix) ** 2 for n in row] for row in matrix], weights)
    if plain is None or eased is None:
        return None
    low, high = eased.value - Z_95 * eased.error, eased.value + Z_95 * eased.error
    return max(-1, min(low, plain.value)), min(1, max(high, plain.value))


def _midranks(counts: Mapping[float, float]) -> dict[float, float]:
    ranks, below = {}, 0.0
    for value in sorted(counts):
        ranks[value] = below + counts[value] / 2
        below += counts[value]
    return ranks


def _distance(counts: Mapping[float, float], places: Mapping[float, float] | None) -> float:
    """The summed squared distance of all ordered pairs of values; nominal without `places`."""
    total = sum(counts.values())
    if places is None:
        return total**2 - sum(count**2 for count in counts.values())
    mean = sum(places[value] * count for value, count in counts.items()) / total
    return 2 * total * sum(count * (places[value] - mean) ** 2 for value, count in counts.items())


def _alpha(units: Sequence[tuple[Mapping[float, float], float]], scale: Scale) -> float | None:
    """Takes each distinct unit's count of values, and how often that unit occurs."""
    overall: dict[float, float] = defaultdict(float)
    for counts, times in units:
        for value, count in counts.items():
            overall[value] += count * times
    if len(overall) < 2:
        return None
    # The ordinal metric is the interval metric on mid-ranks.
    places = {"nominal": None, "ordinal": _midranks(overall), "interval": {v: v for v in overall}}
    within = sum(
        times * _distance(counts, places[scale]) / (sum(counts.values()) - 1)
        for counts, times in units
    )
    return 1 - (sum(overall.values()) - 1) * within / _distance(overall, places[scale])


def _pairable(units: Sequence[Unit]) -> list[tuple[Mapping[float, float], float]]:
    distinct = Counter(tuple(sorted(unit)) for unit in units if len(unit) > 1)
    return [(dict(Counter(unit)), times) for unit, times in sorted(distinct.items())]


def alpha(units: Sequence[Unit], scale: Scale) -> float | None:
    """Krippendorff (2011). An item with one rating drops out."""
    return _alpha(_pairable(units), scale)


def alpha_interval(units: Sequence[Unit], scale: Scale) -> Interval | None:
    """95%, by Rubin's (1981) bootstrap over items, seeded. None where no item could move it."""
    distinct = _pairable(units)
    if len(distinct) < 2 or all(len(counts) == 1 for counts, _ in distinct):
        return None
    draw, items = random.Random(0).gammavariate, sum(times for _, times in distinct)
    values = []
    for _ in range(1000 if len(distinct) < 500 else 200):
        shares = [draw(times, 1) for _, times in distinct]
        norm = items / sum(shares)
        drawn = [(unit[0], share * norm) for unit, share in zip(distinct, shares, strict=True)]
        values.append(_alpha(drawn, scale) or 0.0)
    values.sort()
    tail = len(values) // 40
    return values[tail], values[-1 - tail]


def detection(hits: int, false_alarms: int, misses: int) -> Detection:
    def ratio(part: int, rest: int) -> float | None:
        return part / (part + rest) if part + rest else None

    f1 = ratio(2 * hits, false_alarms + misses)
    return Detection(ratio(hits, false_alarms), ratio(hits, misses), f1)


def auc(positives: Sequence[float], negatives: Sequence[float]) -> float | None:
    """The chance that a positive outscores a negative, a tie counting half (Mann–Whitney)."""
    if not positives or not negatives:
        return None
    ranks = _midranks(Counter([*positives, *negatives]))
    above = sum(ranks[score] for score in positives) - len(positives) ** 2 / 2
    return above / (len(positives) * len(negatives))
