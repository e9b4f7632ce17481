"""What the runner takes from a step: annotations, the summary and outputs."""

import os
import secrets
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from gate.github.repository import path_in
from gate.model.decision import CaseResult, Decision
from gate.model.errors import Problem
from gate.model.plain_text import for_log
from gate.report.failures import Failures
from gate.report.wording import VERDICTS, one_line

# GitHub shows ten of a level for each step.
_ANNOTATIONS = 10
_LONGEST_MESSAGE = 4000
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotate(level: str, message: str, **properties: str | int | None) -> None:
    def escaped(text: object, table: dict[int, str]) -> str:
        return for_log(str(text))[:_LONGEST_MESSAGE].translate(table)

    listed = (f"{key}={escaped(value, _IN_PROPERTY)}" for key, value in properties.items() if value)
    print(f"::{level} {','.join(listed)}".rstrip() + f"::{escaped(message, _IN_MESSAGE)}")


def annotate_problems(problems: Iterable[Problem], top: Path) -> None:
    for problem in islice(problems, _ANNOTATIONS):
        file = problem.file and path_in(top, problem.file)
        annotate("error", f"{problem.cause}\nfix: {problem.fix}", file=file, line=problem.line)


def annotate_decision(decision: Decision, top: Path) -> None:
    level = "warning" if decision.verdict == "pass" else "error"
    if level == "error":
        annotate(level, decision.reason, title=f"Agent eval gate: {VERDICTS[decision.verdict]}")
    failures = Failures(decision)
    cases = [each for each in failures.gravest_first() if isinstance(each, CaseResult)]
    for case in cases[: _ANNOTATIONS - 1]:
        failure = failures.describe(case)
        lines = [f"{each.check}: {one_line(each.reason, 300)}" for each in failure.problems[:5]]
        annotate(
            level,
            "\n".join([", ".join(failure.remarks), *lines]),
            file=case.file and path_in(top, case.file),
            line=case.line,
            title=one_line(case.id, 200),
        )


def _append(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with open(file, "a", encoding="utf-8", errors="replace") as stream:
            stream.write(text)


def write_summary(text: str) -> None:
    _append("GITHUB_STEP_SUMMARY", text)


def set_outputs(outputs: dict[str, str]) -> None:
    for name, value in outputs.items():
        end = secrets.token_hex(16)
        is_plain = value.isprintable()
        _append(
            "GITHUB_OUTPUT", f"{name}={value}\n" if is_plain else f"{name}<<{end}\n{value}\n{end}\n"
        )
