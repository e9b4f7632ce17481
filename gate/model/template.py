"""Request templates. Each is filled in one pass, so what goes in is never read as a template."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from gate.model.errors import choice_hint
from gate.model.values import invalid
from gate.model.wire import as_text

Values = Callable[[str], Any]
"""Gives the value of a placeholder, by its name."""

NAMES = (
    *("input", "messages", "system", "context", "context_ids", "vars", "id", "handle"),
    *("tools", "tools_url", "mcp_url"),
)
_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")


def names_in(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield from map(str.strip, _PLACEHOLDER.findall(template))
    elif isinstance(template, dict | list):
        for item in [*template, *template.values()] if isinstance(template, dict) else template:
            yield from names_in(item)


def known_names(template: Any) -> Any:
    for name in names_in(template):
        if name not in NAMES and not re.fullmatch(r"vars\..+", name):
            raise invalid(f"unknown placeholder {{{{{name}}}}}", choice_hint(name, NAMES))
    return template


def text_template(
    template: str, escape: Callable[[str], str] = str, literal: Callable[[str], str] = str
) -> Callable[[Values], str]:
    """`escape` is applied to each value; `literal`, once and at once, to the text between them."""
    parts = _PLACEHOLDER.split(template)
    first, *later = map(literal, parts[::2])
    pairs = list(zip(map(str.strip, parts[1::2]), later, strict=True))

    def fill(values: Values) -> str:
        text = first
        for name, after in pairs:
            value = values(name)
            text += ("" if value is None else escape(as_text(value))) + after
        return text

    return fill


def json_template(template: Any) -> Callable[[Values], Any]:
    """A string that is one placeholder and nothing else takes on the value's JSON type."""
    if not any(True for _ in names_in(template)):
        return lambda _: template
    if isinstance(template, dict):
        pairs = [(text_template(key), json_template(item)) for key, item in template.items()]
        return lambda values: {key(values): item(values) for key, item in pairs}
    if isinstance(template, list):
        items = [json_template(item) for item in template]
        return lambda values: [item(values) for item in items]
    if whole := _PLACEHOLDER.fullmatch(template):
        name = whole[1].strip()
        return lambda values: values(name)
    return text_template(template)
