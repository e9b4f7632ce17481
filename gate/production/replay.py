"""Plays a recorded input on the suite's agent, with every tool answered from the recording."""

import ast
import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import ValidationError
from typing_extensions import override

from gate.importers.fields import decoded
from gate.model import wire
from gate.model.case import Case
from gate.model.errors import Mistake
from gate.model.plain_text import some
from gate.model.state import same
from gate.model.trace import RecordedRun, Step, Trace
from gate.run.bench import Bench
from gate.suite.sources import project_imports, syntax_of
from gate.suite.suite import Suite
from gate.world.faults import Outcome
from gate.world.stage import Stage
from gate.world.world import OwnTool, World

T = TypeVar("T")

REPLAYED, DIVERGED = "replayed", "diverged"
_WRAP = "pass every tool in agent.tools through task.wrap, at the start of each turn"


class Replayed(NamedTuple):
    """`run` carries the recording's case. `diverged` names the calls that it does not hold."""

    run: RecordedRun
    diverged: list[str]


def conversation_of(run: Trace) -> dict[str, Any] | None:
    """What the user said, as a case's fields. None where that was not recorded."""
    later = [wire.as_text(step.content) for step in run.steps if step.type == "user"]
    turns = {"turns": [{"input": text} for text in later]} if later else {}
    for given in (run.input, run.input and wire.as_text(run.input)):
        said = turns if given is None else {"input": given, **turns}
        try:
            Case.model_validate({"id": "replay", **said})
        except ValidationError:
            continue
        return said
    return None


class _RecordedWorld(World):
    """Holds no state, and runs no tool or hook. Each recorded call answers once."""

    def __init__(self, recording: Trace, stage: Stage, case: Case, trace: Trace) -> None:
        super().__init__(stage, case, trace)
        self._left = recording.tool_uses

    @override
    async def set_up(self) -> None:
        """What is never set up is never torn down."""

    @override
    async def snapshot(self) -> None:
        return None

    @override
    async def _under_faults(
        self, call: Step, run: OwnTool, *, is_own: bool
    ) -> tuple[Outcome, str | None]:
        for use in self._left:
            if use.result and use.name == call.name and same(use.args or {}, call.args or {}):
                self._left.remove(use)
                if use.result.error:
                    return Outcome(error=wire.as_text(use.result.content)), REPLAYED
                return Outcome(decoded(use.result.content)), REPLAYED
        return Outcome(error="This call is not in the recording, so it has no answer."), DIVERGED


def _mentions_wrap(file: Path, suite: Suite, seen: set[Path]) -> bool:
    seen.add(file)
    module = syntax_of(file, suite.layout.name(file))
    if any(isinstance(node, ast.Attribute) and node.attr == "wrap" for node in ast.walk(module)):
        return True
    imported = (each for _, each in project_imports(module, file, suite.root))
    return any(each not in seen and _mentions_wrap(each, suite, seen) for each in imported)


def _require_wrapping(suite: Suite) -> None:
    agent = suite.config.agent
    file = suite.root / (agent.python or "").rpartition(":")[0]
    if agent.tools and not (agent.python and _mentions_wrap(file, suite, set())):
        cause = f"the agent cannot be replayed safely: it would really run {some(agent.tools)}"
        fix = _WRAP if agent.python else "move those tools into the file under 'tools:'"
        raise Mistake(suite.source.problem(cause, fix, "agent", "tools"))


class Replayer:
    """Use with `async with`."""

    def __init__(self, suite: Suite, out: Path) -> None:
        _require_wrapping(suite)
        self._suite = suite
        self.bench = Bench(suite, judge=False, out=out)
        self._refusal: Mistake | None = None
        self._is_proven = False
        self._alone = asyncio.Lock()

    async def __aenter__(self) -> Self:
        await self.bench.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.bench.__aexit__()

    def obstacle(self, run: RecordedRun) -> str | None:
        """Why this run cannot be replayed."""
        agent = self._suite.config.agent
        if conversation_of(run) is None:
            return "its input was not recorded"
        for name in (use.name for use in run.tool_uses):
            if not (agent.openai or name in agent.tools or self.bench.stage.has(name)):
                return f"it called {name!r}, which the agent may really run: declare and wrap it"
        return None

    async def replay(self, run: RecordedRun, setting: Case | None = None) -> Replayed:
        """`setting` gives the context and vars, which no recording holds."""
        case = Case.model_validate({"id": "replay", **(conversation_of(run) or {})})
        if setting:
            case = case.model_copy(update={"context": setting.context, "vars": setting.vars})
        # One at a time, until the agent has shown that its tools go through the gate.
        async with self._alone:
            if not self._is_proven:
                return await self._play(case, run)
        return await self._play(case, run)

    async def _play(self, case: Case, run: RecordedRun) -> Replayed:
        if self._refusal:
            raise self._refusal
        trace = await self.bench.play(case, make_world=partial(_RecordedWorld, run))
        is_whole = not (trace.error or trace.unavailable)
        loose = [step.name or "" for step in trace.steps if step.self_reported]
        if loose := list(dict.fromkeys(loose or (is_whole and trace.unseen_tools) or ())):
            cause = f"stopped: the agent does not wrap {some(loose)}, which may really have run"
            self._refusal = Mistake.of(cause, _WRAP)
            raise self._refusal
        self._is_proven |= is_whole or not self._suite.config.agent.tools
        values = {each.name: getattr(trace, each.name) for each in fields(trace)}
        replayed = replace(RecordedRun(**values), id=run.id, case=run.case, slice=run.slice)
        return Replayed(replayed, [s.name or "" for s in trace.steps if s.fault == DIVERGED])

    async def work_through(self, items: Iterable[T], job: Callable[[T], Awaitable[None]]) -> None:
        waiting = iter(items)

        async def work() -> None:
            for item in waiting:
                await job(item)

        workers = [asyncio.create_task(work()) for _ in range(self._suite.config.concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
