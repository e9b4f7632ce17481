"""promptfoo's prompts, and the input that one makes of a test's variables."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from gate.importers.promptfoo.nunjucks import render, render_all
from gate.importers.promptfoo.source import Node, NoEquivalent, files, load
from gate.model import wire
from gate.model.values import typed
from gate.suite.text import read_text
from gate.suite.yaml_reader import parse_yaml

_PATH = re.compile(r"(\w+://|exec:).+|[^\s{}]+\.(txt|md|j2|jsonl?|ya?ml|csv|[cm]?js|ts|py)(:\w+)?")
_SEPARATOR = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Prompt:
    """`flaw` says why a prompt that is code, or is kept elsewhere, has no template here."""

    node: Node
    names: tuple[str, ...]
    template: str = ""
    flaw: str | None = None

    def is_among(self, wanted: Node) -> bool:
        return is_named(self.names, wanted)


def is_named(names: Collection[str], wanted: Node) -> bool:
    """Whether a filter on prompts or providers lets one of these names through."""
    return wanted.value is None or any(
        fnmatchcase(name, str(each.value)) or name.startswith(f"{each.value}:")
        for each in wanted.items()
        for name in names
    )


def read_prompts(listed: Node, base: Path) -> list[Prompt]:
    if listed.names and not {"id", "raw"} & set(listed.names):
        labelled = listed.fields().items()
        entries = [(Node(key, node.file, node.line), [node.value]) for key, node in labelled]
    else:
        entries = [_entry(item) for item in listed.items()]
    prompts = [
        prompt
        for node, names in entries
        for prompt in _prompts(node, tuple(str(name) for name in names if name), base)
    ]
    return prompts or [Prompt(listed, (), "{{prompt}}")]


def _entry(item: Node) -> tuple[Node, list[Any]]:
    if not item.names:
        return item, [item.value]
    source = item["id"] if item["raw"].value is None else item["raw"]
    if item["config"].value or item["function"].value or source.value is None:
        source = item
    return source, [item["label"].value, item["id"].value]


def _prompts(node: Node, names: tuple[str, ...], base: Path) -> Iterator[Prompt]:
    if node.names:
        yield Prompt(node, names, flaw="only a prompt's id, label and raw text have an equivalent")
    elif isinstance(node.value, list):
        yield Prompt(node, names, wire.as_text(node.data))
    elif not isinstance(node.value, str):
        raise node.mistake("a prompt is not text", "give a template, or file:// and a path")
    elif not _PATH.fullmatch(node.value):
        yield Prompt(node, names, node.value)
    else:
        try:
            for path in files(node, base):
                for line, template in _templates(path):
                    yield Prompt(Node(template, path, line), names, template)
        except NoEquivalent as flaw:
            yield Prompt(node, names, flaw=str(flaw))


def _templates(path: Path) -> Iterator[tuple[int, str]]:
    text, suffix = read_text(path), path.suffix.lower()
    if suffix == ".csv":
        raise NoEquivalent("prompts in CSV are not read; put the prompt in a text file")
    if suffix == ".jsonl":
        yield from ((n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip())
    elif suffix == ".txt":
        line = 1
        for part in _SEPARATOR.split(text):
            if part.strip():
                yield line + part[: part.index(part.strip())].count("\n"), part.strip()
            line += part.count("\n")
    elif suffix in (".yaml", ".yml") and not re.search(r"\{%|:\s*\{\{", text):
        yield 1, wire.as_text(load(path).data)
    else:
        yield 1, text


def input_of(template: str, variables: dict[str, Any], live: Collection[str]) -> Any:
    """Text, or the messages of a chat prompt."""
    # Values go into a JSON prompt's strings, so that their quotes cannot break it.
    if (structure := _structure(template)) is not None:
        structure = render_all(structure, variables, live)
        text = wire.as_text(structure)
    else:
        text = render(template, variables, live)
        structure = _structure(text)
        if text.lstrip().startswith("- role:"):
            structure = typed(parse_yaml(text, "the prompt").value)
        elif structure is None and re.match(r'\s*\[\s*\{\s*"role"', text):
            raise NoEquivalent("the chat prompt is not valid JSON once its variables are filled in")
    if not isinstance(structure, list) or not all(
        isinstance(m, dict) and "role" in m for m in structure
    ):
        return text
    return [m | {"role": "system"} if m["role"] == "developer" else m for m in structure]


def _structure(text: str) -> Any:
    try:
        return wire.parse(text) if text.lstrip().startswith(("[", "{")) else None
    except ValueError:
        return None
