"""The comment and summary of a step that reached no verdict."""

from gate.model.errors import Problem
from gate.report.markdown_text import code_span, prose
from gate.report.wording import USUAL_CONFIG

# At four bytes a character, with every word in a code span, these still fit one comment.
_PROBLEMS = 10
_LENGTH = 500


def _item(problem: Problem) -> str:
    place = ":".join(str(part) for part in (problem.file, problem.line) if part)
    where = f"{code_span(place, 200)}: " if place else ""
    return f"- {where}{prose(problem.cause, _LENGTH)}\n  - Fix: {prose(problem.fix, _LENGTH)}"


def untested(config: str, problems: list[Problem], advice: str | None) -> str:
    suite = "" if config == USUAL_CONFIG else f" ({code_span(config, 200)})"
    rest = len(problems) - _PROBLEMS
    blocks = [
        f"## ❌ Agent eval gate: nothing was tested{suite}",
        "\n".join(map(_item, problems[:_PROBLEMS])),
        f"{rest:,} more are in the log." if rest > 0 else None,
        advice,
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
