"""What a decision is made from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from gate.model.config import Policy
from gate.model.decision import CanaryResult, CaseResult, Condition, Decision, Tally
from gate.model.grade import Status, Trial, worst

# Rates are sums of fractions, so 9 of 10 must not fall a rounding error short of 0.9.
TOLERANCE = 1e-9

Part = tuple[Status, str]
"""A piece of a condition, and its reason."""


@dataclass
class Results:
    """Every trial that is owed stands in its case's list, as unknown until it is measured.

    `hidden` holds the hold-out and sealed cases, by split. `canaries` is None when they are off.
    """

    cases: list[CaseResult]
    hidden: dict[str, list[CaseResult]] = field(default_factory=dict)
    hidden_digests: dict[str, str] = field(default_factory=dict)
    canaries: list[CanaryResult] | None = None
    canary_trials: list[Trial] = field(default_factory=list)

    @property
    def everything(self) -> list[CaseResult]:
        return [*self.cases, *(case for cases in self.hidden.values() for case in cases)]


@dataclass(frozen=True)
class Rules:
    """`sequential` allows further whole rounds, and `reruns` further trials of suspects.

    With `baseline_due`, whatever the baseline should tell and does not is unknown.
    """

    policy: Policy
    baseline: Decision | None = None
    baseline_due: bool = False
    pinned: Decision | None = None
    sequential: bool = False
    reruns: bool = False


class Look(NamedTuple):
    """How many whole rounds there have been, and how many there may be."""

    rounds: int
    last: int

    @property
    def is_final(self) -> bool:
        return self.rounds >= self.last


def tally_of(trials: list[Trial]) -> Tally:
    statuses = [trial.status for trial in trials]
    return Tally(statuses.count("pass"), statuses.count("fail"), statuses.count("unknown"))


def first_round(case: CaseResult) -> list[Trial]:
    return case.trials[: case.first_round]


def gated(cases: list[CaseResult]) -> list[CaseResult]:
    return [case for case in cases if not (case.capability or case.waived)]


def growing(results: Results) -> list[CaseResult]:
    """Critical cases keep their first round: each further trial would be a chance to cry wolf."""
    return [case for case in gated(results.everything) if not case.critical]


def look_at(results: Results, rules: Rules) -> Look:
    cases = growing(results) or results.everything
    rounds = min((len(case.trials) for case in cases), default=0)
    if not (rules.sequential and growing(results)):
        return Look(rounds, rounds)
    return Look(rounds, max(4, ceil(400 / len(gated(results.everything)))))


def label_of(split: str) -> str:
    return split and f"{split}: ".replace("holdout", "hold-out")


def groups(results: Results, *, hidden: bool = True) -> Iterator[tuple[str, list[CaseResult]]]:
    """Each set of cases on which the policy must hold, so that none can lift another."""
    splits = {"": results.cases, **(results.hidden if hidden else {})}
    for split, members in splits.items():
        label = label_of(split)
        if cases := gated(members):
            yield label, cases
        if 0 < len(old := [case for case in cases if not case.added]) < len(cases):
            yield f"{label}without the added cases, ", old


def combined(name: str, parts: list[Part]) -> Condition:
    """One condition from several parts, with the reasons of the worst."""
    status = worst([status for status, _ in parts])
    reasons = [reason for each, reason in parts if each == status]
    return Condition(name, status, "; ".join(dict.fromkeys(reasons)))


def percent(share: float) -> str:
    """Never rounds up to 100%."""
    return f"{min(share * 100, 99.9) if share < 1 else share * 100:.1f}".removesuffix(".0") + "%"
