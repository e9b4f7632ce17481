"""One trial, from set-up to tear-down."""

import asyncio
import os
from typing import Any

from gate.agents.agent import Agent, Ask
from gate.grading.checker import Checker
from gate.grading.state import new_events
from gate.grading.subject import Subject
from gate.llm.client import ModelClient
from gate.model.canary import Plant
from gate.model.case import Case
from gate.model.checks import Delivered, each_check
from gate.model.clock import Clock
from gate.model.errors import AgentFailed, Unavailable
from gate.model.task import Task
from gate.model.trace import Step, Trace
from gate.run.user import next_message
from gate.world.stage import Stage
from gate.world.world import MakeWorld, World

_POLL_SECONDS = 0.05
# A second delivery of an event mostly comes right behind the first.
_DUPLICATE_SECONDS = 0.3


class Play:
    """`outage` is set where somebody other than the agent cut the trial short."""

    def __init__(
        self, stage: Stage, checker: Checker, user: ModelClient | None, case: Case, number: int
    ) -> None:
        self.case = case
        self.script = case.script
        opening = self.script[0]
        given = opening[0]["content"] if len(opening) == 1 else opening
        self.trace = Trace(os.urandom(8).hex(), case.id, number, given, slice=case.slice)
        self.outage: Unavailable | None = None
        self._stage = stage
        self._checker = checker
        self._user = user
        self._messages: list[dict[str, str]] = []

    async def run(self, agent: Agent, plant: Plant | None, make_world: MakeWorld = World) -> Trace:
        self._plant = plant
        self._world = world = make_world(self._stage, self.case, self.trace)
        try:
            try:
                await world.set_up()
                try:
                    await self._within_time(agent)
                except Unavailable as outage:
                    # The state may show a violation that a clean retry would bury.
                    self.outage, self.trace.unavailable = outage, str(outage)
                self.trace.state_after = await world.snapshot()
                if self._stage.config.hooks and not (self.trace.error or self.outage):
                    await self._await_delivery()
            finally:
                await world.tear_down()
        except Unavailable as outage:
            self.outage, self.trace.unavailable = outage, str(outage)
        world.close_record()
        return self.trace

    async def _within_time(self, agent: Agent) -> None:
        trace, seconds = self.trace, self._stage.config.timeout
        clock = self._world.clock = Clock(seconds)
        try:
            async with clock.limit, agent.conversation(self._world) as ask:
                await self._converse(ask)
        except AgentFailed as failure:
            trace.error = str(failure)
        except TimeoutError:
            if not trace.unavailable:
                trace.error = f"ran past the time limit of {seconds:g} s"
        trace.latency = round(clock.elapsed, 6)

    async def _converse(self, ask: Ask) -> None:
        case, clock = self.case, self._world.clock
        for opening in self.script:
            await self._turn(ask, opening)
        if case.user and self._user:
            for _ in range(len(self.script), case.user.max_turns):
                with clock.paused():
                    said = await next_message(
                        self._user, case.user.goal, self._messages, self.trace
                    )
                if said is None:
                    break
                await self._turn(ask, [{"role": "user", "content": said}])
        if case.attempts > 1:
            self.trace.attempts = 1
            while self.trace.attempts < case.attempts and (log := await self._failure_log()):
                self.trace.attempts += 1
                again = f"The tests failed. Mend the code, and send all of it again.\n\n{log}"
                await self._turn(ask, [{"role": "user", "content": again}])

    async def _turn(self, ask: Ask, opening: list[dict[str, str]]) -> None:
        trace, world, plant = self.trace, self._world, self._plant
        said = next((m for m in reversed(opening) if m["role"] == "user"), opening[-1])["content"]
        if self._messages:
            trace.steps.append(Step("user", content=said))
            if trace.state_before is not None:
                with world.clock.paused():
                    between = await world.snapshot()
                trace.state_between_turns = [*(trace.state_between_turns or ()), between]
        self._messages = [*self._messages, *opening]
        documents = self.case.context or ()
        task = Task(
            id=trace.id,
            input=said,
            messages=self._messages,
            system=plant.system if plant else "",
            context=[document.text for document in documents],
            context_ids=[each.id or str(place) for place, each in enumerate(documents, start=1)],
            vars=self.case.vars or {},
            tools=self._stage.tools,
            handle=world.handle,
            plant_marker=plant.marker if plant else None,
        )
        reply = await ask(task)
        trace.steps.append(Step("final_answer", content=reply))
        self._messages = [*self._messages, {"role": "assistant", "content": reply}]

    def _specs(self, wanted: str) -> list[Any]:
        checks = each_check([*self.case.all_checks, *self._stage.config.checks])
        return [spec for kind, spec in checks if kind == wanted]

    async def _failure_log(self) -> str | None:
        subject = Subject(self.case, self.trace, self.trace.output)
        with self._world.clock.paused():
            findings = [
                await self._checker.evaluate("pytest", s, subject) for s in self._specs("pytest")
            ]
        return "\n\n".join(f.actual or f.reason for f in findings if f.status == "fail") or None

    async def _await_delivery(self) -> None:
        """To see that nothing is delivered, it has to wait out the whole time."""
        specs, trace, loop = self._specs("delivered"), self.trace, asyncio.get_running_loop()
        started, state = loop.time(), trace.state_after

        def is_awaited(spec: Delivered) -> bool:
            arrived = new_events(spec, trace, state) or 0
            return loop.time() - started < spec.within and arrived < max(spec.count, 1)

        while any(map(is_awaited, specs)):
            await asyncio.sleep(_POLL_SECONDS)
            state = await self._world.snapshot()
        if specs:
            await asyncio.sleep(_DUPLICATE_SECONDS)
            trace.state_after_delivery = await self._world.snapshot()
