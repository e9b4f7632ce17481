"""What the runner needs of an agent."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Self

from gate.llm.throttle import Throttle
from gate.model.task import Task
from gate.world.world import World

Ask = Callable[[Task], Awaitable[str]]
"""Takes one turn and gives the reply. Raises AgentFailed or Unavailable."""


class Agent(ABC):
    """Use with `async with`. An agent with a `throttle` has whole trials paced and retried."""

    throttle: Throttle | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        return None

    @abstractmethod
    def conversation(self, world: World) -> AbstractAsyncContextManager[Ask]:
        """One trial. Its calls, usage and flags go into `world.trace`."""
