"""`python` and `command` agents: children that take one task at a time."""

import asyncio
import shlex
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from time import monotonic
from typing import Self

from gate.agents.agent import Agent, Ask
from gate.agents.exchange import Exchange
from gate.agents.outside import ToolAccess
from gate.agents.reply import take_reply
from gate.llm.throttle import Throttle
from gate.model import wire
from gate.model.config import Config
from gate.model.errors import AgentFailed, Mistake
from gate.model.task import Task
from gate.workers.child import Child, ChildEnded, Launch, Message
from gate.workers.pool import Pool
from gate.workers.python import loaded
from gate.world.calls import Calls
from gate.world.world import World


class _ProcessAgent(Agent):
    """One child serves all turns of a trial, so that it can keep a session under `task.id`."""

    def __init__(self, config: Config, launch: Launch) -> None:
        self.throttle = Throttle(config.concurrency, config.rate_limit)
        self._spec = config.agent
        self._launch = launch
        self._pool = Pool(self._start, config.concurrency)

    async def __aenter__(self) -> Self:
        await self._pool.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.close()

    @abstractmethod
    async def _start(self) -> Child: ...

    async def _take_child(self, world: World) -> Child:
        try:
            return await self._pool.take(world.clock)
        except Mistake as mistake:
            raise AgentFailed(f"could not start again: {mistake.problems[0].cause}") from None


async def _turn(child: Child, exchange: Exchange, sent: object, world: World) -> Message:
    try:
        message = await exchange.run(sent, world.trace.id)
    except BaseException:
        child.kill()
        raise
    child.tasks_served += 1
    if isinstance(wrapped := message.get("wrapped"), list):
        world.watch(list(map(str, wrapped)))
    return message


class PythonAgent(_ProcessAgent):
    async def _start(self) -> Child:
        child = Child(self._launch, self._launch.python_main("agent", self._spec.python or ""))
        await loaded(child, f"the agent {self._spec.python}")
        return child

    @asynccontextmanager
    async def conversation(self, world: World) -> AsyncIterator[Ask]:
        async def ask(task: Task) -> str:
            try:
                message = await _turn(child, Exchange(child, calls), task, world)
            except ChildEnded as ending:
                raise AgentFailed(str(ending)) from None
            if message.get("plant_reached"):
                world.trace.plant_reached = True
            return take_reply(world, message["reply"])

        child = await self._take_child(world)
        try:
            async with Calls(world, names_neighbours=True) as calls:
                yield ask
        finally:
            self._pool.give_back(child)


def _last_words(exchange: Exchange) -> str:
    line = exchange.passed_over
    return f'; its last line is no reply {{"id", "output"}}: {wire.as_text(line)}' if line else ""


class CommandAgent(_ProcessAgent):
    def __init__(self, config: Config, launch: Launch) -> None:
        super().__init__(config, launch)
        self._access = ToolAccess(config)
        self._stack = AsyncExitStack()
        self._can_start = False
        self._probing = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await super().__aenter__()
        await self._access.open(self._stack)
        return self

    async def __aexit__(self, *_: object) -> None:
        await super().__aexit__()
        await self._stack.aclose()

    async def _start(self) -> Child:
        return Child(self._launch, self._spec.command or [])

    @asynccontextmanager
    async def conversation(self, world: World) -> AsyncIterator[Ask]:
        child = await self._take_child(world)

        async def ask(task: Task) -> str:
            nonlocal child
            exchange, made, started = Exchange(child, calls), calls.made, monotonic()
            try:
                message = await _turn(child, exchange, describe(task), world)
            except ChildEnded as ending:
                is_idle = calls.made == made
                if child.tasks_served and child.exit_status == 0 and is_idle:
                    # A program that takes one task was on its way out.
                    self._pool.give_back(child)
                    child = await self._take_child(world)
                    return await ask(task)
                if is_idle:
                    with world.clock.paused():
                        await self._require_start(2 * (monotonic() - started) + 0.5)
                raise AgentFailed(f"{ending}{_last_words(exchange)}") from None
            except asyncio.CancelledError:
                if world.clock.limit.expired() and (words := _last_words(exchange)):
                    limit = world.clock.seconds
                    raise AgentFailed(f"ran past the time limit of {limit:g} s{words}") from None
                raise
            self._can_start = True
            return take_reply(world, message)

        try:
            async with self._access.trial(world) as (calls, describe):
                yield ask
        finally:
            self._pool.give_back(child)

    async def _require_start(self, seconds: float) -> None:
        """A program that ends even when it is given no task is broken, whatever the case."""
        async with self._probing:
            if self._can_start:
                return
            child = await self._start()
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        while True:
                            await child.receive()
            except ChildEnded as ending:
                command = shlex.join(self._spec.command or ())
                cause = f"the agent `{command}` cannot start: before it got a task, it {ending}"
                fix = "mend it, so that it waits for a line of JSON on standard input"
                raise Mistake.of(cause, fix) from None
            finally:
                child.kill()
            self._can_start = True
