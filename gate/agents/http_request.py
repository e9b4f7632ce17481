"""Turns a task into the request that an `http` agent is sent."""

import re
import string
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

from yarl import URL

from gate.model import wire
from gate.model.config import HttpAgent
from gate.model.errors import Mistake
from gate.model.keys import required_variable
from gate.model.template import json_template, text_template
from gate.suite.environment import PLACEHOLDER, is_withheld

_in_url = partial(quote, safe="")
_as_written = partial(quote, safe="%/:?@!$&'()*+,;=[]")
_in_header = partial(quote, safe=string.punctuation.replace("%", "") + " ")


class Request(NamedTuple):
    url: URL
    headers: dict[str, str]
    body: bytes | None


def _variable(found: re.Match[str]) -> str:
    name = found[1]
    if is_withheld(name):
        fix = "give the agent a token of its own under another name"
        raise Mistake.of(f"{name} never reaches your agent", fix)
    if not (value := required_variable(name)).isprintable():
        raise Mistake.of(f"{name} does not fit in a header", "set it to one line of text")
    return value


def _value(task: dict[str, Any], name: str) -> Any:
    if name in task:
        return task[name]
    if (key := name.removeprefix("vars.")) not in task["vars"]:
        cause = f"the request uses {{{{{name}}}}}, which a case does not have"
        raise Mistake.of(cause, f"give every case {key!r} under 'vars:'; it may be null")
    return task["vars"][key]


class RequestTemplate:
    """Reads the environment when it is made, so that a missing key costs nothing."""

    def __init__(self, spec: HttpAgent) -> None:
        written, rest = re.split(r"(?<![:/])(?=[/?]|$)", spec.url.partition("#")[0], maxsplit=1)
        self.origin = URL(written)
        self._prefix = str(self.origin)
        self._rest = text_template(rest, _in_url, _as_written)
        self._headers = {
            name: text_template(value, _in_header, partial(PLACEHOLDER.sub, _variable))
            for name, value in spec.headers.items()
        }
        self._sends_whole_task = spec.sends_whole_task
        self._body = None if spec.body is None else json_template(spec.body)
        is_typed = "content-type" in map(str.lower, spec.headers)
        has_body = spec.sends_whole_task or self._body
        self._usual = {"Content-Type": "application/json"} if has_body and not is_typed else {}

    def fill(self, task: dict[str, Any]) -> Request:
        values = partial(_value, task)
        body = wire.dump(self._body(values)) if self._body else None
        return Request(
            URL(self._prefix + self._rest(values), encoded=True),
            self._usual | {name: value(values) for name, value in self._headers.items()},
            wire.dump(task) if self._sends_whole_task else body,
        )
