"""Serves the suite's own Python: tools, hooks and checks."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import re
import sys
import textwrap
from importlib.machinery import PathFinder, SourceFileLoader
from typing import Any

from .channel import Channel, Message, describe, load_module, settled
from .hints import SUPPLIED, tool_schema

_INSTALLED = re.compile(r"/(site-packages|dist-packages|lib-dynload)/")


class Record(dict[str, Any]):
    """Reads as `trace.output` and as `trace["output"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"no {name!r} here; there are {', '.join(self)}")
        return self[name]


class _FromSource(SourceFileLoader):
    """The lock leaves out __pycache__, so what is in there must not run."""

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self.get_data(self.path), self.path)


class _ProjectImports:
    def __init__(self, locked: list[str], only_locked: bool) -> None:
        self.locked, self.only_locked = set(locked), only_locked
        self.library = os.path.dirname(os.__file__) + os.sep

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        # Every later finder, because an editable install brings one of its own.
        finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in finders)), None)
        origin = spec.origin if spec and spec.has_location else None
        if not (spec and origin) or origin.startswith(self.library) or _INSTALLED.search(origin):
            return spec
        relative = os.path.relpath(origin)
        if relative in self.locked and origin.endswith(".py"):
            spec.loader = _FromSource(name, origin)
        elif self.only_locked and relative not in self.locked and os.path.getsize(origin):
            raise ImportError(f"{relative} is not locked; add it to lock.protect")
        return spec


@functools.cache
def _module(file: str) -> Any:
    # Last on the path, so that no project file can stand in for a library.
    sys.path.append(os.path.dirname(os.path.abspath(file)))
    return load_module(file, _FromSource)


def _function(reference: str) -> Any:
    file, _, name = reference.rpartition(":")
    return getattr(_module(file), name)


def _load(request: Message) -> Message:
    for reference in request["functions"]:
        _function(reference)
    file = request.get("tools_file")
    tools = [tool_schema(name, _function(f"{file}:{name}")) for name in request.get("tools", ())]
    read_only = getattr(_module(file), "READ_ONLY", ()) if file else ()
    return {"tools": tools, "read_only": [getattr(each, "__name__", each) for each in read_only]}


@functools.cache
def _supplied_to(function: Any) -> list[str]:
    return [name for name in SUPPLIED if name in inspect.signature(function).parameters]


def _call(request: Message) -> Message:
    function = _function(request["function"])
    supplied = {name: request[name] for name in _supplied_to(function)}
    try:
        result = settled(function(**supplied, **request["args"]))
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}", "detail": describe(error)}
    return {"result": result, "state": request["state"]}


@functools.cache
def _speaks_by_asserting(function: Any) -> bool:
    """Only then is None a pass; otherwise it is a forgotten return, or a search with no match."""
    nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
    return not returns and any(isinstance(node, (ast.Assert, ast.Raise)) for node in nodes)


def _check(request: Message) -> Message:
    function = _function(request["function"])
    trace = Record(request["trace"], steps=[Record(step) for step in request["trace"]["steps"]])
    try:
        value = settled(function(trace))
    except AssertionError as error:
        return {"passed": False, "reason": str(error) or describe(error)}
    if value is None and _speaks_by_asserting(function):
        value = True
    if type(value).__name__ not in ("bool", "bool_"):
        raise TypeError(f"a check returns True or False, not {type(value).__name__}")
    return {"passed": bool(value)}


def main() -> None:
    channel = Channel()
    start = channel.receive()
    sys.dont_write_bytecode = True
    sys.path.append(os.getcwd())
    imports = _ProjectImports(start["locked"], start["only_locked"])
    sys.meta_path.insert(sys.meta_path.index(PathFinder), imports)
    try:
        channel.send({"ready": _load(start)})
    except BaseException as error:
        channel.send({"broken": describe(error)})
        return
    while True:
        request = channel.receive()
        try:
            channel.send(_check(request) if "trace" in request else _call(request))
        except BaseException as error:
            channel.send({"broken": describe(error)})
