"""The pull request comment and the step summary."""

from typing import NamedTuple

from gate.model.decision import Decision
from gate.report.breakdowns import case_list
from gate.report.failures import Failure, Failures
from gate.report.figures import figures, headline
from gate.report.markdown_text import code_span, command_block, prose, table_row
from gate.report.notices import notices
from gate.report.outline import VERDICT_TONES, Cell, Section, left_out
from gate.report.wording import USUAL_CONFIG, VERDICTS

_MARKS = {"pass": "✅", "fail": "❌", "flaky": "⚠️", "unknown": "❔"}
_UNFOLDED_FAILURES = 5
_PROBLEMS = 5
_CONDITIONS = 20
# Kept back for the failures' heading, their fold and the count of those left out.
_FRAME_BYTES = 300


class _Room(NamedTuple):
    """The most rows in a table, and the most characters in a field."""

    rows: int
    length: int


def markdown(decision: Decision, *, limit: int = 60_000) -> str:
    """At most `limit` bytes: tables and fields shrink until they fit, and failures get the rest."""
    failures = Failures(decision)
    above, cases, below = notices(decision), case_list(decision, failures), figures(decision)
    summary = " · ".join(headline(decision))
    room = _Room(max(limit // 1000, 1), 1000)
    while True:
        head = _join(_verdict(decision, room), *(_section(each, room) for each in above))
        tail = _tail(decision, cases, summary, below, room)
        spare = limit - _size(head) - _size(tail) - _FRAME_BYTES
        if spare >= (limit // 3 if failures else 0) or (room.rows == 1 and spare >= 0):
            return _join(head, _failures(failures, decision, spare, room), tail) + "\n"
        if room == (1, 60):
            return _least(decision, len(failures), limit, room)
        room = _Room(max(room.rows // 2, 1), max(room.length // 2, 60))


def _size(text: str) -> int:
    return len(text.encode())


def _join(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _fold(title: str, body: str) -> str:
    return body and f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _title(decision: Decision) -> str:
    mark = _MARKS[VERDICT_TONES[decision.verdict]]
    return f"## {mark} Agent eval gate: {VERDICTS[decision.verdict].lower()}"


def _verdict(decision: Decision, room: _Room) -> str:
    config = decision.run.config or USUAL_CONFIG
    suite = "" if config == USUAL_CONFIG else f" ({code_span(config, room.length)})"
    return _join(_title(decision) + suite, prose(decision.reason, room.length))


def _least(decision: Decision, failed: int, limit: int, room: _Room) -> str:
    """Whole blocks only: a cut could open a code span."""
    rest = f"Failures: {failed:,}. They and all else are left out here; see report.html."
    blocks = [_title(decision), prose(decision.reason, room.length), rest]
    while _size(_join(*blocks)) > limit and blocks:
        blocks.pop()
    return _join(*blocks)


def _tail(
    decision: Decision, cases: list[Section], summary: str, below: list[Section], room: _Room
) -> str:
    listed = _join(*(_section(each, room) for each in cases))
    folded = _join(*(_section(each, room) for each in below))
    line = prose(summary[:1].upper() + summary[1:], room.length)
    if decision.verdict == "pass":
        listed = _fold("Every case", listed)
    return _join(listed, line, _fold("Figures", folded))


def _section(section: Section, room: _Room) -> str:
    most = max(room.rows, _CONDITIONS) if section.kind == "conditions" else room.rows
    lines = [prose(line, room.length) for line in section.lines[:most]]
    rows = [[_cell(cell, room) for cell in row] for row in section.rows[:most]]
    rest = len(section.lines) - len(lines) + len(section.rows) - len(rows)
    if section.columns:
        body = _table([prose(column, room.length) for column in section.columns], rows)
    else:
        body = "\n".join(_labelled(*row) for row in rows)
    return _join(
        "" if section.kind == "conditions" else f"#### {section.title}",
        "\n".join(f"- {line}" for line in lines),
        body,
        left_out(rest) if rest else "",
    )


def _labelled(label: str, value: str, detail: str = "") -> str:
    return f"- {label}: {value} ({detail})" if detail else f"- {label}: {value}"


def _table(columns: list[str], rows: list[list[str]]) -> str:
    return "\n".join(map(table_row, [columns, ["---"] * len(columns), *rows])) if rows else ""


def _cell(cell: Cell, room: _Room) -> str:
    if isinstance(cell, str):
        return prose(cell, room.length)
    if cell.style == "code":
        return code_span(cell.text, room.length)
    text = prose(cell.text, room.length)
    return f"{_MARKS[cell.style]}&nbsp;{text}" if cell.style in _MARKS else text


def _failures(failures: Failures, decision: Decision, spare: int, room: _Room) -> str:
    if not failures:
        return ""
    blocks = []
    for failure in failures:
        block = _failure(failure, min(room.length, 300))
        spare -= _size(block) + 2
        if spare < 0:
            break
        blocks.append(block)
    rest = len(failures) - len(blocks)
    note = left_out(rest) if rest else ""
    title = f"{failures.title} ({len(failures):,})"
    if decision.verdict == "pass":
        return _fold(title, _join(*blocks, note))
    shown, folded = blocks[:_UNFOLDED_FAILURES], blocks[_UNFOLDED_FAILURES:]
    return _join(f"### {title}", *shown, _fold(f"{len(folded):,} more", _join(*folded)), note)


def _failure(failure: Failure, length: int) -> str:
    title = [f"**{code_span(failure.id, length)}**", *failure.remarks]
    if failure.place:
        title.append(code_span(failure.place, length))
    problems = failure.problems[:_PROBLEMS]
    rows = [
        [prose(each.check, length), prose(each.reason, length)]
        + ["" if side is None else code_span(side, length) for side in (each.expected, each.actual)]
        for each in problems
    ]
    width = 4 if any(row[2] or row[3] for row in rows) else 2
    rest = len(failure.problems) - len(problems)
    return _join(
        " · ".join(title),
        _table(["Check", "Why", "Expected", "Actual"][:width], [row[:width] for row in rows]),
        left_out(rest) if rest else "",
        command_block(failure.command) if failure.command else "",
    )
