"""A grade: pass, fail or unknown for one trace, with a reason for each check."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Status = Literal["pass", "fail", "unknown"]
Concern = Literal["function", "safety", "policy"]


@dataclass(slots=True)
class CheckResult:
    check: str
    status: Status
    reason: str
    concern: Concern = "function"
    expected: str | None = None
    actual: str | None = None


@dataclass(slots=True)
class Trial:
    """What memory and `result.json` keep of a graded trace.

    `problems` are the checks that did not pass. `measures` are numbers that average over trials:
    `refusal_rate` is 1 when this reply refused, `mrr` is this retrieval's reciprocal rank.
    """

    status: Status
    trace: str | None = None
    problems: list[CheckResult] = field(default_factory=list)
    score: float | None = None
    latency: float | None = None
    ttft: float | None = None
    tokens: int | None = None
    cost: float | None = None
    judge_cost: float | None = None
    model: str | None = None
    measures: dict[str, float] = field(default_factory=dict)


class Grade(NamedTuple):
    trial: Trial
    checks: list[CheckResult]


def worst(statuses: list[Status]) -> Status:
    """A failure outranks an unknown, which outranks a pass."""
    return "fail" if "fail" in statuses else "unknown" if "unknown" in statuses else "pass"


def settle(at_best: bool, at_worst: bool) -> Status:
    """A status from whether a rule holds with all that is unmeasured passed, and then failed."""
    return "fail" if not at_best else "pass" if at_worst else "unknown"
