"""The four signals of any number of runs: pass rate, latency, cost and safety hits."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gate.model.decision import Tally
from gate.model.grade import CheckResult, Status
from gate.stats.sketch import Sketch

AMOUNTS = ("latency", "ttft", "cost")
NO_SLICE, OTHER_SLICES = "(no slice)", "(other slices)"
HOW_TO_MEASURE = {
    "pass_rate": "record `passed`, or add suite-wide `checks:`",
    "safety": "record `unsafe` on every run, or add a safety check or `canary.secrets`",
    **{name: f"record `{name}`" for name in AMOUNTS},
}


class Observation(NamedTuple):
    """One graded run. `safety` fails on a hit, and is unknown where nothing looked for one."""

    status: Status
    safety: Status = "unknown"
    latency: float | None = None
    ttft: float | None = None
    cost: float | None = None
    slice: str | None = None
    failures: tuple[CheckResult, ...] = ()
    unchecked: bool = False


def count(tally: Tally, status: Status, times: int = 1) -> None:
    if status == "pass":
        tally.passed += times
    elif status == "fail":
        tally.failed += times
    else:
        tally.unknown += times


def size(tally: Tally) -> int:
    return tally.measured + tally.unknown


def rate_text(tally: Tally) -> str:
    """The share that passed, with the unknown at worst and at best."""
    worst, best = tally.passed / size(tally), (tally.passed + tally.unknown) / size(tally)
    return f"{worst:.1%}" if f"{worst:.1%}" == f"{best:.1%}" else f"{worst:.1%} to {best:.1%}"


def amount_text(name: str, value: float) -> str:
    return f"${value:.4g}" if name == "cost" else f"{value:.4g} s"


@dataclass
class Signals:
    """An `unreadable` record is unknown on every signal. An `unchecked` run had no check."""

    most_slices: int | None = None
    outcomes: Tally = field(default_factory=Tally)
    safety: Tally = field(default_factory=Tally)
    amounts: dict[str, Sketch] = field(default_factory=lambda: {n: Sketch() for n in AMOUNTS})
    slices: dict[str, Tally] = field(default_factory=dict)
    unchecked_in: Counter[str] = field(default_factory=Counter)
    failed_checks: Counter[str] = field(default_factory=Counter)
    unreadable: int = 0

    @property
    def total(self) -> int:
        return size(self.outcomes)

    @property
    def runs(self) -> int:
        return self.total - self.unreadable

    @property
    def unchecked(self) -> int:
        return self.unchecked_in.total()

    def add(self, seen: Observation) -> None:
        count(self.outcomes, seen.status)
        count(self.safety, seen.safety)
        group = self._slice(seen.slice or NO_SLICE)
        count(self.slices[group], seen.status)
        self.unchecked_in[group] += seen.unchecked
        for name, value in zip(AMOUNTS, (seen.latency, seen.ttft, seen.cost), strict=True):
            if value is not None:
                self.amounts[name].add(value)
        if seen.failures:
            self.failed_checks.update({failure.check for failure in seen.failures})

    def add_unreadable(self, records: int) -> None:
        self.unreadable += records
        self.outcomes.unknown += records
        self.safety.unknown += records

    def _slice(self, name: str) -> str:
        if name not in self.slices:
            if self.most_slices is not None and len(self.slices) >= self.most_slices:
                name = OTHER_SLICES
            self.slices.setdefault(name, Tally())
        return name

    def figures(self) -> dict[str, Any]:
        """For the JSON result. A percentile is the upper of its two bounds."""

        def spread(values: Sketch) -> dict[str, float] | None:
            if not values.count:
                return None
            percentiles = {f"p{n}": values.percentile(n / 100)[1] for n in (50, 95, 99)}
            return {"count": values.count, "mean": values.mean, **percentiles}

        return {
            "runs": self.runs,
            "outcomes": self.outcomes,
            "safety_hits": self.safety.failed if self.safety.measured else None,
            "safety_unknown": self.safety.unknown,
            **{name: spread(values) for name, values in self.amounts.items()},
            "slices": self.slices,
            "failed_checks": dict(self.failed_checks.most_common()),
        }
