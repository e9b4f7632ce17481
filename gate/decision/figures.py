"""One figure from many trials, with bounds where some were not measured."""

from collections.abc import Callable
from math import lcm
from typing import NamedTuple

from gate.decision.results import first_round
from gate.model.decision import CaseResult
from gate.model.grade import Trial
from gate.stats.estimators import mean, percentile

PERCENTILES = {"p50": 0.5, "p95": 0.95, "p99": 0.99}
_LONGEST_EVEN_ROUND = 12
# Agents report these when they happen, so beside one report, silence means that none did.
_REPORTED_IF_ANY = {
    *("escalation_rate", "fallback_rate", "retry_anomaly_rate", "validation_errors", "retry_tokens")
}


class Bounds(NamedTuple):
    low: float
    high: float


def _even_rounds(cases: list[CaseResult]) -> list[list[Trial]]:
    """Repeated to one length, so that a critical case's three trials weigh as another's one.

    Recorded runs can come in any numbers; there, each trial counts once.
    """
    rounds = list(filter(None, map(first_round, cases)))
    common = lcm(*set(map(len, rounds)))
    if common > _LONGEST_EVEN_ROUND:
        return rounds
    return [trials * (common // len(trials)) for trials in rounds]


def reported(cases: list[CaseResult]) -> list[Trial]:
    """The trials that were owed whatever happened. Only these give an unbiased figure."""
    return [trial for trials in _even_rounds(cases) for trial in trials]


def was_cut_short(trial: Trial) -> bool:
    return trial.status == "unknown" or any(each.check == "agent" for each in trial.problems)


def values_of(trials: list[Trial], field: str) -> list[float]:
    """Empty unless every trial that ran to its end has the value: a part would mislead."""
    values = [getattr(trial, field) for trial in trials if trial.status != "unknown"]
    if None in values and any(getattr(t, field) is None and not was_cut_short(t) for t in trials):
        return []
    return [value for value in values if value is not None]


def bounds_of(trials: list[Trial], field: str, share: float | None) -> Bounds | None:
    """The mean, or a percentile. A missing value lies between nothing and the largest seen."""
    if not (values := sorted(values_of(trials, field))):
        return None
    missing = len(trials) - len(values)
    summary: Callable[[list[float]], float] = (
        mean if share is None else lambda ordered: percentile(ordered, share)
    )
    return Bounds(summary([0.0] * missing + values), summary(values + values[-1:] * missing))


def measure_values(trials: list[Trial], name: str) -> list[float]:
    values = [trial.measures[name] for trial in trials if name in trial.measures]
    if values and name in _REPORTED_IF_ANY:
        told = [trial for trial in trials if name in trial.measures or trial.status != "unknown"]
        return [trial.measures.get(name, 0) for trial in told]
    return values


def measure_bounds(cases: list[CaseResult], name: str) -> Bounds | None:
    if not (values := measure_values(reported(cases), name)):
        return None
    missing = 0
    for trials in _even_rounds(cases):
        unknown = [t for t in trials if t.status == "unknown" and name not in t.measures]
        applies = name in _REPORTED_IF_ANY or any(name in trial.measures for trial in trials)
        missing += len(unknown) if applies or len(unknown) == len(trials) else 0
    total, size = sum(values), len(values) + missing
    return Bounds(total / size, (total + missing) / size)
