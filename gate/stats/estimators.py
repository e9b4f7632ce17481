"""Rates, intervals and percentiles."""

from collections.abc import Sequence
from math import ceil, comb, fsum, sqrt

Z95 = 1.959964


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def variance_of_mean(values: Sequence[float]) -> float:
    if len(values) < 2:
        return 0
    centre = mean(values)
    return fsum((value - centre) ** 2 for value in values) / (len(values) - 1) / len(values)


def pass_at_k(passed: int, trials: int, k: int) -> float:
    """The chance that at least one of k trials passes (Chen et al. 2021). Needs k ≤ trials."""
    return 1 - comb(trials - passed, k) / comb(trials, k)


def pass_hat_k(passed: int, trials: int, k: int) -> float:
    """The chance that all of k trials pass (Yao et al. 2024). Needs k ≤ trials."""
    return comb(passed, k) / comb(trials, k)


def percentile(ordered: Sequence[float], share: float) -> float:
    """By nearest rank, so that it is a value which was really seen."""
    return ordered[max(0, ceil(share * len(ordered) - 1e-9) - 1)]


def wilson(rate: float, size: float) -> tuple[float, float]:
    pull = Z95**2 / size
    centre = (rate + pull / 2) / (1 + pull)
    half = Z95 * sqrt(rate * (1 - rate) / size + pull / size / 4) / (1 + pull)
    return max(0, centre - half), min(1, centre + half)


def clustered_interval(case_rates: Sequence[float], trials: int) -> tuple[float, float]:
    """Wilson's 95% interval, at the sample size that the trials of these cases are worth."""
    rate, variance = mean(case_rates), variance_of_mean(case_rates)
    worth = rate * (1 - rate) / variance if variance else 0
    return wilson(rate, min(max(worth, len(case_rates)), trials))


def paired_interval(changes: Sequence[float]) -> tuple[float, float]:
    """95%, with half a case added each way (Agresti and Min 2005) so that it is never empty."""
    size = len(changes) + 2
    centre = fsum(changes) / size
    spread = (fsum(change**2 for change in changes) + 1) / size - centre**2
    half = Z95 * sqrt(spread / size)
    return max(-1, centre - half), min(1, centre + half)
