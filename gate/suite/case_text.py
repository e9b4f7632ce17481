"""A case file as the text that was typed, so that an edit leaves every other character alone."""

import csv
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import yaml

from gate.model.case import Case
from gate.model.checks import CHECK_KINDS
from gate.suite.table import SEPARATORS, column_name, read_table

BOM = "\ufeff"
_YAML_BREAK = "\r\n|[\n\r\x85\u2028\u2029]"
_JSON_VALUE = json.JSONDecoder(parse_int=str).raw_decode

Splits = dict[int, str]
"""The split to write, by a case's place in its file."""


@dataclass
class Cut:
    """`pieces` holds each case with its comments. `loose_end` may not follow the last one."""

    head: str
    pieces: list[str]
    tail: str = ""
    loose_end: str = ""

    def text_of(self, places: Collection[int]) -> str:
        body = "".join(self.pieces[place] for place in sorted(places))
        return self.head + body.rstrip(self.loose_end) + self.tail


def _cut(text: str, starts: list[int], end: int, loose_end: str = "") -> Cut:
    pieces = [text[start:stop] for start, stop in pairwise([*starts, end])]
    return Cut(text[: starts[0]], pieces, text[end:], loose_end)


def _inserted(text: str, insertions: list[tuple[int, str]]) -> str:
    parts, done = [], 0
    for at, addition in sorted(insertions):
        parts += [text[done:at], addition]
        done = at
    return "".join([*parts, text[done:]])


def newline_of(text: str) -> str:
    found = re.search("\r\n?|\n", text)
    return found[0] if found else "\n"


class YamlText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.root: Any = yaml.compose(text, Loader=yaml.CBaseLoader)
        self._lines = [0, *(found.end() for found in re.finditer(_YAML_BREAK, text)), len(text)]
        self._newline = newline_of(text)

    @property
    def _cases(self) -> list[yaml.MappingNode]:
        return self.root.value if isinstance(self.root, yaml.SequenceNode) else [self.root]

    def _at(self, mark: yaml.Mark) -> int:
        return self._lines[mark.line] + mark.column

    def _line(self, number: int) -> str:
        return self.text[self._lines[number] : self._lines[number + 1]]

    def insertion(self, mapping: yaml.MappingNode, entry: str) -> tuple[int, str]:
        """Where a new entry goes: after a one-line id, or else first."""
        first = mapping.value[0][0].start_mark
        indent = " " * first.column
        for key, value in mapping.value:
            if key.value == "id" and key.start_mark.line == value.end_mark.line:
                if mapping.flow_style:
                    return self._at(value.end_mark), f", {entry}"
                line = key.start_mark.line
                end = self._lines[line] + len(self._line(line).rstrip("\r\n"))
                return end, f"{self._newline}{indent}{entry}"
        return self._at(first), entry + (", " if mapping.flow_style else self._newline + indent)

    def marked(self, splits: Splits) -> str:
        found = [self.insertion(self._cases[at], f"split: {name}") for at, name in splits.items()]
        return _inserted(self.text, found)

    def _top_of(self, case: yaml.Node) -> int:
        """The start of the case's dash, or of the comments that stand right above it."""
        line, column = case.start_mark.line, self.root.start_mark.column
        while line and self._line(line)[: column + 1].strip() != "-":
            line -= 1
        while line and re.match(f" {{0,{column}}}#", self._line(line - 1)):
            line -= 1
        return self._lines[line]

    def cut(self) -> Cut:
        if not isinstance(self.root, yaml.SequenceNode):
            return Cut("", [self.text])
        if self.root.flow_style:
            starts = [self._at(case.start_mark) for case in self._cases]
            return _cut(self.text, starts, self._at(self.root.end_mark) - 1)
        return _cut(self.text, list(map(self._top_of, self._cases)), len(self.text))


class JsonText:
    """A list of objects, or one object after another."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts: list[int] = []
        self._end = 0
        while (start := text.find("{", self._end)) >= 0:
            self._starts.append(start)
            self._end = _JSON_VALUE(text, start)[1]

    def marked(self, splits: Splits) -> str:
        insertions = []
        for place, name in splits.items():
            inside = self._starts[place] + 1
            first_key = self.text.index('"', inside)
            insertions.append(
                (first_key, f'"split": "{name}",{self.text[inside:first_key] or " "}')
            )
        return _inserted(self.text, insertions)

    def cut(self) -> Cut:
        return _cut(self.text, self._starts, self._end, loose_end=", \t\r\n")


class CsvText:
    def __init__(self, text: str) -> None:
        self.text = text
        self._table = table = read_table(text, "", [*Case.model_fields, *CHECK_KINDS])
        self._lines = [0, *(found.end() for found in re.finditer("\r\n?|\n", text))]
        self._separator = next(filter(self._gives_the_columns, SEPARATORS))
        self._header = self._cells(table.header_line, self._separator)

    def _cells(self, line: int, separator: str) -> list[str]:
        """The record that starts on a line, each cell with its quotes."""
        cell = re.compile(f'"(?:[^"]|"")*+"|[^{re.escape(separator)}\r\n]*')
        cells, at = [], self._lines[line - 1]
        while found := cell.match(self.text, at):
            cells.append(found[0])
            if not self.text.startswith(separator, found.end()):
                break
            at = found.end() + 1
        return cells

    def _names(self, cells: list[str], separator: str) -> list[str]:
        return list(
            map(column_name, next(csv.reader([separator.join(cells)], delimiter=separator)))
        )

    def _gives_the_columns(self, separator: str) -> bool:
        names = self._names(self._cells(self._table.header_line, separator), separator)
        return list(filter(None, names)) == self._table.columns

    def marked(self, splits: Splits) -> str:
        separator, table, text = self._separator, self._table, self.text
        names = self._names(self._header, separator)
        column = names.index("split") if "split" in names else len(names)
        values = {table.rows[place][0]: name for place, name in splits.items()}
        parts, done = [], 0
        for line, start in enumerate(self._lines[table.header_line - 1 :], table.header_line):
            if start < done:
                continue
            cells = self._cells(line, separator)
            end = start + len(separator.join(cells))
            # Pasted tables repeat their header.
            value = "split" if cells == self._header and "split" not in names else values.get(line)
            if value:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = value
            parts += [text[done:start], separator.join(cells)]
            done = end
        return "".join([*parts, text[done:]])

    def cut(self) -> Cut:
        return _cut(
            self.text, [self._lines[line - 1] for line, _ in self._table.rows], len(self.text)
        )


FORMATS: dict[str, Callable[[str], YamlText | JsonText | CsvText]] = {
    **dict.fromkeys((".yaml", ".yml"), YamlText),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), JsonText),
    **dict.fromkeys((".csv", ".tsv"), CsvText),
}
