"""Text for a terminal: disarmed first and coloured after, so that only our escapes survive."""

import click

from gate.model.grade import CheckResult
from gate.model.plain_text import for_log
from gate.report.wording import one_line

MARKS = {"pass": "✓", "fail": "✗", "flaky": "~", "unknown": "?"}
COLOURS = {"pass": "green", "fail": "red", "flaky": "yellow", "unknown": "yellow"}

FIELD_LENGTH = 400


def field(text: str, length: int = FIELD_LENGTH) -> str:
    return for_log(one_line(text, length))


def hanging(label: str, text: str, indent: int) -> str:
    """All of `text` after a label that ends at column `indent`, and its later lines under it."""
    return label + for_log(text).replace("\n", "\n" + " " * indent)


def marked(tone: str, text: str, bold: bool | None = None) -> str:
    return click.style(f"{MARKS[tone]} {text}", fg=COLOURS[tone], bold=bold)


def heading(text: str) -> str:
    return click.style(text, bold=True)


def faint(text: str) -> str:
    return click.style(text, dim=True)


def check_lines(check: CheckResult, indent: str, length: int = FIELD_LENGTH) -> list[str]:
    lines = [f"{indent}{marked(check.status, field(check.check))}: {field(check.reason, length)}"]
    if check.status != "pass":
        for label, side in (("expected", check.expected), ("actual  ", check.actual)):
            if side is not None:
                lines.append(f"{indent}    {faint(label)}  {field(side, length) or '(blank)'}")
    return lines
