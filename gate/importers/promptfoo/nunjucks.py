"""Nunjucks templates, rendered in Jinja's sandbox with JavaScript's way of printing values."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any

from jinja2 import ChainableUndefined, Template, TemplateError, Undefined, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from gate.importers.promptfoo.source import NoEquivalent
from gate.model import wire
from gate.model.values import KEYWORDS, Plain, typed


class _Array(list[Any]):
    def __bool__(self) -> bool:
        """In JavaScript an empty array is true."""
        return True


class _Environment(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, dict):
            return obj.get(attribute, self.undefined(name=attribute))
        if attribute == "length" and isinstance(obj, str | list):
            return len(obj)
        if isinstance(obj, str | list):
            # Python's methods of the same name, such as replace, do something else.
            return self.undefined(name=attribute)
        return super().getattr(obj, attribute)


def as_variable(value: Any) -> Any:
    """Numbers keep their spelling: `1.10` is not printed as `1.1`."""
    if isinstance(value, Plain):
        return typed(value) if value in KEYWORDS or printed(typed(value)) == value else str(value)
    if isinstance(value, dict):
        return {key: as_variable(item) for key, item in value.items()}
    return _Array(map(as_variable, value)) if isinstance(value, list) else value


def printed(value: Any) -> str:
    if value is None or isinstance(value, Undefined):
        return ""
    if isinstance(value, list):
        return ",".join(map(printed, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(wire.as_text(value))


@cache
def _environment() -> _Environment:
    environment = _Environment(
        undefined=ChainableUndefined, finalize=printed, keep_trailing_newline=True
    )
    environment.filters.update(
        dump=lambda value: "" if isinstance(value, Undefined) else wire.dump(value).decode(),
        load=lambda text: as_variable(wire.parse(text)),
        pairs=lambda value: value.items() if isinstance(value, dict) else value,
    )
    return environment


@lru_cache(maxsize=1024)
def _compiled(source: str) -> tuple[Template, frozenset[str]]:
    environment = _environment()
    try:
        tree = environment.parse(re.sub(r"(\{%-?\s*)elseif\b", r"\1elif", source))
        for loop in tree.find_all(nodes.For):
            if isinstance(loop.target, nodes.Tuple):
                loop.iter = nodes.Filter(loop.iter, "pairs", [], [], None, None)
        tree.set_environment(environment)
        return environment.from_string(tree), frozenset(meta.find_undeclared_variables(tree))
    except (TemplateError, RecursionError) as error:
        raise NoEquivalent(f"its template cannot be read: {error}") from None


def names_in(source: str) -> frozenset[str]:
    return _compiled(source)[1]


def render(source: str, variables: dict[str, Any], live: Collection[str] = ()) -> str:
    """`live` names the variables that get their value only while promptfoo runs."""
    if "{" not in source:
        return source
    template, names = _compiled(source)
    if needed := sorted(names & {"env", "_conversation", *live} - variables.keys()):
        raise NoEquivalent(f"its template reads '{needed[0]}', which is known only during a run")
    try:
        return template.render(variables)
    except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        raise NoEquivalent(f"its template cannot be rendered: {error}") from None


def render_all(value: Any, variables: dict[str, Any], live: Collection[str] = ()) -> Any:
    if isinstance(value, dict):
        return {key: render_all(item, variables, live) for key, item in value.items()}
    if isinstance(value, list):
        return [render_all(item, variables, live) for item in value]
    return render(value, variables, live) if isinstance(value, str) else value
