"""A promptfoo config and the files that it names, with the place of every value."""

import glob
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from gate.model import limits, wire
from gate.model.errors import Mistake
from gate.model.values import typed
from gate.suite.text import read_text
from gate.suite.yaml_reader import Place, line_of, parse_yaml

FILE = "file://"
DATA_FILES = (".yaml", ".yml", ".json", ".jsonl")
_NOT_TEXT = (
    *(".js", ".cjs", ".mjs", ".ts", ".py", ".rb", ".go", ".sh", ".xlsx", ".xls", ".pdf"),
    *(".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".svg", ".mp3", ".wav", ".mp4", ".webm"),
)


class NoEquivalent(Exception):
    """The gate cannot do what this part of the config asks."""


class Leftover(NamedTuple):
    file: str
    line: int
    what: str
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.what}: {self.reason}"


@dataclass(frozen=True)
class Node:
    """A value and where it stands. Stepping into one follows any `$ref`."""

    value: Any
    file: Path
    start: int = 1
    lines: dict[Place, int] = field(default_factory=dict)
    place: Place = ()
    root: Any = None

    @property
    def line(self) -> int:
        return line_of(self.lines, self.place) or self.start

    @property
    def data(self) -> Any:
        return typed(self.spelled())

    def spelled(self, depth: int = 0) -> Any:
        """The value as it was typed, with every `$ref` inside it replaced."""
        if depth > limits.NESTING:
            raise self.mistake("a $ref leads back to itself", "break the circle")
        if isinstance(self.value, dict):
            return {key: self[key].spelled(depth + 1) for key in self.value}
        if isinstance(self.value, list):
            return [each.spelled(depth + 1) for each in self.items()]
        return self.value

    def __getitem__(self, key: str | int) -> "Node":
        node = self._inner(key)
        for _ in range(limits.NESTING):
            if (target := node._target()) is None:
                return node
            node = target
        raise node.mistake("a $ref leads back to itself", "break the circle")

    def _inner(self, key: str | int) -> "Node":
        value = None
        if isinstance(self.value, dict):
            value = self.value.get(key)
        elif isinstance(self.value, list) and str(key).isdigit() and int(key) < len(self.value):
            key = int(key)
            value = self.value[key]
        return replace(self, value=value, place=(*self.place, key))

    def _target(self) -> "Node | None":
        reference = self.value.get("$ref") if isinstance(self.value, dict) else None
        if not isinstance(reference, str):
            return None
        name, _, pointer = reference.partition("#")
        if name:
            node = load(self.file.parent / name.removeprefix(FILE))
        else:
            node = replace(self, value=self.root, place=())
        for part in pointer.split("/")[1:]:
            node = node._inner(part.replace("~1", "/").replace("~0", "~"))
        # These belong to a JSON Schema, which resolves them itself.
        is_schemas = node.value is None and pointer.startswith(("/$defs/", "/definitions/"))
        if is_schemas or reference == "#":
            return None
        if node.value is None:
            raise self.mistake(f"the $ref {reference!r} leads nowhere", "correct it")
        beside = {key: value for key, value in self.value.items() if key != "$ref"}
        return replace(node, value=node.value | beside) if beside and node.names else node

    def items(self) -> list["Node"]:
        """The members of a list, or this one value."""
        if isinstance(self.value, list):
            return [self[index] for index in range(len(self.value))]
        return [] if self.value is None else [self]

    @property
    def names(self) -> list[str]:
        return list(self.value) if isinstance(self.value, dict) else []

    def fields(self) -> dict[str, "Node"]:
        if self.value is not None and not isinstance(self.value, dict):
            raise self.mistake("a mapping was expected here", "write it as 'name: value' lines")
        return {key: self[key] for key in self.value or ()}

    def number(self, default: float) -> float:
        if self.value is None:
            return default
        try:
            return float(self.value)
        except (TypeError, ValueError):
            raise self.mistake(f"{self.value!r} is not a number", "give a number") from None

    def mistake(self, cause: str, fix: str) -> Mistake:
        return Mistake.of(cause, fix, self.file, self.line)

    def leftover(self, what: str, reason: object) -> Leftover:
        return Leftover(str(self.file), self.line, what, str(reason))


def load(path: Path) -> Node:
    """A YAML or JSON file."""
    text = read_text(path)
    if path.suffix.lower() != ".json":
        parsed = parse_yaml(text, str(path))
        return Node(parsed.value, path, lines=parsed.lines, root=parsed.value)
    node = _json(text, path, 1)
    # YAML reads nearly all JSON, and knows the lines.
    with suppress(Mistake):
        node = replace(node, lines=parse_yaml(text, str(path)).lines)
    return node


def _json(text: str, path: Path, line: int) -> Node:
    try:
        value = wire.parse(text)
    except ValueError as error:
        raise Mistake.of(f"not valid JSON: {error}", "mend it", path, line) from None
    return Node(value, path, line, root=value)


def records(path: Path) -> list[Node]:
    if path.suffix.lower() != ".jsonl":
        return load(path).items()
    lines = enumerate(read_text(path).split("\n"), start=1)
    return [_json(text, path, line) for line, text in lines if text.strip()]


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(FILE)


def files(node: Node, base: Path) -> list[Path]:
    """The files that a path or a pattern names. Code is never run, so it is refused."""
    name = str(node.value).removeprefix(FILE)
    if "://" in name or name.startswith(("exec:", "package:")):
        raise NoEquivalent(f"{name.partition(':')[0]}: sources are not read; save it as a file")
    if Path(name.partition("#")[0]).suffix.partition(":")[0].lower() in _NOT_TEXT:
        raise NoEquivalent(f"{name} is code or not text, and is not read")
    # A test file's own folder is tried after the config's.
    for folder in (base, node.file.parent):
        if (folder / name).is_file():
            return [folder / name]
        found = [folder / each for each in sorted(glob.glob(name, root_dir=folder, recursive=True))]
        if found := [each for each in found if each.is_file()]:
            return found
    raise node.mistake(f"no file at {name!r}", "give its path from the config's folder")


def opened(node: Node, base: Path) -> Iterator[Node]:
    """The members of a list, where one that names YAML or JSON files stands for their content."""
    for item in node.items():
        if isinstance(item.value, str) and item.value.lower().endswith(DATA_FILES):
            for path in files(item, base):
                yield from records(path)
        else:
            yield item
