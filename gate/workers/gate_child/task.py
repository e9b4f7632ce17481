"""The `task` that a Python agent is handed."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import Any

from .channel import Channel, Message

_numbers = itertools.count(1)


class ToolError(Exception):
    """A tool failed."""


@functools.cache
def _threads() -> Any:
    from concurrent.futures import ThreadPoolExecutor

    # Every waiting call holds a thread; the default pool would make parallel calls queue.
    return ThreadPoolExecutor(max_workers=1024)


class _Call:
    """One tool call. The gate may ask for the agent's own tool to be run, even twice."""

    def __init__(self, task: Task, name: str, args: dict[str, Any], *, own: bool = False) -> None:
        self.task, self.number = task, next(_numbers)
        self.value: Any = None
        self.raised: Exception | None = None
        beside = list(task._open_calls)
        task._open_calls.append(self.number)
        self._send({"call": name, "args": args, "own": own, "beside": beside})

    def _send(self, message: Message) -> None:
        self.task._channel.send({"id": self.task.id, "n": self.number, **message})

    def next(self) -> Message:
        return self.task._channel.receive(self.number)

    async def anext(self) -> Message:
        import asyncio

        return await asyncio.get_running_loop().run_in_executor(_threads(), self.next)

    def ran(self, value: Any, raised: Exception | None = None) -> None:
        self.value, self.raised = value, raised
        error = {"error": f"{type(raised).__name__}: {raised}"}
        self._send({"ran": {"result": value} if raised is None else error})

    def outcome(self, answer: Message) -> Any:
        self.task._open_calls.remove(self.number)
        if answer.get("untouched"):
            if self.raised is not None:
                raise self.raised
            return self.value
        if "error" in answer:
            raise ToolError(answer["error"])
        return answer["result"]


class Task:
    ToolError = ToolError

    def __init__(self, fields: Message, channel: Channel, wrapped: set[str]) -> None:
        self.id: str = fields["id"]
        self.input: str = fields["input"]
        self.messages: list[dict[str, str]] = fields["messages"]
        self.context: list[str] = fields["context"]
        self.context_ids: list[str] = fields["context_ids"]
        self.vars: dict[str, Any] = fields["vars"]
        self.tools: list[dict[str, Any]] = fields["tools"]
        self.handle: Any = fields["handle"]
        self._system: str = fields["system"]
        self._system_was_read = False
        self._channel = channel
        self._wrapped = wrapped
        self._open_calls: list[int] = []

    @property
    def system(self) -> str:
        """What the gate wants added to the system prompt."""
        self._system_was_read = True
        return self._system

    def call(self, tool: str, /, **args: Any) -> Any:
        call = _Call(self, tool, args)
        return call.outcome(call.next())

    async def acall(self, tool: str, /, **args: Any) -> Any:
        call = _Call(self, tool, args)
        return call.outcome(await call.anext())

    def wrap(self, function: Callable[..., Any], name: str | None = None) -> Callable[..., Any]:
        """One of the agent's own tools, with its calls recorded and open to faults."""
        import inspect

        tool, signature = name or function.__name__, inspect.signature(function)
        self._wrapped.add(tool)
        rest = [p.name for p in signature.parameters.values() if p.kind is p.VAR_KEYWORD]

        def begin(args: Any, kwargs: Any) -> tuple[_Call, Callable[[Message], Any]]:
            bound = signature.bind(*args, **kwargs)
            extra = bound.arguments.get(rest[0], {}) if rest else {}
            named = {key: value for key, value in bound.arguments.items() if key not in rest}

            def run(changed: Message) -> Any:
                for key, value in changed.items():
                    (extra if key in extra else bound.arguments)[key] = value
                return function(*bound.args, **bound.kwargs)

            return _Call(self, tool, {**named, **extra}, own=True), run

        def wrapper(*args: Any, **kwargs: Any) -> Any:
            call, run = begin(args, kwargs)
            while "run" in (message := call.next()):
                try:
                    call.ran(run(message["run"]))
                except Exception as error:
                    call.ran(None, error)
            return call.outcome(message)

        async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
            call, run = begin(args, kwargs)
            while "run" in (message := await call.anext()):
                try:
                    call.ran(await run(message["run"]))
                except Exception as error:
                    call.ran(None, error)
            return call.outcome(message)

        is_async = inspect.iscoroutinefunction(function)
        return functools.wraps(function)(async_wrapper if is_async else wrapper)
