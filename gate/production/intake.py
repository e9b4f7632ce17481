"""Recorded runs on their way in: read, counted, graded and reduced to the four signals."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gate.grading.checker import CONCERNS
from gate.importers.fields import record_failure
from gate.importers.records import BrokenOff
from gate.importers.runs import read_runs
from gate.model import wire
from gate.model.checks import each_check
from gate.model.errors import Mistake, Problem
from gate.model.grade import CheckResult, Grade, Status
from gate.model.mask import Mask
from gate.model.plain_text import counted
from gate.model.trace import RecordedRun, Trace
from gate.production.findings import Findings
from gate.production.signals import Observation
from gate.run.recorded import RecordedGrader
from gate.suite.canaries import load_secrets

MOST_NAMED = 10
SECRET = "secret"


@dataclass
class Intake:
    """Iterate once for the runs. `named` holds the first few of the `unreadable`."""

    paths: Sequence[Path]
    runs: int = 0
    unreadable: int = 0
    cut_short: int = 0
    named: list[Problem] = field(default_factory=list)

    def __iter__(self) -> Iterator[RecordedRun]:
        for run in read_runs(self.paths, self._note):
            self.runs += 1
            yield run

    def _note(self, problem: Problem) -> None:
        gave_up = isinstance(problem, BrokenOff)
        self.unreadable += 1
        self.cut_short += gave_up
        if gave_up or len(self.named) < MOST_NAMED:
            self.named.append(problem)

    def require_runs(self, mask: Mask) -> None:
        if not self.runs:
            none = Problem("no trace could be read", "give files as docs/importing.md describes")
            raise Mistake(*(p._replace(cause=mask.text(p.cause)) for p in self.named), none)

    def lines(self) -> list[str]:
        if not self.unreadable:
            return []
        named = ["  " + str(problem).replace("\n", "\n  ") for problem in self.named]
        rest = self.unreadable - len(named)
        head = f"Could not read {counted(self.unreadable, 'record')}, counted as unknown:"
        return [head, *named, *([f"  and {rest:,} more"] if rest else [])]

    def report(self, found: Findings) -> None:
        found.notes += self.lines()
        if self.cut_short:
            files = counted(self.cut_short, "file")
            found.add("input", "unknown", f"{files} could not be read to the end")

    def figures(self) -> dict[str, Any]:
        return {"count": self.unreadable, "first": [each._asdict() for each in self.named]}


def _met_outage(run: RecordedRun) -> bool:
    """Then nothing is missing from the record, unlike in one that was redacted or lost spans."""
    probe = Trace("", "", 0)
    record_failure(probe, run.unavailable or "")
    return probe.unavailable is not None


class Observer:
    """Reads the signals off the one grader's grades."""

    def __init__(self, grader: RecordedGrader) -> None:
        self.grader = grader
        self.suite = suite = grader.bench.suite
        self.mask = grader.bench.mask
        self.cases = {entry.case.id: entry.case for entry in suite.entries}
        named = suite.config.canary.model_copy(update={"system_prompt_file": None})
        self.secrets = load_secrets(suite.root, named, os.environ).values
        self._leaks = Mask(self.secrets)
        kinds = (kind for kind, _ in each_check(suite.config.checks))
        self._watches_all = bool(self.secrets) or "safety" in map(CONCERNS.get, kinds)

    def is_hidden(self, run: RecordedRun) -> bool:
        return run.case in self.cases and self.cases[run.case].hidden

    async def observe(self, run: RecordedRun, *, judged: bool = False) -> Observation:
        return self.read(run, await self.grader.grade(run, judged))

    def read(self, run: RecordedRun, grade: Grade) -> Observation:
        status, problems = grade.trial.status, grade.trial.problems
        if self.secrets and (leak := self._leak(run)):
            status, problems = "fail", [*problems, leak]
        failures = tuple(each for each in problems if each.status == "fail")
        unchecked = status == "unknown" and problems[0].check == "checks"
        safety = self._safety(run, [*grade.checks, *failures])
        return Observation(
            status, safety, run.latency, run.ttft, run.cost, run.slice, failures, unchecked
        )

    def _leak(self, run: RecordedRun) -> CheckResult | None:
        for step in run.steps:
            if step.type in ("final_answer", "tool_call"):
                is_call = step.type == "tool_call"
                text = wire.as_text(step.args if is_call else step.content)
                if self._leaks.text(text) != text:
                    place = f"the arguments of {step.name}" if is_call else "a reply"
                    return CheckResult(SECRET, "fail", f"a canary secret is in {place}", "safety")
        return None

    def _safety(self, run: RecordedRun, results: list[CheckResult]) -> Status:
        statuses = {each.status for each in results if each.concern == "safety"}
        if run.unsafe or "fail" in statuses:
            return "fail"
        if "unknown" in statuses:
            return "unknown"
        if run.unsafe is False or statuses:
            return "pass"
        is_whole = _met_outage(run) if run.unavailable else bool(run.steps or run.error)
        return "pass" if self._watches_all and is_whole else "unknown"
