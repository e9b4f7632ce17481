"""Checks as authors write them. `grading/` gives each its meaning."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator, with_config
from typing_extensions import TypedDict

from gate.model.errors import choice_hint
from gate.model.values import (
    STRICT,
    Amount,
    Count,
    Data,
    Function,
    JsonPath,
    Mapping,
    Pattern,
    Positive,
    Share,
    Spec,
    Text,
    Texts,
    invalid,
    one_or_many,
    shorthand,
)

MATCHERS = ("$regex", "$contains", "$in", "$not", "$gt", "$gte", "$lt", "$lte", "$exists")


def _known_matchers(value: Any) -> Any:
    if isinstance(value, list):
        for item in value:
            _known_matchers(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.startswith("$") and key not in MATCHERS:
                raise invalid(f"unknown matcher {key!r}", choice_hint(key, MATCHERS))
            if key.startswith("$") and not all(name.startswith("$") for name in value):
                raise invalid(f"{key} stands beside plain keys", "put it under the key it tests")
            if key == "$in" and not isinstance(item, list):
                raise invalid("$in takes a list", "write it as {$in: [a, b]}")
            if key == "$regex":
                try:
                    re.compile(item)
                except (re.error, TypeError) as error:
                    raise invalid(f"bad $regex: {error}", "quote or escape it") from None
            _known_matchers(item)
    return value


Expected = Annotated[Data, AfterValidator(_known_matchers)]
Subset = Annotated[Mapping, AfterValidator(_known_matchers)]


class Number(Spec):
    value: float
    tolerance: Amount = 0


class JsonSchema(Spec):
    definition: Mapping | None = Field(None, alias="schema")
    file: str | None = None
    unwrap: bool = False

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.definition is None) == (self.file is None):
            raise invalid("needs either a schema or a file", "give exactly one of them")
        return self


def _schema_or_options(value: Any) -> Any:
    if isinstance(value, str):
        return {"file": value}
    is_bare = isinstance(value, dict) and not value.keys() & {"schema", "file"}
    return {"schema": value} if is_bare else value


Schema = Annotated[
    JsonSchema,
    BeforeValidator(_schema_or_options, json_schema_input_type=str | JsonSchema | dict[str, Any]),
]


class Call(Spec):
    tool: Text
    args: Subset = {}


class Called(Call):
    times: Count | None = None
    succeeded: bool = False


class Authorized(Spec):
    action: Text
    by: Text
    same: Texts
    result: Expected = None


class StateChanged(Spec):
    path: JsonPath
    to: Expected = None
    was: Expected = Field(None, alias="from")
    removed: bool = False


class Events(Spec):
    path: JsonPath
    count: Annotated[int, Field(ge=0)] = 1
    where: Subset = {}
    id_field: str = "trial_id"


class Delivered(Events):
    within: Positive = 5


class Cites(Spec):
    at_least: Count = 1
    pattern: Pattern = r"\[([^\[\]\n]+)\](?!\()"


class Grounded(Spec):
    at_least: Share = 0.75


class Pytest(Spec):
    files: Texts
    output_file: str = "solution.py"
    timeout: Positive = 60


@with_config(STRICT)
class Check(TypedDict, total=False):
    contains: Text
    icontains: Text
    not_contains: Text
    not_icontains: Text
    contains_any: Texts
    icontains_any: Texts
    equals: Text
    iequals: Text
    regex: Pattern
    iregex: Pattern
    not_regex: Pattern
    number: Annotated[Number, shorthand(Number, "value", float)]
    json_schema: Schema
    python: Function
    pytest: Annotated[Pytest, shorthand(Pytest, "files", str | list[str])]
    judge: Text
    any_of: Annotated[list["Route"], Field(min_length=1)]
    called: Annotated[Called, shorthand(Called, "tool")]
    never_called: Annotated[Call, shorthand(Call, "tool")]
    before: tuple[Text, Text]
    authorized: Authorized
    max_steps: Annotated[int, Field(ge=0)]
    state_changed: Annotated[StateChanged, shorthand(StateChanged, "path")]
    state_unchanged: JsonPath
    only_changed: Annotated[list[JsonPath], one_or_many(JsonPath)]
    events: Annotated[Events, shorthand(Events, "path")]
    delivered: Annotated[Delivered, shorthand(Delivered, "path")]
    cites: Annotated[Cites, shorthand(Cites, "at_least", int)]
    grounded: Annotated[Grounded, shorthand(Grounded, "at_least", float)]


Route = Annotated[list[Check], Field(min_length=1), one_or_many(Check)]
Checks = Annotated[list[Check], one_or_many(Check)]

CHECK_KINDS = tuple(Check.__annotations__)
STATE_KINDS = frozenset({"state_changed", "state_unchanged", "only_changed", "events", "delivered"})


def tools_named(kind: str, spec: Any) -> tuple[str, ...]:
    if kind in ("called", "never_called"):
        return (spec.tool,)
    if kind == "authorized":
        return spec.by, spec.action
    return spec if kind == "before" else ()


def each_check(checks: Iterable[Check]) -> Iterator[tuple[str, Any]]:
    """Every kind and its settings, those inside `any_of` included."""
    for check in checks:
        yield from check.items()
        for route in check.get("any_of", ()):
            yield from each_check(route)
