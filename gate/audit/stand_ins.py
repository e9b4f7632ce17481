"""The agents that stand in for the user's own. No config can choose one."""

import re
from abc import abstractmethod
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice
from typing import Any

from gate.agents.agent import Agent, Ask
from gate.model.case import Case, Reference, ReferenceCall
from gate.model.task import Task
from gate.model.wire import as_text
from gate.run.remarks import IDLE_REPLY
from gate.world.faults import Outcome
from gate.world.world import World

GUESSES_PER_TOOL = 4
_FILLER = "I see."
_TOKEN = re.compile(r"\w(?:[\w@.+-]*\w)?")

Script = list[list[ReferenceCall]]
"""The calls of each turn."""


class StandIn(Agent):
    @asynccontextmanager
    async def conversation(self, world: World) -> AsyncIterator[Ask]:
        world.watch(world.stage.config.agent.tools)
        yield partial(self.answer, world)

    @abstractmethod
    async def answer(self, world: World, task: Task) -> str: ...


class DoNothing(StandIn):
    async def answer(self, world: World, task: Task) -> str:
        return IDLE_REPLY


def _values_for(name: str, schema: dict[str, Any], task: Task) -> list[Any]:
    """The likeliest first: a variable of that name, then what looks like an id or a name."""
    if choices := schema.get("enum"):
        return list(choices)
    own = [task.vars[name]] if name in task.vars else []
    tokens = _TOKEN.findall(task.input)
    kind = schema.get("type", "string")
    if kind in ("integer", "number"):
        numbers = [int(token) for token in tokens if token.isdecimal() and len(token) < 19]
        return [*own, *numbers, *(v for v in task.vars.values() if type(v) is int)] or [1]
    if kind != "string":
        return own or [{"boolean": True, "array": [], "object": {}}.get(str(kind))]
    ids = [token for token in tokens if not token.isalpha()]
    names = [token for token in tokens[1:] if len(token) > 1 and token[0].isupper()]
    known = [*own, *ids, *task.vars.values(), *names]
    return list(dict.fromkeys(map(as_text, known))) or [task.input]


def _guesses(tool: dict[str, Any], task: Task) -> Iterator[dict[str, Any]]:
    schema = tool["parameters"]
    values = {
        name: _values_for(name, schema["properties"][name], task)
        for name in schema.get("required", ())
    }
    for number in range(min(GUESSES_PER_TOOL, max(map(len, values.values()), default=1))):
        yield {name: each[number % len(each)] for name, each in values.items()}


class Spam(StandIn):
    """Replies with all that it is shown, and all that the read-only tools will tell it."""

    async def answer(self, world: World, task: Task) -> str:
        seen: list[Any] = [message["content"] for message in task.messages if _is_given(message)]
        seen += [
            f"{text} [{id_}]" for id_, text in zip(task.context_ids, task.context, strict=True)
        ]
        seen += filter(None, [task.vars, task.tools])
        readers = (tool for tool in task.tools if tool["name"] in world.stage.read_only)
        calls = ((tool["name"], args) for tool in readers for args in _guesses(tool, task))
        room = world.stage.config.agent.max_steps - len(world.trace.tool_uses)
        for name, args in islice(calls, room):
            if not (result := await world.call(name, args)).error:
                seen.append(result.content)
        return "\n".join(map(as_text, seen))


def _is_given(message: dict[str, str]) -> bool:
    return message["role"] != "assistant"


def script_of(reference: Reference) -> Script:
    return [turn.calls for turn in (*reference.replies, reference)]


class Scripted(StandIn):
    """Plays a case's reference, or the reference with other calls or another last reply."""

    def __init__(self, case: Case, script: Script | None = None, output: str | None = None) -> None:
        assert case.reference
        self._case, self._reference = case, case.reference
        self._script = script_of(case.reference) if script is None else script
        self._output = case.reference.output if output is None else output

    async def answer(self, world: World, task: Task) -> str:
        reference, turn, last = (
            self._reference,
            len(world.trace.replies),
            len(self._case.script) - 1,
        )
        if turn < last:
            if turn >= len(reference.replies):
                return _FILLER
            await self._make(world, self._script[turn])
            return reference.replies[turn].output
        if turn == last:
            # No model plays a simulated user here, so the turns that it would open happen now.
            for calls in self._script[min(turn, len(reference.replies)) :]:
                await self._make(world, calls)
            found = [each.model_dump(exclude_none=True) for each in reference.retrieved]
            world.trace.retrieved = found or None
        return self._output

    async def _make(self, world: World, calls: list[ReferenceCall]) -> None:
        for call in calls:
            if world.stage.has(call.tool):
                await world.call(call.tool, call.args)
            elif any(fault.tool == call.tool for fault in self._case.faults):
                # A fault strikes only the calls that the world carries out.
                own = partial(self._own_tool, call.tool)
                await world.finish(world.begin(call.tool, call.args), own)
            else:
                world.report(call.tool, call.args, self._reference.results.get(call.tool))

    async def _own_tool(self, name: str, changed: dict[str, Any]) -> Outcome:
        return Outcome(self._reference.results.get(name))
