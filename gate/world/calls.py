"""Tool calls that reach a trial from another process, while the trial waits for its reply."""

import asyncio
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from gate.model.checks import each_check, tools_named
from gate.model.trace import Step
from gate.world.world import OwnTool, World

# Two requests sent together arrive one after the other, and a tool can answer in between.
_STRAGGLER_SECONDS = 0.05


class Calls:
    """Use with `async with`, in the trial's own task: what a call raises is raised there.

    An agent that `names_neighbours` says which calls it made together. Of any other, the gate
    knows only which calls overlap.
    """

    def __init__(self, world: World, *, names_neighbours: bool = False) -> None:
        self.world = world
        self.made = 0
        self._names_neighbours = names_neighbours
        self._open: dict[str | None, asyncio.Task[Step | None]] = {}
        self._alarm = asyncio.timeout(None)
        self._trouble: Exception | None = None
        self._is_over = False

    async def __aenter__(self) -> Self:
        await self._alarm.__aenter__()
        return self

    async def __aexit__(self, kind: Any, error: Any, traceback: Any) -> None:
        self._is_over = True
        for task in self._open.values():
            task.cancel()
        is_cancelled = kind is asyncio.CancelledError
        try:
            await self._alarm.__aexit__(kind, error, traceback)
        except TimeoutError:
            is_cancelled = False
        await self.settle()
        if self._trouble and not is_cancelled:
            raise self._trouble from None

    def start(
        self, name: str, args: Any, beside: Iterable[str | None] = (), own: OwnTool | None = None
    ) -> "tuple[str | None, asyncio.Task[Step | None]] | None":
        """The call's id and its coming result. There is none once the trial has ended."""
        if self._is_over:
            return None
        self.made += 1
        try:
            call = self.world.begin(name, args, {*beside, *self._open})
        except Exception as trouble:
            self._end_trial(trouble)
            return None
        task = self._open[call.call] = asyncio.create_task(self._finish(call, own))
        task.add_done_callback(lambda _: self._open.pop(call.call))
        return call.call, task

    async def answer(self, name: str, args: Any) -> Step | None:
        """The call takes effect even if its caller hangs up."""
        if not (started := self.start(name, args)):
            return None
        _, task = started
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    async def settle(self) -> None:
        """A call that the agent did not wait for still takes effect."""
        while self._open:
            await asyncio.wait(self._open.values())

    @cached_property
    def _prerequisites(self) -> set[str]:
        """Tools whose answer some check wants the agent to wait for."""
        checks = each_check([*self.world.case.all_checks, *self.world.stage.config.checks])
        ordered = ((kind, spec) for kind, spec in checks if kind in ("before", "authorized"))
        return {tools_named(kind, spec)[0] for kind, spec in ordered}

    async def _finish(self, call: Step, own: OwnTool | None) -> Step | None:
        try:
            result = await self.world.finish(call, own)
        except Exception as trouble:
            self._end_trial(trouble)
            return None
        if not self._names_neighbours and call.name in self._prerequisites:
            with self.world.clock.paused():
                await asyncio.sleep(_STRAGGLER_SECONDS)
        return result

    def _end_trial(self, trouble: Exception) -> None:
        if not self._is_over:
            self._is_over, self._trouble = True, trouble
            self._alarm.reschedule(0)
