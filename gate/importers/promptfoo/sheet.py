"""promptfoo's tests in CSV: a column for each variable, and `__expected` ones for assertions."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gate.importers.promptfoo.source import Node
from gate.suite.table import SEPARATORS, column_name, read_table
from gate.suite.text import read_text

# A cell that starts with none of these is a text that the reply must equal.
_TYPES = (
    r"(i?contains|is|context|model-graded|trace|trajectory|similar|rouge|perplexity|tool-call)"
    r"(-[a-z0-9-]+|:(cosine|dot|euclidean|tool-[a-z-]+|step-count|goal-success)\b)"
    r"|i?contains|equals|regex|starts-with|llm-rubric|search-rubric|agent-rubric|g-eval|factuality"
    r"|answer-relevance|conversation-relevance|similar|levenshtein|bleu|gleu|meteor|perplexity"
    r"|classifier|moderation|guardrails|cost|latency|finish-reason|word-count|skill-used|webhook"
    r"|javascript|python|ruby|pi|select-best|max-score|grade|fn|eval"
)
_ASSERTION = re.compile(
    rf"(?P<type>(not-)?({_TYPES}))(\((?P<threshold>[\d.]+)\))?(:(?P<value>.*))?", re.DOTALL
)
_OLD_NAMES = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
_SETTING = re.compile(r"__config:(__expected\d*):(\w+)")
_TEST_FIELDS = {
    "__description": "description",
    "__threshold": "threshold",
    "__provideroutput": "providerOutput",
}


def sheet_tests(path: Path, variables: Collection[str]) -> list[Node]:
    """`variables` are the prompts' own, which tell the header from a title above it."""
    text = read_text(path)
    lines = text.split("\n")
    wanted = {column_name(name): name for name in variables}
    known = [*wanted, "__expected", "__expected1", "__description"]
    if not any(name in column_name(line) for line in lines[:20] for name in known):
        known = [column_name(cell) for cell in _cells(lines[0])]
    table = read_table(text, str(path), known)
    typed = {column_name(cell): cell for cell in _cells(lines[table.header_line - 1])}
    return [
        Node(_test(zip(table.columns, cells, strict=True), typed, wanted), path, line)
        for line, cells in table.rows
    ]


def _cells(line: str) -> list[str]:
    return [cell.strip(' "') for cell in re.split(f"[{SEPARATORS}]", line)]


def _test(row: Any, typed: dict[str, str], wanted: dict[str, str]) -> dict[str, Any]:
    test: dict[str, Any] = {"vars": {}, "options": {}, "metadata": {}}
    assertions, settings = [], []
    for column, cell in row:
        if not column.startswith("__"):
            for name in (typed.get(column, column), wanted.get(column)):
                test["vars"] |= {name: cell} if name else {}
        elif not cell.strip():
            continue
        elif column.startswith("__expected"):
            assertions.append((column, _assertion(cell.strip())))
        elif setting := _SETTING.fullmatch(column):
            settings.append((*setting.groups(), cell))
        elif column in ("__prefix", "__suffix"):
            test["options"][column[2:]] = cell
        elif column.startswith("__metadata:"):
            test["metadata"][typed.get(column, column).partition(":")[2]] = cell
        elif column != "__metric":
            test[_TEST_FIELDS.get(column, column)] = cell
    for target, key, cell in settings:
        for column, assertion in assertions:
            if target in ("__expected", column):
                assertion[key] = cell
    return test | {"assert": [assertion for _, assertion in assertions]}


def _assertion(cell: str) -> dict[str, Any]:
    if not (found := _ASSERTION.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    kind = _OLD_NAMES.get(found["type"], found["type"])
    given = {"value": (found["value"] or "").strip(), "threshold": found["threshold"]}
    return {"type": kind} | {key: value for key, value in given.items() if value}
