"""A decision, for a terminal or a CI log."""

from itertools import islice

import click

from gate.model.decision import Decision
from gate.report.breakdowns import case_list
from gate.report.failures import Failure, Failures
from gate.report.figures import figures
from gate.report.notices import notices
from gate.report.outline import VERDICT_TONES, Cell, Section, left_out
from gate.report.paint import COLOURS, check_lines, faint, field, heading, marked
from gate.report.wording import VERDICTS

_FAILURES = 10
_PROBLEMS = 5
_ROWS = 50
_SENTENCE = 2000
_SCREEN_LINES = 24


def summary(decision: Decision) -> str:
    """Ready for `click.echo`, which drops the colours where no terminal reads them."""
    failures = Failures(decision)
    word = marked(VERDICT_TONES[decision.verdict], VERDICTS[decision.verdict].upper(), bold=True)
    verdict = f"{word}: {field(decision.reason, _SENTENCE)}"
    blocks = [
        verdict,
        *map(section_text, notices(decision)),
        *_failures(failures),
        *map(section_text, case_list(decision, failures) + figures(decision)),
    ]
    text = "\n\n".join(blocks)
    # The first line has scrolled away by now.
    return f"{text}\n\n{verdict}" if text.count("\n") > _SCREEN_LINES else text


def _failures(failures: Failures) -> list[str]:
    if not failures:
        return []
    blocks = [_failure(each) for each in islice(failures, _FAILURES)]
    blocks[0] = f"{heading(f'{failures.title} ({len(failures):,})')}\n{blocks[0]}"
    return blocks + _rest(len(failures) - len(blocks))


def _failure(failure: Failure) -> str:
    about = " · ".join(filter(None, [*failure.remarks, failure.place]))
    lines = [f"  {heading(field(failure.id))}  {faint(field(about))}"]
    for problem in failure.problems[:_PROBLEMS]:
        lines += check_lines(problem, "    ")
    lines += _rest(len(failure.problems) - _PROBLEMS)
    if failure.command:
        lines.append(f"    {faint('$')} {failure.command}")
    return "\n".join(lines)


def _rest(count: int) -> list[str]:
    return [f"  {faint(left_out(count))}"] if count > 0 else []


def section_text(section: Section) -> str:
    rows = [[_cell(cell) for cell in row] for row in section.rows[:_ROWS]]
    if rows and section.columns and section.kind != "conditions":
        rows.insert(0, [faint(field(column)) for column in section.columns])
    lines = [field(line, _SENTENCE) for line in section.lines[:_ROWS]] + _aligned(rows)
    rest = _rest(max(len(section.rows), len(section.lines)) - _ROWS)
    return "\n".join([heading(section.title), *(f"  {line}" for line in lines), *rest])


def _cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return field(cell, _SENTENCE)
    return marked(cell.style, field(cell.text)) if cell.style in COLOURS else field(cell.text)


def _aligned(rows: list[list[str]]) -> list[str]:
    lengths = [[len(click.unstyle(cell)) for cell in row] for row in rows]
    # One very long cell pushes only its own row out of line.
    widths = [min(max(column), 60) for column in zip(*lengths, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - length)
            for cell, length, width in zip(row, row_lengths, widths, strict=True)
        ).rstrip()
        for row, row_lengths in zip(rows, lengths, strict=True)
    ]
