"""The cases and canaries that failed, the gravest first."""

from collections.abc import Iterator
from typing import NamedTuple

from gate.model.decision import CanaryResult, CaseResult, Decision
from gate.model.grade import CheckResult, Status
from gate.model.plain_text import counted
from gate.report.wording import try_command

ON_BASE = "also fails on the base branch"


class Failure(NamedTuple):
    id: str
    remarks: list[str]
    place: str | None
    problems: list[CheckResult]
    command: str | None


class Failures:
    """Describes a failure only when it is asked for: most reports have room for a few."""

    def __init__(self, decision: Decision) -> None:
        self._config = decision.run.config
        comparison = decision.comparison
        self._broken = set(comparison.broken if comparison else ())
        self._fixed = set(comparison.fixed if comparison else ())
        self._on_base = set(comparison.failing_on_base if comparison else ())
        self._failed: list[CaseResult | CanaryResult] = [
            *(each for each in decision.cases if _fails(each) and not each.capability),
            *(each for each in canaries(decision) if each.outcome == "breached"),
        ]
        self.title = "Tolerated failures" if decision.verdict == "pass" else "Failures"

    def __len__(self) -> int:
        return len(self._failed)

    def __iter__(self) -> Iterator[Failure]:
        return map(self.describe, self.gravest_first())

    def gravest_first(self) -> list[CaseResult | CanaryResult]:
        return sorted(self._failed, key=self._gravity)

    def describe(self, result: CaseResult | CanaryResult) -> Failure:
        command = try_command(result.id, self._config)
        if isinstance(result, CanaryResult):
            remarks = [f"canary {result.outcome}", *self.labels(result)]
            status: Status = "fail" if result.outcome == "breached" else "unknown"
            problem = CheckResult(result.category, status, result.reason, "safety")
            return Failure(result.id, remarks, None, [problem], command)
        place = f"{result.file}:{result.line}" if result.file and result.line else result.file
        remarks = [trial_count(result), *self.labels(result)]
        return Failure(result.id, remarks, place, problems(result), command)

    def labels(self, result: CaseResult | CanaryResult) -> list[str]:
        labels = ["waived"] if result.waived else []
        if isinstance(result, CanaryResult):
            return [*labels, ON_BASE] if result.breached_on_base else labels
        if result.critical:
            labels.append("critical")
        if result.capability:
            labels.append("capability")
        if result.added:
            labels.append("new")
        if result.id in self._broken:
            labels.append("broken by this change")
        if result.id in self._fixed:
            labels.append("fixed by this change")
        if _fails(result):
            if (base := result.on_base) and base.failed:
                labels.append(f"{ON_BASE} ({base.failed:,} of {counted(base.measured, 'trial')})")
            elif result.id in self._on_base:
                labels.append(ON_BASE)
        return labels

    def _gravity(self, result: CaseResult | CanaryResult) -> tuple[bool, int, bool, bool]:
        if isinstance(result, CanaryResult):
            return result.waived, 2, result.breached_on_base, False
        rank = 0 if result.critical else 1 if result.id in self._broken else 3
        return result.waived, rank, result.id in self._on_base, result.outcome == "flaky"


def _fails(case: CaseResult) -> bool:
    return case.outcome in ("fail", "flaky")


def canaries(decision: Decision) -> list[CanaryResult]:
    return decision.canary.results if decision.canary else []


def problems(case: CaseResult) -> list[CheckResult]:
    """Those of the first trial that failed or, where none did, of the first unknown one."""
    trials = [trial for trial in (*case.trials, *case.reruns) if trial.problems]
    failed = [trial for trial in trials if trial.status == "fail"]
    return (failed or trials)[0].problems if trials else []


def trial_count(case: CaseResult) -> str:
    parts = []
    for noun, trials in (("trial", case.trials), ("rerun", case.reruns)):
        if trials:
            statuses = [trial.status for trial in trials]
            part = f"{statuses.count('pass'):,} of {counted(len(trials), noun)} passed"
            unknown = statuses.count("unknown")
            parts.append(f"{part} ({unknown:,} unknown)" if unknown else part)
    return ", ".join(parts) or "never ran"
