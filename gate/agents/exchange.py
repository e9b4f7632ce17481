"""One turn with a child process, in lines of JSON."""

import asyncio
from functools import partial
from typing import Any

from gate.model.trace import Step
from gate.workers.child import Child, Message
from gate.world.calls import Calls
from gate.world.faults import Outcome

_ENDS_TURN = frozenset({"output", "tool_calls", "unavailable", "crashed"})
_LOG_KEYS = frozenset({"level", "levelname", "severity", "msg"})
_RESULT_KEPT = (None, "duplicate_delivery")


class Exchange:
    """Serves the child's tool calls until it replies. `passed_over` is the last idle line."""

    def __init__(self, child: Child, calls: Calls) -> None:
        self.passed_over: Message | None = None
        self._child = child
        self._calls = calls
        self._ids: dict[str, str | None] = {}
        self._runs: dict[str, asyncio.Future[Outcome]] = {}
        self._has_replied = False

    async def run(self, task: Any, task_id: str) -> Message:
        child = self._child
        if child.tasks_served:
            child.forget_unread()
        child.send(task)
        while True:
            message = await child.receive()
            if message.get("id", task_id) != task_id or not _LOG_KEYS.isdisjoint(message):
                self.passed_over = message
            elif isinstance(message.get("reply"), dict) or not _ENDS_TURN.isdisjoint(message):
                break
            else:
                self._take(message)
        self._has_replied = True
        for run in self._runs.values():
            run.cancel()
        await self._calls.settle()
        return message

    def _take(self, message: Message) -> None:
        number = str(message.get("n"))
        if isinstance(message.get("call"), str):
            self._start(message)
        elif isinstance(ran := message.get("ran"), dict) and number in self._runs:
            self._runs.pop(number).set_result(Outcome(ran.get("result"), ran.get("error")))
        elif message.get("delta"):
            self._calls.world.first_token()
        else:
            self.passed_over = message

    def _start(self, message: Message) -> None:
        number, others = message.get("n"), message.get("beside")
        beside = [self._ids.get(str(n)) for n in others] if isinstance(others, list) else []
        own = partial(self._run_own, number) if message.get("own") else None
        if started := self._calls.start(message["call"], message.get("args", {}), beside, own):
            self._ids[str(number)], task = started
            task.add_done_callback(partial(self._answer, number, bool(own)))

    async def _run_own(self, number: Any, changed: dict[str, Any]) -> Outcome:
        if self._has_replied:
            raise asyncio.CancelledError
        self._runs[str(number)] = run = asyncio.Future[Outcome]()
        self._child.send({"n": number, "run": changed})
        return await run

    def _answer(self, number: Any, is_own: bool, task: "asyncio.Task[Step | None]") -> None:
        # After its reply, the child would take any line for its next task.
        if self._has_replied or task.cancelled() or not (result := task.result()):
            return
        answer = {"n": number, "error" if result.error else "result": result.content}
        # The agent then keeps its tool's own object, which JSON may not carry.
        is_untouched = is_own and not result.rejected and result.fault in _RESULT_KEPT
        self._child.send(answer | {"untouched": True} if is_untouched else answer)
