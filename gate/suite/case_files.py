"""Reads YAML, JSON, JSONL and CSV files into cases as they were typed."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from gate.model import limits
from gate.model.case import Case
from gate.model.checks import CHECK_KINDS
from gate.model.errors import Mistake, Problem
from gate.model.values import Plain
from gate.suite.explain import key_hint
from gate.suite.table import read_table
from gate.suite.yaml_reader import Place, line_of, parse_yaml

Typed = tuple[int, Any]
"""A line, and the case that starts on it."""

_CSV_CHOICES = {"risk", "kind", "suite", "split", "expect", "labelled_by"}
_CSV_TEXT = {
    *("id", "input", "notes", "slice", "origin", "python", "judge"),
    *("contains", "icontains", "not_contains", "not_icontains", "equals", "iequals"),
    *("regex", "iregex", "not_regex"),
}
_CSV_LISTS = {"context", "distractors", "covers", "relevant"}
_NEXT_ITEM = re.compile(r"[^\s,]")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {next(k for k in keys if keys.count(k) > 1)!r} stands twice")
    return mapping


_json = json.JSONDecoder(
    parse_int=Plain, parse_float=Plain, parse_constant=str, object_pairs_hook=_unique_keys
)


def _too_deep(value: Any, room: int = limits.NESTING) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not room or any(_too_deep(item, room - 1) for item in items)


def _json_at(text: str, start: int, name: str, line: int) -> tuple[Any, int]:
    """One JSON value and where it ends. `line` is that of `start`."""
    try:
        value, end = _json.raw_decode(text, start)
        brackets = text.count("{", start, end) + text.count("[", start, end)
        if brackets > limits.NESTING and _too_deep(value):
            raise RecursionError
    except RecursionError:
        cause = f"nested deeper than {limits.NESTING} levels"
        raise Mistake.of(cause, "flatten it", name, line) from None
    except json.JSONDecodeError as error:
        line += text.count("\n", start, error.pos)
        fix = "use double quotes, and no comma after the last item"
        raise Mistake.of(f"not valid JSON: {error.msg}", fix, name, line) from None
    except ValueError as error:
        raise Mistake.of(str(error), "remove one of them", name, line) from None
    return value, end


def _from_json(text: str, name: str, problems: list[Problem]) -> Iterator[Typed]:
    """Item by item, because the parser tells no lines."""
    body = text.rstrip()
    at = len(body) - len(body.lstrip())
    if body.startswith("[", at):
        if not body.endswith("]"):
            cause, last = "not valid JSON: the list never ends", body.count("\n") + 1
            raise Mistake.of(cause, "end the file with ]", name, last)
        body, at = body[:-1], at + 1
    counted, line = 0, 1
    while item := _NEXT_ITEM.search(body, at):
        line += body.count("\n", counted, item.start())
        counted = item.start()
        value, at = _json_at(body, counted, name, line)
        yield line, value


def _from_json_lines(text: str, name: str, problems: list[Problem]) -> Iterator[Typed]:
    if text.lstrip().startswith("["):
        raise Mistake.of("a JSON list, not one case a line", "rename the file to .json", name, 1)
    for line, row in enumerate(text.split("\n"), start=1):
        if row := row.strip():
            try:
                value, end = _json_at(row, 0, name, line)
            except Mistake as mistake:
                problems.extend(mistake.problems)
                continue
            if end < len(row):
                problems.append(Problem("text after the case", "put one case a line", name, line))
            yield line, value


def _from_yaml(text: str, name: str, problems: list[Problem]) -> Iterator[Typed]:
    parsed = parse_yaml(text, name, line_depth=1)
    if isinstance(parsed.value, list):
        yield from ((parsed.lines[index,], case) for index, case in enumerate(parsed.value))
    elif parsed.value is not None:
        yield 1, parsed.value


def _cell(column: str, cell: str, name: str, line: int) -> Any:
    if column in _CSV_TEXT:
        return cell.strip() if column in ("id", "slice") else cell
    if column in _CSV_CHOICES:
        return cell.strip().lower()
    if not cell.lstrip().startswith(("[", "{")):
        return cell.strip()
    try:
        return parse_yaml(cell, name).value
    except Mistake as mistake:
        cause = f"column {column!r}: {mistake.problems[0].cause}"
        raise Mistake.of(cause, "write the cell as JSON", name, line) from None


def _from_csv(text: str, name: str, problems: list[Problem]) -> Iterator[Typed]:
    known = list(
        dict.fromkeys(["id", "input", "contains", "risk", *Case.model_fields, *CHECK_KINDS])
    )
    table = read_table(text, name, known)
    for column in dict.fromkeys(table.columns):
        if column not in known:
            cause, fix = f"unknown column {column!r}", key_hint(column, known)
        elif table.columns.count(column) > 1 and column not in {*CHECK_KINDS, *_CSV_LISTS}:
            cause, fix = f"the column {column!r} stands twice", "remove one of them"
        else:
            continue
        problems.append(Problem(cause, fix, name, table.header_line))
    for line, cells in table.rows:
        case: dict[str, Any] = {}
        for column, cell in zip(table.columns, cells, strict=True):
            if column not in known or not cell.strip():
                continue
            value = _cell(column, cell, name, line)
            if column in CHECK_KINDS:
                case.setdefault("checks", []).append({column: value})
            elif column == "checks" or (column in _CSV_LISTS and not isinstance(value, dict)):
                case.setdefault(column, []).extend(value if isinstance(value, list) else [value])
            else:
                case[column] = value
        yield line, case


READERS = {
    ".yaml": _from_yaml,
    ".yml": _from_yaml,
    ".json": _from_json,
    ".jsonl": _from_json_lines,
    ".ndjson": _from_json_lines,
    ".csv": _from_csv,
    ".tsv": _from_csv,
}


def locator(text: str, name: str, suffix: str) -> Callable[[int, int, Place], int]:
    """Finds the line of a place in the case with some index and line. Only mistakes need it."""

    @cache
    def lines() -> tuple[dict[Place, int], bool]:
        if READERS[suffix] not in (_from_yaml, _from_json):
            return {}, False
        try:
            parsed = parse_yaml(text.replace("\t", " "), name)
        except Mistake:
            return {}, False
        return parsed.lines, isinstance(parsed.value, list)

    def locate(index: int, line: int, place: Place) -> int:
        known, is_list = lines()
        return line_of(known, (index, *place) if is_list else place) or line

    return locate
