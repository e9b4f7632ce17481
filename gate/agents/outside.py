"""What `command` and `http` agents share: the task as JSON, and a way to reach the tools."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from gate.model.config import Config
from gate.model.task import Task
from gate.world.calls import Calls
from gate.world.world import World

if TYPE_CHECKING:
    from gate.world.server import ToolServer

Describe = Callable[[Task], dict[str, Any]]
"""Gives a task as the agent is sent it."""

# An agent that echoed the marker would seem to have passed the plant on to its model.
_SENT = [field.name for field in fields(Task) if field.name != "plant_marker"]
_NO_TOOLS = {"tools_url": None, "mcp_url": None}


class ToolAccess:
    def __init__(self, config: Config) -> None:
        self._has_tools = bool(config.tools)
        self._server: ToolServer | None = None

    async def open(self, stack: AsyncExitStack) -> None:
        if self._has_tools:
            from gate.world.server import ToolServer

            self._server = await stack.enter_async_context(ToolServer())

    @asynccontextmanager
    async def trial(self, world: World) -> AsyncIterator[tuple[Calls, Describe]]:
        async with Calls(world) as calls:
            with self._server.admit(calls) if self._server else nullcontext(_NO_TOOLS) as urls:
                yield calls, lambda task: {name: getattr(task, name) for name in _SENT} | urls
