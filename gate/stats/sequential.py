"""The tests behind `regression`: a broad drop, and one broken case."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import comb, erf, sqrt
from typing import NamedTuple

BLOCK_Z = 2.6
CLEAR_Z = 0.5
LONGEST_STREAK = 64


class Stratum(NamedTuple):
    base_passed: int
    base_trials: int
    passed: int
    trials: int


def drop_z(strata: Iterable[Stratum]) -> float:
    """Mantel and Haenszel's z with the continuity correction. Above 0, the candidate is worse."""
    shortfall = variance = 0.0
    for (base_passed, base_trials, passed, trials), count in sorted(Counter(strata).items()):
        total, passes = base_trials + trials, base_passed + passed
        if base_trials and trials:
            shortfall += count * (trials * passes / total - passed)
            spread = passes * (total - passes) / (total**2 * (total - 1))
            variance += count * base_trials * trials * spread
    corrected = max(abs(shortfall) - 0.5, 0) * (1 if shortfall > 0 else -1)
    return corrected / sqrt(variance) if variance else 0


@cache
def streak_needed(passed: int, trials: int, alpha: float) -> int | None:
    """How many failures in a row, after such a baseline, no unchanged case shows beyond `alpha`.

    It takes the worst true pass rate, so it assumes nothing about how noisy the suite is.
    """
    rates = [step / 200 for step in range(1, 200)]
    baselines = [
        sum(comb(trials, c) * p**c * (1 - p) ** (trials - c) for c in range(passed, trials + 1))
        for p in rates
    ]
    for streak in range(1, LONGEST_STREAK + 1):
        if all(seen * (1 - p) ** streak <= alpha for p, seen in zip(rates, baselines, strict=True)):
            return streak
    return None


@cache
def streak_in_quiet_suite(
    trials: int, unsteady: tuple[tuple[int, int], ...], alpha: float
) -> int | None:
    """The same for a case that never failed, going by the noise that the baseline shows.

    `unsteady` holds passes and trials of the cases that did fail there. The flip must be unlikely
    on its own (Fisher's test, 5%), and unlikely to come from cases like those.
    """
    rates = [(passed + 0.5) / (total + 1) for passed, total in unsteady]
    for streak in range(2, LONGEST_STREAK + 1):
        expected = sum(p**trials * (1 - p) ** streak for p in rates)
        if comb(trials + streak, streak) >= 20 and expected <= alpha:
            return streak
    return None


def _chance_below(
    limit: float, groups: Counter[tuple[int, int]], kept: float, rounds: int
) -> float:
    """The chance that z stays under a limit, when each case keeps a share of its pass rate."""
    shortfall = noise = variance = 0.0
    for (base_passed, base_trials), count in groups.items():
        base, total = base_passed / base_trials, base_trials + rounds
        rate, weight = base * kept, base_trials / total
        pooled = (base_passed + rounds * rate) / total
        shortfall += count * weight * rounds * (base - rate)
        noise += count * weight**2 * rounds * rate * (1 - rate)
        spread = pooled * (1 - pooled) - rounds * rate * (1 - rate) / total**2
        variance += count * base_trials * rounds * spread / (total - 1)
    gap = limit * sqrt(max(variance, 0)) + 0.5 - shortfall
    return (1 + erf(gap / sqrt(2 * noise))) / 2 if noise > 0 else float(gap > 0)


def detectable_drop(baselines: Iterable[tuple[int, int]], first: int, last: int) -> float | None:
    """The smallest even drop in the pass rate that is caught about nine times in ten."""
    groups = Counter(baselines)
    rate = (
        sum(count * passed / trials for (passed, trials), count in groups.items()) / groups.total()
    )
    for step in range(1, 201):
        kept = 1 - step / 200
        cleared_early = _chance_below(CLEAR_Z, groups, kept, first) if first < last else 0
        if cleared_early + _chance_below(BLOCK_Z, groups, kept, last) <= 0.1:
            return rate * (1 - kept)
    return None
