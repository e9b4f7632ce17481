"""One trial's world: its own state and faults, and the record of every call made in it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Collection
from copy import deepcopy
from typing import Any

from gate.model.case import Case
from gate.model.clock import Clock
from gate.model.errors import AgentFailed
from gate.model.state import MISSING, differences, same
from gate.model.trace import Step, Trace
from gate.world.faults import Attempt, Outcome, is_due, strike
from gate.world.stage import Stage

OwnTool = Callable[[dict[str, Any]], Awaitable[Outcome]]
"""Has the agent run one of its own tools, with some arguments changed."""

MakeWorld = Callable[[Stage, Case, Trace], "World"]


def _first_change_only(before: Any, after: Any) -> Any:
    change = next(differences(before, after), None)
    if change is None or not change.path:
        return after
    state = holder = deepcopy(before)
    for key in change.path[:-1]:
        holder = holder[key]
    if change.after is MISSING:
        del holder[change.path[-1]]
    elif isinstance(holder, list) and change.before is MISSING:
        holder.append(change.after)
    else:
        holder[change.path[-1]] = change.after
    return state


class World:
    """With hooks, `state` is the handle that set-up returned, and the truth is in a snapshot."""

    clock: Clock
    """The runner starts it once the world is set up."""

    def __init__(self, stage: Stage, case: Case, trace: Trace) -> None:
        self.stage = stage
        self.case = case
        self.trace = trace
        self.state: Any = {} if case.state is None and stage.tools else case.state
        self._faults = case.faults
        self._fired = [0] * len(case.faults)
        self._calls = 0
        self._calls_to: Counter[str] | None = None
        self._state_before_write: Any = MISSING
        self._turn: asyncio.Lock | None = None
        self._watched: set[str] = set()
        self._is_set_up = False

    @property
    def handle(self) -> Any:
        return self.state if self._is_set_up else None

    async def set_up(self) -> None:
        if hooks := self.stage.config.hooks:
            handle = await self.stage.hook(hooks.setup, self.trace.id, self.state or {})
            self.state, self._is_set_up = handle, True
        self.trace.state_before = await self.snapshot()

    async def snapshot(self) -> Any:
        hooks = self.stage.config.hooks
        return (
            await self.stage.hook(hooks.snapshot, self.trace.id, self.state)
            if hooks
            else self.state
        )

    async def tear_down(self) -> None:
        hooks = self.stage.config.hooks
        if self._is_set_up and hooks and hooks.teardown:
            await self.stage.hook(hooks.teardown, self.trace.id, self.state)

    def close_record(self) -> None:
        """Notes what the trial gave no sight of."""
        if self._faults:
            pairs = zip(self._faults, self._fired, strict=True)
            unfired = [f"{fault.kind} on {fault.tool}" for fault, fired in pairs if not fired]
            self.trace.unfired_faults = unfired or None
        if own := self.stage.config.agent.tools:
            self.trace.unseen_tools = [name for name in own if name not in self._watched] or None

    def watch(self, names: Collection[str]) -> None:
        """The agent's calls to these tools of its own are on record."""
        self._watched.update(names)

    def first_token(self) -> None:
        if self.trace.ttft is None:
            self.trace.ttft = self.clock.elapsed

    def begin(self, name: str, args: Any, beside: Collection[str | None] = ()) -> Step:
        """Records a call. It goes ahead of the results of the calls that it was made `beside`."""
        self._calls += 1
        if self._calls > (most := self.stage.config.agent.max_steps):
            raise AgentFailed(f"made more than {most} tool calls (agent.max_steps)")
        step, steps = Step("tool_call", name, args, call=str(self._calls)), self.trace.steps
        overtaken = (
            at for at, s in enumerate(steps) if s.type == "tool_result" and s.call in beside
        )
        steps.insert(next(overtaken, len(steps)) if beside else len(steps), step)
        return step

    async def finish(self, call: Step, own: OwnTool | None = None) -> Step:
        """Carries out a recorded call, and records its result."""
        result = Step("tool_result", call.name, call=call.call)
        if flaw := self._flaw_in(call, is_own=own is not None):
            outcome, result.rejected = Outcome(error=flaw), True
        elif own:
            outcome, result.fault = await self._under_faults(call, own, is_own=True)
        else:
            # The state travels with each call, so one trial's calls take turns.
            self._turn = self._turn or asyncio.Lock()
            async with self._turn:
                outcome, result.fault = await self._under_faults(
                    call, lambda changed: self._run(call, changed), is_own=False
                )
        result.content = outcome.result if outcome.error is None else outcome.error
        result.error = True if outcome.error is not None else None
        self.trace.steps.append(result)
        return result

    async def call(self, name: str, args: Any) -> Step:
        return await self.finish(self.begin(name, args))

    def report(
        self,
        name: str,
        args: Any,
        result: Any,
        *,
        failed: bool = False,
        ahead_of: Step | None = None,
    ) -> None:
        """Records a call that the agent says it made."""
        call = self.begin(name, args)
        call.self_reported = True
        declared = self.stage.config.agent.tools
        if (declared or self.stage.tools) and name not in declared and not self.stage.has(name):
            self._note_unlisted(name)
        answer = Step("tool_result", name, None, result, call.call, failed or None)
        answer.self_reported = True
        steps = self.trace.steps
        steps.pop()
        place = next((at for at, step in enumerate(steps) if step is ahead_of), len(steps))
        steps[place:place] = call, answer

    def _note_unlisted(self, name: str) -> None:
        self.trace.unlisted_tools = [*(self.trace.unlisted_tools or ()), name]

    def _flaw_in(self, call: Step, *, is_own: bool) -> str | None:
        name = call.name or ""
        if is_own and name in self.stage.config.agent.tools:
            self._watched.add(name)
            return None
        if is_own or not self.stage.has(name):
            self._note_unlisted(name)
            return f"There is no tool named {name!r}."
        flaw = self.stage.flaw_in_arguments(name, call.args)
        return flaw and f"Invalid arguments: {flaw}"

    async def _ask_tool(self, call: Step, changed: dict[str, Any], state: Any) -> dict[str, Any]:
        function = f"{self.stage.config.tools}:{call.name}"
        return await self.stage.call(
            function, self.trace.id, state, call.args | changed, self.clock
        )

    async def _run(self, call: Step, changed: dict[str, Any]) -> Outcome:
        answer = await self._ask_tool(call, changed, self.state)
        if "error" in answer:
            return Outcome(error=answer["error"])
        if not self._is_set_up:
            if self._faults and not same(self.state, answer["state"]):
                self._state_before_write = self.state
            self.state = answer["state"]
        return Outcome(answer["result"])

    async def _under_faults(
        self, call: Step, run: OwnTool, *, is_own: bool
    ) -> tuple[Outcome, str | None]:
        if not self._faults:
            return await run({}), None
        self._calls_to = self._calls_to or Counter()
        self._calls_to[call.name or ""] += 1
        in_memory = not (is_own or self._is_set_up)

        async def earlier() -> Outcome | None:
            if in_memory and self._state_before_write is not MISSING:
                answer = await self._ask_tool(call, {}, self._state_before_write)
                return Outcome(answer.get("result"), answer.get("error"))
            twins = (u for u in self.trace.tool_uses if (u.name, u.args) == (call.name, call.args))
            return next(
                (Outcome(u.result.content) for u in twins if u.succeeded and u.result), None
            )

        async def run_in_part() -> Outcome:
            before = self.state
            outcome = await run({})
            if in_memory:
                self.state = _first_change_only(before, self.state)
            return outcome

        for index, fault in enumerate(self._faults):
            number = self._calls_to[fault.tool]
            if fault.tool == call.name and is_due(fault, number, self._fired[index]):
                outcome, fired = await strike(fault, Attempt(call.args, run, earlier, run_in_part))
                self._fired[index] += fired
                return outcome, fault.kind if fired else None
        return await run({}), None
