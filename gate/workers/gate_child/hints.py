"""A tool's JSON Schema, from its hints and docstring. The user's Python may have no pydantic."""

from __future__ import annotations

import inspect
import types
import typing
from typing import Any

SUPPLIED = ("state", "trial_id")
_SIMPLE = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def _object(hints: dict[str, Any], required: list[str]) -> dict[str, Any]:
    properties = {name: schema_of(hint) for name, hint in hints.items()}
    closed = {"required": required, "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def schema_of(hint: Any) -> dict[str, Any]:
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hint is Any or hint is object:
        return {}
    if origin is typing.Annotated:
        notes = [note for note in args[1:] if isinstance(note, str)]
        return {**schema_of(args[0]), **({"description": notes[0]} if notes else {})}
    if origin is typing.Literal:
        return {"type": _SIMPLE[type(args[0])], "enum": list(args)}
    if origin in (typing.Union, getattr(types, "UnionType", typing.Union)):
        return {"anyOf": [schema_of(arg) for arg in args]}
    if origin in _SIMPLE:
        return {"type": _SIMPLE[origin]}
    if origin is list:
        return {"type": "array", "items": schema_of(args[0]) if args else {}}
    if origin is dict:
        return {"type": "object", "additionalProperties": schema_of(args[1]) if args else True}
    if hasattr(hint, "__required_keys__"):
        return _object(typing.get_type_hints(hint), sorted(hint.__required_keys__))
    raise TypeError(f"{hint} is not a JSON type; use str, int, float, bool, list or a TypedDict")


def tool_schema(name: str, function: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters.values()
    asked = [each for each in parameters if each.name not in SUPPLIED]
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in asked):
        raise TypeError(f"{name} takes *args or **kwargs; name each argument")
    required = [each.name for each in asked if each.default is each.empty]
    schema = _object({each.name: hints.get(each.name, Any) for each in asked}, required)
    return {"name": name, "description": inspect.getdoc(function) or "", "parameters": schema}
