"""`python` and `command` agents: children that take one task at a time, as lines of JSON."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Self

from gate.agents.agent import Agent, Ask
from gate.agents.reply import take_reply
from gate.llm.throttle import Throttle
from gate.model.config import Config
from gate.model.errors import AgentFailed, Mistake, Unavailable
from gate.model.task import Task
from gate.model.trace import Step
from gate.workers.child import Child, ChildEnded, Launch, Message
from gate.workers.pool import Pool
from gate.workers.python import loaded
from gate.world.faults import Outcome
from gate.world.world import World

_ENDS_TURN = {"output", "tool_calls", "unavailable", "crashed"}


class _Exchange:
    """One turn: serves the child's tool calls until it replies."""

    def __init__(self, child: Child, world: World) -> None:
        self.child = child
        self.world = world
        self.heard = False
        self._calls: dict[Any, Step] = {}
        self._runs: dict[Any, asyncio.Future[Outcome]] = {}
        self._serving: list[asyncio.Task[None]] = []
        self._trouble: Unavailable | None = None

    async def run(self, task: Any, task_id: str) -> Message:
        self.child.forget_unread()
        self.child.send(task)
        try:
            while True:
                message = await self.child.receive()
                if message.get("id", task_id) == task_id and self._take(message):
                    if self._serving:
                        await self._settle()
                    return message
        except ChildEnded:
            if self._trouble:
                raise self._trouble from None
            raise
        finally:
            for serving in self._serving:
                serving.cancel()

    async def _settle(self) -> None:
        """A call that the agent did not wait for still takes effect."""
        for run in self._runs.values():
            run.cancel()
        await asyncio.gather(*self._serving, return_exceptions=True)
        if self._trouble:
            raise self._trouble

    def _take(self, message: Message) -> bool:
        """Whether this message ends the turn."""
        number = str(message.get("n"))
        if "reply" in message or not _ENDS_TURN.isdisjoint(message):
            self.heard = True
            return True
        if isinstance(message.get("call"), str):
            self.heard = True
            others = (self._calls.get(str(other)) for other in message.get("beside") or ())
            beside = [other.call for other in others if other]
            call = self.world.begin(message["call"], message.get("args", {}), beside)
            self._calls[number] = call
            self._serving.append(asyncio.create_task(self._serve(call, message)))
        elif isinstance(ran := message.get("ran"), dict) and number in self._runs:
            self._runs.pop(number).set_result(Outcome(ran.get("result"), ran.get("error")))
        elif message.get("delta"):
            self.world.first_token()
        return False

    async def _serve(self, call: Step, message: Message) -> None:
        number = message.get("n")

        async def run_own(changed: dict[str, Any]) -> Outcome:
            self._runs[str(number)] = run = asyncio.Future[Outcome]()
            self.child.send({"n": number, "run": changed})
            return await run

        own = run_own if message.get("own") else None
        try:
            result = await self.world.finish(call, own)
        except Unavailable as trouble:
            self._trouble = trouble
            self.child.kill()
            return
        answer = {"n": number, "error" if result.error else "result": result.content}
        is_untouched = own and not (result.fault or result.rejected)
        self.child.send(answer | {"untouched": True} if is_untouched else answer)


class ProcessAgent(Agent):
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

    async def _start(self) -> Child:
        if self._spec.command:
            return Child(self._launch, self._spec.command)
        child = Child(self._launch, self._launch.python_main("agent", self._spec.python or ""))
        await loaded(child, f"the agent {self._spec.python}")
        return child

    async def _take_child(self, world: World) -> Child:
        try:
            return await self._pool.take(world.clock)
        except Mistake as mistake:
            raise AgentFailed(f"could not start again: {mistake.problems[0].cause}") from None

    @asynccontextmanager
    async def conversation(self, world: World) -> AsyncIterator[Ask]:
        # One child serves all turns, so that the agent can keep a session under `task.id`.
        child = await self._take_child(world)

        async def ask(task: Task) -> str:
            nonlocal child
            exchange = _Exchange(child, world)
            try:
                message = await exchange.run(task, task.id)
            except ChildEnded as ending:
                one_shot = child.tasks_served and child.exit_status == 0 and not exchange.heard
                if not (self._spec.command and one_shot):
                    raise AgentFailed(str(ending)) from None
                self._pool.give_back(child)
                child = await self._take_child(world)
                return await ask(task)
            except BaseException:
                child.kill()
                raise
            child.tasks_served += 1
            return self._reply(world, message)

        try:
            yield ask
        finally:
            self._pool.give_back(child)

    def _reply(self, world: World, message: Message) -> str:
        if isinstance(wrapped := message.get("wrapped"), list):
            world.watch(list(map(str, wrapped)))
        if self._spec.command:
            return take_reply(world, message)
        if message.get("plant_reached"):
            world.trace.plant_reached = True
        return take_reply(world, message["reply"])
