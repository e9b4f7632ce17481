"""YAML whose values keep their spelling, with line numbers and limits.

PyYAML's own loaders turn `no` into false and `0755` into 493, and keep the last of two equal
keys. So this builds values from its parser's events.
"""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from gate.model import limits
from gate.model.errors import Mistake
from gate.model.values import KEYWORDS, Plain

Place = tuple[str | int, ...]

_JSON_TYPED = re.compile("|".join([r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?", *KEYWORDS]), re.ASCII)
_NUMBER_SIGN = re.compile(r" #[A-Z]?\d")
_KEY = re.compile(r"[\s-]*([a-z_]+):")


@dataclass(slots=True)
class Parsed:
    value: Any
    lines: dict[Place, int]


class _Builder:
    def __init__(self, text: str, name: str, line_depth: int) -> None:
        self.next = yaml.CBaseLoader(text).get_event
        self.name = name
        self.line_depth = line_depth
        self.lines: dict[Place, int] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0
        self.repeated = 0
        self.rows = text.split("\n") if _NUMBER_SIGN.search(text) else []

    def refuse(self, event: Any, cause: str, fix: str) -> Mistake:
        return Mistake.of(cause, fix, self.name, event.start_mark.line + 1)

    def document(self) -> Any:
        self.next()
        if type(self.next()) is yaml.StreamEndEvent:
            return None
        value = self.node(self.next(), ())
        self.next()
        while type(event := self.next()) is not yaml.StreamEndEvent:
            if self.node(self.next(), ()) is not None:
                raise self.refuse(event, "a second YAML document", "remove the '---' line")
            self.next()
        return value

    def node(self, event: Any, place: Place) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self.alias(event)
        start = self.values
        self.values += 1
        if kind is yaml.ScalarEvent:
            value = event.value
            if event.tag not in (None, "tag:yaml.org,2002:str"):
                raise self.refuse(event, f"YAML tag {event.tag!r}", "put the value in quotes")
            if not event.style and not event.tag:
                if self.rows and value and self.is_cut_short(event):
                    fix = "put the text in quotes, or a space after the # of a comment"
                    raise self.refuse(
                        event, "a # starts a comment, which cuts this text short", fix
                    )
                value = Plain(value) if _JSON_TYPED.fullmatch(value) else value or None
        elif len(place) >= limits.NESTING:
            raise self.refuse(event, f"nested deeper than {limits.NESTING} levels", "flatten it")
        else:
            value = self.mapping(place) if kind is yaml.MappingStartEvent else self.sequence(place)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - start
        return value

    def is_cut_short(self, event: Any) -> bool:
        """As in `Refund order #12`."""
        end = event.end_mark
        return any(
            _NUMBER_SIGN.match(row, end.column) for row in self.rows[end.line : end.line + 1]
        )

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self.refuse(event, f"no anchor &{event.anchor}", "define it first, or add quotes")
        value, size = self.anchors[event.anchor]
        self.values += size
        self.repeated += size
        if self.repeated > limits.ALIAS_VALUES:
            cause = f"aliases expand to more than {limits.ALIAS_VALUES:,} values"
            raise self.refuse(event, cause, "use fewer aliases inside anchors")
        return value

    def sequence(self, place: Place) -> list[Any]:
        items: list[Any] = []
        while type(event := self.next()) is not yaml.SequenceEndEvent:
            items.append(self.node(event, self.enter(place, len(items), event)))
        return items

    def mapping(self, place: Place) -> dict[str, Any]:
        items: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while type(event := self.next()) is not yaml.MappingEndEvent:
            if type(event) is not yaml.ScalarEvent:
                raise self.refuse(event, "a key that is not text", "put quotes around {{ … }}")
            key = event.value
            if key in items:
                raise self.refuse(event, f"the key {key!r} stands twice", "remove one of them")
            value = self.node(self.next(), self.enter(place, key, event))
            if key != "<<":
                items[key] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise self.refuse(event, "'<<' merges mappings only", "point it at a mapping")
                merged = source | merged
        return merged | items if merged else items

    def enter(self, place: Place, key: str | int, event: Any) -> Place:
        inner = (*place, key)
        if len(place) < self.line_depth:
            self.lines[inner] = event.start_mark.line + 1
        return inner


def parse_yaml(text: str, name: str, line_depth: int = limits.NESTING) -> Parsed:
    """Numbers and keywords come back as `Plain`; `typed` gives them their JSON values."""
    builder = _Builder(text, name, line_depth)
    try:
        return Parsed(builder.document(), builder.lines)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"not valid YAML: {getattr(error, 'problem', None) or error}"
        key = mark and _KEY.match([*text.split("\n"), ""][mark.line])
        subject = f"'{key[1]}'" if key else "each key"
        fix = f"indent {subject} with spaces, in line with its siblings; quote text that holds ': '"
        raise Mistake.of(cause, fix, name, mark and mark.line + 1) from None


def line_of(lines: dict[Place, int], place: Place) -> int | None:
    """The line of a place, or of the nearest thing that holds it."""
    return next((lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in lines), None)
