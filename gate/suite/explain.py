"""Turns pydantic's validation errors into place, cause and fix."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gate.model.checks import CHECK_KINDS, Check
from gate.model.errors import Problem, choice_hint
from gate.model.values import NOT_BLANK
from gate.model.wire import clip
from gate.suite.yaml_reader import Place

_NOT_KEYS = ("", "[]", "[key]")
# What people bring from other tools, where the nearest spelling would mislead.
_ELSEWHERE = {
    **dict.fromkeys(("contains_all", "icontains_all"), "write one 'contains' for each text"),
    **dict.fromkeys(("assert", "assertions"), "rename it to 'checks', or use `import promptfoo`"),
    **dict.fromkeys(("type", "value"), "write a check as '- contains: text'"),
    **dict.fromkeys(("llm-rubric", "llm_rubric"), "rename it to 'judge'"),
    **dict.fromkeys(("question", "prompt", "query"), "what the user says goes under 'input'"),
    **dict.fromkeys(("expected", "expected_output"), "use a check, such as 'equals' or 'contains'"),
    **dict.fromkeys(("temperature", "max_tokens", "top_p", "seed"), "put it under 'params'"),
    **dict.fromkeys(("remarks", "comment", "description"), "rename it to 'notes'"),
    "system_prompt": "put the text in a file, and name that under 'system_prompt_file'",
    "api_key": "keep the key in a variable, and give its name under 'api_key_env'",
}
_SHAPES = {
    "float": "write a bare number, such as 0.9 or 1250.5: no unit, no %, no comma",
    "int": "write a whole number, with no unit",
    "date": "write the date as 2027-03-01",
    "bool": "write true or false",
    "string": "give one text; for several, repeat the entry",
    "list": "write it as [a, b]",
    "tuple": "write it as [a, b]",
    "less_than": "lower it; a share runs from 0 to 1, so 90% is 0.9",
    "greater_than": "raise it",
}


def key_hint(key: str, known: Iterable[str]) -> str:
    return _ELSEWHERE.get(key) or choice_hint(key, known)


def _fields(holder: Any) -> dict[str, Any]:
    if holder is Check:
        return Check.__annotations__ | {"any_of": Check}
    return {field.alias or name: field.annotation for name, field in holder.model_fields.items()}


def _holder_in(annotation: Any) -> Any:
    if annotation is Check or (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return annotation
    return next(filter(None, map(_holder_in, get_args(annotation))), None)


def _holder_at(model: type[BaseModel], place: Place) -> Any:
    holder: Any = model
    for key in place:
        holder = _holder_in(_fields(holder).get(str(key))) or holder
    return holder


def _unknown_key(model: type[BaseModel], place: Place) -> tuple[str, str]:
    key, holder = str(place[-1]), _holder_at(model, place[:-1])
    fields = _fields(holder)
    if holder is Check:
        if key in model.model_fields:
            return f"{key!r} is not a check", "indent it in line with 'checks:'"
        return f"unknown check {key!r}", key_hint(key, fields)
    if key in CHECK_KINDS and "checks" in fields:
        return f"the check {key!r} stands outside 'checks'", "move it into the 'checks:' list"
    return f"unknown key {key!r}", key_hint(key, fields)


def _cause_and_fix(model: type[BaseModel], place: Place, error: ErrorDetails) -> tuple[str, str]:
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    names = [part for part in place if isinstance(part, str)]
    key = "number" if names[-2:] == ["number", "value"] else next(reversed(names), None)
    subject = repr(key) if key else "it"
    if kind == "mistake":
        return f"{key}: {context['cause']}" if key else context["cause"], context["fix"]
    if kind == "extra_forbidden":
        return _unknown_key(model, place)
    if kind == "missing":
        return f"{subject} is missing a value", "add it"
    if given is None or context.get("pattern") == NOT_BLANK:
        why = ", and a blank expectation would pass anything" if key in CHECK_KINDS else ""
        return f"{subject} is blank{why}", "give it a value, or remove it"
    if kind == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{subject} cannot be {clip(repr(given), 60)}", choice_hint(str(given), choices)
    if kind == "string_type" and isinstance(given, dict):
        inner = next(iter(given), "")
        fix = f"indent {inner!r} in line with {subject}, or put the text in quotes"
        return f"{subject} should be text, but holds the key {inner!r}", fix
    wanted = error["msg"].removeprefix("Input ").partition(" or instance of")[0]
    wanted = wanted.replace("a valid dictionary", "a mapping of keys").replace("tuple", "list")
    shape = next((fix for start, fix in _SHAPES.items() if kind.startswith(start)), "correct it")
    return f"{subject}: {wanted}, not {clip(repr(given), 60)}", shape


def explain(
    error: ValidationError,
    model: type[BaseModel],
    file: str,
    line: Callable[[Place], int | None],
    where: str = "",
) -> Iterator[Problem]:
    """`where` ends each cause, as in " in case 'refund-once'"."""
    for detail in error.errors():
        place = tuple(part for part in detail["loc"] if part not in _NOT_KEYS)
        cause, fix = _cause_and_fix(model, place, detail)
        yield Problem(cause + where, fix, file, line(place))
