"""promptfoo's tests, with scenarios multiplied out, the default test applied and lists expanded."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from gate.importers.promptfoo.nunjucks import as_variable, printed
from gate.importers.promptfoo.sheet import sheet_tests
from gate.importers.promptfoo.source import (
    DATA_FILES,
    Leftover,
    Node,
    NoEquivalent,
    files,
    is_reference,
    load,
    opened,
    records,
)
from gate.model import wire
from gate.suite.text import read_text

MOST_COMBINATIONS = 100_000
MENTION = re.compile(r"\{\{\s*(\w+)\s*\}\}")


@dataclass
class Test:
    """`settings` holds the test's other keys, and those of its `options`."""

    node: Node
    variables: dict[str, Node] = field(default_factory=dict)
    assertions: list[Node] = field(default_factory=list)
    settings: dict[str, Node] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Node:
        return self.settings.get(key) or Node(None, self.node.file, self.node.line)


def read_tests(
    config: Node, base: Path, variables: Collection[str], leftovers: list[Leftover]
) -> list[Test]:
    def listed(node: Node) -> Iterator[Node]:
        for item in node.items():
            try:
                yield from _tests_at(item, base, variables)
            except NoEquivalent as reason:
                leftovers.append(item.leftover("tests", reason))

    defaults = list(opened(config["defaultTest"], base))
    layers = [[test] for test in listed(config["tests"])]
    for scenario in opened(config["scenarios"], base):
        tests = list(listed(scenario["tests"])) if scenario["tests"].value else [None]
        for shared, test in product(listed(scenario["config"]), tests):
            layers.append([shared, test] if test else [shared])
    if not (config["tests"].value or config["scenarios"].value):
        layers.append([Node({}, config.file)])
    return [_merged(defaults, own, base) for own in layers]


def _tests_at(item: Node, base: Path, variables: Collection[str]) -> Iterator[Node]:
    if item["path"].value:
        item = item["path"]
    if not isinstance(item.value, str):
        yield item
        return
    for path in files(item, base):
        if path.suffix.lower() in (".csv", ".tsv"):
            yield from sheet_tests(path, variables)
        elif path.suffix.lower() in DATA_FILES:
            for record in records(path):
                # A file may list bare variables, one object a test.
                is_bare = record.names and not {"vars", "assert", "description"} & set(record.names)
                yield Node({"vars": record.value}, path, record.line) if is_bare else record
        else:
            raise NoEquivalent(f"{path.name} is not CSV, YAML, JSON or JSON lines")


def _merged(defaults: list[Node], own: list[Node], base: Path) -> Test:
    test = Test(own[-1])
    alone = any(layer["options"]["disableDefaultAsserts"].data for layer in own)
    for place, layer in enumerate([*defaults, *own]):
        settings = layer.fields() | layer["options"].fields()
        if "provider" in layer["options"].names:
            settings["grader"] = settings.pop("provider")
            settings |= {"provider": layer["provider"]} if layer["provider"].value else {}
        for source in opened(layer["vars"], base):
            test.variables |= source.fields()
        if place >= len(defaults) or not alone:
            test.assertions += opened(layer["assert"], base)
        test.settings |= {key: node for key, node in settings.items() if node.value is not None}
    for key in ("vars", "assert", "options"):
        test.settings.pop(key, None)
    return test


def combinations(test: Test, base: Path) -> Iterator[dict[str, Any]]:
    """A variable that is a list of texts, or a pattern of files, makes one case of each."""
    expands = not test["disableVarExpansion"].data
    choices = {name: _choices(node, base, expands) for name, node in test.variables.items()}
    if math.prod(map(len, choices.values())) > MOST_COMBINATIONS:
        raise NoEquivalent(f"its lists make more than {MOST_COMBINATIONS:,} cases")
    for values in product(*choices.values()):
        yield _resolved(dict(zip(choices, values, strict=True)))


def _choices(node: Node, base: Path, expands: bool) -> list[Any]:
    items = node.items()
    is_choice = (
        expands and isinstance(node.value, list) and items and isinstance(items[0].data, str)
    )
    return [value for item in (items if is_choice else [node]) for value in _values(item, base)]


def _values(node: Node, base: Path) -> list[Any]:
    if is_reference(node.value):
        return [
            wire.as_text(load(path).data)
            if path.suffix.lower() in (".yaml", ".yml")
            else read_text(path).strip()
            for path in files(node, base)
        ]
    value = as_variable(node.spelled())
    return [value.removesuffix("\n") if isinstance(value, str) else value]


def _resolved(variables: dict[str, Any]) -> dict[str, Any]:
    """A variable may mention others, five deep as in promptfoo."""

    def mentioned(found: re.Match[str]) -> str:
        return printed(variables[found[1]]) if found[1] in variables else found[0]

    resolved = dict(variables)
    for name in variables:
        for _ in range(5 if isinstance(resolved[name], str) else 0):
            resolved[name] = MENTION.sub(mentioned, resolved[name])
    return resolved
