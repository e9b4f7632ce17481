"""What an audit found, as `audit.json` holds it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from gate.model.decision import Verdict
from gate.model.errors import Exit
from gate.suite.suite import Entry

Severity = Literal["error", "warning"]


@dataclass(kw_only=True)
class Cases:
    """Dev cases by id, with what was seen in each. Hold-out and sealed cases are only counted."""

    cases: list[str] = field(default_factory=list)
    hidden: int = 0
    details: dict[str, str] = field(default_factory=dict)

    def about(self, entries: Iterable[Entry]) -> Self:
        return self.detailing((entry, "") for entry in entries)

    def detailing(self, seen: Iterable[tuple[Entry, str]]) -> Self:
        for entry, detail in seen:
            if entry.case.hidden:
                self.hidden += 1
                continue
            self.cases.append(entry.case.id)
            if detail:
                self.details[entry.case.id] = detail
        return self

    @property
    def count(self) -> int:
        return len(self.cases) + self.hidden


@dataclass
class Finding(Cases):
    kind: str
    severity: Severity
    reason: str
    fix: str


@dataclass
class Standing:
    """How a stub or a profile fares at this suite's gate. Its spending is simulated."""

    verdict: Verdict
    reason: str
    cases: int
    passed: int
    undecided: int
    pass_rate: float | None
    latency: float | None
    tokens: int | None
    cost: float | None


@dataclass
class References:
    """Counts of cases, apart from `breakages`: the broken references that did harm."""

    passed: int = 0
    failed: int = 0
    missing: Cases = field(default_factory=Cases)
    missing_for_variant: Cases = field(default_factory=Cases)
    unplayable: Cases = field(default_factory=Cases)
    breakages: int = 0
    let_through: int = 0


@dataclass
class Report:
    """`undecided` cases wait for the judge. `searched` counts the files searched for leaks."""

    version: Literal[1] = 1
    verdict: Literal["pass", "fail", "inconclusive"] = "pass"
    floors: dict[str, float | None] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    stubs: dict[str, Standing] = field(default_factory=dict)
    profiles: dict[str, Standing] = field(default_factory=dict)
    references: References = field(default_factory=References)
    undecided: Cases = field(default_factory=Cases)
    kinds: dict[str, int] = field(default_factory=dict)
    searched: int = 0
    past_results: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def exit(self) -> Exit:
        return Exit.BLOCKED if self.verdict == "fail" else Exit.of(self.verdict)
