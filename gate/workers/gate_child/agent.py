"""Serves a Python agent: one task at a time, until the gate hangs up."""

from __future__ import annotations

import os
import sys
from types import FunctionType
from typing import Any

from .channel import Channel, Message, describe, load_module, settled
from .outages import provider_trouble
from .tap import Tap
from .task import Task

_TAKES_ANY_NUMBER = 0x04  # inspect.CO_VARARGS, without the time that importing inspect takes


def _streamed(value: Any, task: Task) -> Any:
    """A generator's pieces of text, joined. The gate hears of the first at once."""
    pieces: list[str] = []

    def take(piece: str) -> None:
        if piece and not pieces:
            task._channel.send({"id": task.id, "delta": piece})
        if piece:
            pieces.append(piece)

    async def drain() -> None:
        async for piece in value:
            take(piece)

    if hasattr(value, "__anext__"):
        settled(drain())
    elif hasattr(value, "__next__"):
        for piece in value:
            take(piece)
    else:
        return value
    return "".join(pieces)


def _reply(function: Any, task: Task) -> Message:
    try:
        value = _streamed(settled(function(task)), task)
    except BaseException as error:
        return {"crashed": describe(error), "provider": provider_trouble(error)}
    if isinstance(value, dict) and value.keys() & {"output", "tool_calls", "unavailable"}:
        return value
    return {"output": value}


def _takes_task(function: Any) -> bool:
    if not isinstance(function, FunctionType):
        return callable(function)
    code = function.__code__
    required = code.co_argcount - len(function.__defaults__ or ())
    return required <= 1 and bool(code.co_argcount or code.co_flags & _TAKES_ANY_NUMBER)


def main(reference: str) -> None:
    channel, tap = Channel(), Tap()
    file, _, name = reference.rpartition(":")
    sys.path[:0] = [os.getcwd(), os.path.dirname(os.path.abspath(file))]
    try:
        function = getattr(load_module(file), name, None)
    except BaseException as error:
        channel.send({"broken": describe(error)})
        return
    if not _takes_task(function):
        fix = f"define `{name}(task)`, which reads `task.input` and returns the reply"
        channel.send({"broken": f"it has no function {name} that takes one argument", "fix": fix})
        return
    channel.send({"ready": True})
    while True:
        fields = channel.receive()
        wrapped: set[str] = set()
        task = Task(fields, channel, wrapped)
        tap.watch(fields["plant_marker"])
        reply = _reply(function, task)
        ours: Message = {"id": task.id}
        if wrapped:
            ours["wrapped"] = sorted(wrapped)
        if tap.marker:
            ours["plant_reached"] = task._system_was_read and tap.vouches
        try:
            channel.send({"reply": reply, **ours})
        except (TypeError, ValueError, RecursionError) as error:
            channel.send({"reply": {"crashed": f"its reply is not JSON: {error}"}, **ours})
