"""The user's JSON Schemas, as validators that fetch nothing."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gate.model import wire
from gate.model.checks import JsonSchema
from gate.model.values import typed
from gate.suite.text import read_text
from gate.suite.yaml_reader import parse_yaml

if TYPE_CHECKING:
    from jsonschema.protocols import Validator


def definition_of(spec: JsonSchema, root: Path) -> Any:
    if spec.file is None:
        return spec.definition
    return typed(parse_yaml(read_text(root / spec.file, spec.file), spec.file).value)


def validator_for(definition: Any) -> "Validator":
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    dialect = validators.validator_for(definition, default=Draft202012Validator)
    # With a registry of its own, jsonschema no longer follows a $ref over the network.
    return dialect(definition, registry=Registry(), format_checker=dialect.FORMAT_CHECKER)


def violation(validator: "Validator", value: Any) -> str | None:
    from jsonschema.exceptions import best_match

    error = best_match(validator.iter_errors(value))
    return None if error is None else f"{error.json_path}: {error.message}"


class Contract:
    """A schema that a reply's text must meet."""

    def __init__(self, spec: JsonSchema, root: Path) -> None:
        self.definition = definition_of(spec, root)
        self._validator = validator_for(self.definition)
        self._unwrap = spec.unwrap

    def flaw_in(self, text: str) -> str | None:
        inner = wire.unfenced(text)
        if inner is not None and not self._unwrap:
            return "the JSON is inside a Markdown fence (`unwrap: true` accepts that)"
        try:
            value = wire.parse(text if inner is None else inner)
        except ValueError as error:
            return f"the reply is not JSON: {error}"
        flaw = violation(self._validator, value)
        return flaw and f"the reply breaks the schema at {flaw}"


_SCHEMAS_BY_NAME = ("properties", "patternProperties", "$defs", "definitions")
_VALUES = ("const", "enum", "default", "examples")
_NOTES = ("title", "description", "name", "strict", "nullable", "example", "then", "else")


def _keywords(node: Any) -> Iterator[tuple[str, Any]]:
    """Of a schema and all schemas inside it."""
    for item in node if isinstance(node, list) else ():
        yield from _keywords(item)
    for key, value in node.items() if isinstance(node, dict) else ():
        yield key, value
        if key in _SCHEMAS_BY_NAME and isinstance(value, dict):
            yield from _keywords(list(value.values()))
        elif key not in (*_VALUES, "dependentRequired", "dependentSchemas", "dependencies"):
            yield from _keywords(value)


def flaw_in(definition: Any) -> tuple[str, str] | None:
    """The cause and the fix, where a schema is broken or would pass anything."""
    from difflib import get_close_matches

    from jsonschema import SchemaError

    if not isinstance(definition, dict):
        return "the schema is not a mapping", "start it with 'type:'"
    validator = validator_for(definition)
    try:
        validator.check_schema(definition)
    except SchemaError as error:
        return f"not a valid JSON Schema: {error.message}", f"mend {error.json_path}"
    known = {
        *validator.VALIDATORS,
        *_SCHEMAS_BY_NAME,
        *_VALUES,
        *_NOTES,
        "minContains",
        "maxContains",
    }
    for key, value in _keywords(definition):
        if key == "$ref" and not str(value).startswith("#"):
            cause = f"the $ref {value!r} points outside the schema, and nothing is fetched"
            return cause, "copy that part into $defs"
        # JSON Schema passes over a keyword that it does not know.
        if key not in known and (close := get_close_matches(key, known, 1, 0.85)):
            return f"the schema has no keyword {key!r}", f"rename it to {close[0]!r}"
    if definition.keys().isdisjoint(validator.VALIDATORS):
        return "the schema demands nothing", "add 'type:', 'required:' or another rule"
    return None
