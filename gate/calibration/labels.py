"""A file of labels, as people and spreadsheets save it."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gate.importers.fields import Unreadable, flag
from gate.importers.records import read_records
from gate.model import wire
from gate.model.errors import Mistake, Problem, nearest
from gate.model.plain_text import for_sheet
from gate.suite.table import column_name, read_table
from gate.suite.text import read_text

Label = float | str
"""Yes, true and pass are 1; no, false and fail are 0."""

VERSION = 1
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-"})
SPLITS = {
    **dict.fromkeys(("dev", "train", "tune"), False),
    **dict.fromkeys(("holdout", "hold-out", "sealed", "test"), True),
}


@dataclass(slots=True)
class Row:
    file: str
    line: int
    cells: dict[str, Any]

    def mistake(self, cause: str, fix: str) -> Mistake:
        return Mistake.of(cause, fix, self.file, self.line)

    def text(self, column: str) -> str:
        value = self.cells.get(column)
        return "" if value is None else wire.as_text(value)

    def label(self, column: str) -> Label | None:
        if isinstance(self.cells.get(column), dict | list):
            raise self.mistake(f"{column!r} is not one label", "give a word or a number")
        text = self.text(column)
        if re.fullmatch(r"#[A-Z/0]+[!?]", text):
            raise self.mistake(f"{column!r} holds the spreadsheet error {text}", "give a label")
        return as_label(text)

    def choice(self, column: str, meanings: dict[str, bool]) -> bool | None:
        word = self.text(column).strip().lower()
        if word and word not in meanings:
            cause = f"{column!r} is {wire.clip(word, 40)!r}"
            raise self.mistake(cause, f"use one of: {', '.join(meanings)}")
        return meanings.get(word)

    @property
    def id(self) -> str:
        names = (self.text(column).strip() for column in ("id", "case", "unit"))
        return next(filter(None, names), f"line {self.line}")

    @property
    def critical(self) -> bool:
        return bool(self.choice("risk", {"normal": False, "critical": True}))

    @property
    def held_out(self) -> bool | None:
        """None where the row names no split."""
        return self.choice("split", SPLITS)


@dataclass(slots=True)
class LabelFile:
    name: str
    columns: list[str]
    rows: list[Row]

    def require(self, columns: Iterable[str], option: str) -> None:
        for column in columns:
            if column not in self.columns:
                close = nearest(column, self.columns)
                known = f"'{close}'" if close else f"one of: {', '.join(self.columns)}"
                fix = f"add it, or give {option} with {known}"
                raise Mistake.of(f"no column {column!r}", fix, self.name)

    def has_values(self, column: str) -> bool:
        return any(row.label(column) is not None for row in self.rows)


def as_label(text: str) -> Label | None:
    word = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if word in MISSING:
        return None
    with suppress(Unreadable):
        return float(flag("label", word))
    with suppress(ValueError):
        if math.isfinite(number := float(re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", word))):
            return number
    return word


def spelt(label: Label) -> str:
    return label if isinstance(label, str) else f"{label:g}"


def _unguarded(cell: str) -> str:
    """Undoes `for_sheet`."""
    return cell[1:] if cell and for_sheet(cell[1:]) == cell else cell


def _csv_rows(path: Path, known: list[str]) -> list[Row]:
    name = str(path)
    table = read_table(read_text(path), name, known)
    for column in known:
        if table.columns.count(column) > 1:
            fix = "give each its own name, such as human_1 and human_2"
            raise Mistake.of(f"the column {column!r} stands twice", fix, name, table.header_line)
    return [
        Row(name, line, dict(zip(table.columns, map(_unguarded, cells), strict=True)))
        for line, cells in table.rows
        if line < table.rows[-1][0] or cells[0].strip().lower() not in ("total", "totals", "sum")
    ]


def _json_rows(path: Path) -> list[Row]:
    problems: list[Problem] = []
    rows = []
    for line, record in read_records(path, problems.append):
        if isinstance(record, dict):
            rows.append(Row(str(path), line, {column_name(k): v for k, v in record.items()}))
        else:
            problems.append(Problem("not an object", "write one object a line", str(path), line))
    if problems:
        raise Mistake(*problems[:10])
    return rows


def read_labels(path: Path, wanted: list[str]) -> LabelFile:
    """`wanted` holds the columns that the caller named; they help to find the header."""
    if {".jsonl", ".ndjson", ".json"} & {suffix.lower() for suffix in path.suffixes}:
        rows = _json_rows(path)
    else:
        rows = _csv_rows(path, list(dict.fromkeys([*wanted, "human", "judge", "id", "unit"])))
    if not rows:
        raise Mistake.of("holds no labels", "add a row for each labelled reply", path)
    for row in rows:
        if row.label("sheet_version") not in (None, VERSION):
            raise row.mistake("a newer release wrote this sheet", "upgrade the gate")
    columns = dict.fromkeys(column for row in rows for column in row.cells)
    return LabelFile(str(path), list(columns), rows)
