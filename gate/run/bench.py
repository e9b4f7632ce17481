"""All that a trial needs, started once: the agent, the tools, the checks and the judge."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Self, TypeVar

import uvloop

from gate.agents.agent import Agent
from gate.agents.choose import agent_of
from gate.grading.checker import Checker
from gate.grading.grader import Grader
from gate.llm.client import ModelClient
from gate.model.canary import Plant
from gate.model.case import Case
from gate.model.config import Config
from gate.model.errors import Halt, Mistake, Unavailable
from gate.model.grade import Grade
from gate.model.mask import Mask
from gate.model.trace import Trace
from gate.run.launch import launches
from gate.run.play import Play
from gate.suite.environment import PLACEHOLDER, SHORTEST_SECRET, secret_values
from gate.suite.suite import Suite
from gate.world.stage import Stage
from gate.world.world import MakeWorld, World

T = TypeVar("T")


def run_async(work: Coroutine[Any, Any, T]) -> T:
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        return runner.run(work)


def mask_for(config: Config) -> Mask:
    real = (PLACEHOLDER.sub(lambda m: os.environ.get(m[1], ""), s) for s in config.canary.secrets)
    return Mask({*secret_values(config), *(each for each in real if len(each) >= SHORTEST_SECRET)})


class Bench:
    """Use with `async with`. `halted` is set once no further call to the agent can succeed.

    Without `agent`, the user's own is never started, and each trial brings a stand-in. `out` is a
    folder to keep from the agent.
    """

    def __init__(
        self,
        suite: Suite,
        *,
        agent: bool = True,
        judge: bool = True,
        tools: bool = True,
        out: Path | None = None,
    ) -> None:
        self.suite = suite
        self.mask = mask_for(suite.config)
        self.halted: str | None = None
        self.restarts = 0
        self.saw_tool_call = False
        self._runs_agent = agent
        self._judges = judge and suite.config.judge is not None
        self._has_tools = tools
        self._out = out
        self._stack = AsyncExitStack()
        self._agent: Agent | None = None
        self._user: ModelClient | None = None

    async def __aenter__(self) -> Self:
        try:
            await self._open()
        except Mistake as mistake:
            raise self.mask.mistake(mistake) from None
        return self

    async def _open(self) -> None:
        suite, config = self.suite, self.suite.config
        async with AsyncExitStack() as stack:
            free, confined, self.isolation = stack.enter_context(
                launches(suite, self._out, runs_agent=self._runs_agent)
            )
            # All are made before any is started, so that a missing key costs nothing.
            self.stage, self.checker, judge = Stage(suite, free), Checker(suite, confined), None
            if self._runs_agent:
                self._agent = agent_of(config, confined)
                endpoint = config.user or config.judge
                if endpoint and any(entry.case.user for entry in suite.entries):
                    self._user = ModelClient(endpoint, config.concurrency, seconds=config.timeout)
            if self._judges and config.judge:
                from gate.grading.judge import Judge

                judge = Judge(config.judge, config.concurrency, config.timeout)
            stage = self.stage if self._has_tools else None
            for part in (stage, self.checker, judge, self._user, self._agent):
                if part is not None:
                    await stack.enter_async_context(part)
            self.grader = Grader(config, self.checker, judge, self.mask.text)
            self._stack = stack.pop_all()

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def trial(
        self, case: Case, number: int = 0, agent: Agent | None = None
    ) -> tuple[Trace, Grade]:
        trace = await self.play(case, number, agent)
        return trace, await self.grader.grade(case, trace)

    async def play(
        self,
        case: Case,
        number: int = 0,
        agent: Agent | None = None,
        plant: Plant | None = None,
        has_violation: Callable[[Trace], object] | None = None,
        make_world: MakeWorld = World,
    ) -> Trace:
        """An outage is tried again from a clean start, unless that would bury a violation."""
        player = agent or self._agent
        assert player
        play = Play(self.stage, self.checker, self._user, case, number)

        async def attempt() -> None:
            nonlocal play
            if play.outage:
                self.restarts += 1
                play = Play(self.stage, self.checker, self._user, case, number)
            trace = await play.run(player, plant, make_world)
            if play.outage and not (
                has_violation(trace) if has_violation else self.grader.violations(case, trace)
            ):
                raise play.outage

        try:
            await (player.throttle.run(attempt) if player.throttle else attempt())
        except Mistake as mistake:
            raise self.mask.mistake(mistake) from None
        except Unavailable as outage:
            play.trace.unavailable = str(outage)
            if isinstance(outage, Halt):
                self.halted = self.mask.text(str(outage))
        if self.stage.tools and not self.saw_tool_call:
            self.saw_tool_call = any(step.type == "tool_call" for step in play.trace.steps)
        return play.trace
