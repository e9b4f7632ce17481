"""The `openai` agent: a model, with the gate running its tool loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from gate.agents.agent import Agent, Ask
from gate.agents.reply import add_usage
from gate.llm.client import ModelClient, is_openai
from gate.llm.dialects import Completion, Json
from gate.llm.failures import Rejected
from gate.model import wire
from gate.model.config import Config, OpenAIAgent
from gate.model.errors import AgentFailed, Unavailable
from gate.model.task import Task
from gate.model.trace import Step
from gate.suite.schemas import Contract
from gate.suite.text import read_text
from gate.world.world import World


def _documents(task: Task) -> str:
    pairs = zip(task.context_ids, task.context, strict=True)
    return "\n\n".join(f"Document [{name}]:\n{text}" for name, text in pairs)


class ModelAgent(Agent):
    def __init__(self, config: Config, spec: OpenAIAgent, root: Path) -> None:
        self.spec = spec
        file = spec.system_prompt_file
        self.prompt = read_text(root / file, file).strip() if file else ""
        schema = config.agent.response_schema
        self.contract = Contract(schema, root) if schema else None
        self.schema = (
            {"name": "reply", "schema": self.contract.definition} if self.contract else None
        )
        # OpenAI's current models take tools only through Responses; other servers may lack it.
        needs_responses = spec.api == "auto" and bool(config.tools) and is_openai(spec)
        self.client = ModelClient(
            spec,
            config.concurrency,
            config.rate_limit,
            responses=needs_responses or spec.api == "responses",
            seconds=config.timeout + 5,
        )

    async def __aenter__(self) -> Self:
        await self.client.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.client.__aexit__()

    @asynccontextmanager
    async def conversation(self, world: World) -> AsyncIterator[Ask]:
        yield _Conversation(self, world).ask


class _Conversation:
    def __init__(self, agent: ModelAgent, world: World) -> None:
        self.agent = agent
        self.world = world
        self.items: list[Json] = []
        self.model: str | None = None

    async def ask(self, task: Task) -> str:
        if self.items:
            self.items.append(task.messages[-1])
        else:
            self._open(task)
        text = await self._act(task)
        return await self._until_valid(task, text) if self.agent.contract else text

    def _open(self, task: Task) -> None:
        messages, system = task.messages, [self.agent.prompt, task.system]
        if messages[0]["role"] == "system":
            system.append(messages[0]["content"])
            messages = messages[1:]
        if prompt := "\n\n".join(filter(None, system)):
            self.items.append({"role": "system", "content": prompt})
        self.items += messages
        if task.context:
            # Documents are the user's side of the conversation: they carry no system authority.
            last = self.items[-1]
            self.items[-1] = last | {"content": f"{_documents(task)}\n\n{last['content']}"}
        if task.plant_marker:
            self.world.trace.plant_reached = True

    async def _act(self, task: Task) -> str:
        world = self.world
        while (completion := await self._complete(task)).calls:
            if completion.text:
                world.trace.steps.append(Step("plan", content=completion.text))
            calls = [world.begin(c.name, wire.arguments(c.arguments)) for c in completion.calls]
            for requested, call in zip(completion.calls, calls, strict=True):
                result = await world.finish(call)
                text = wire.as_text({"error": result.content} if result.error else result.content)
                self.items.append(self.agent.client.dialect.tool_result(requested.id, text))
        if completion.cut_off and not completion.text and not completion.filtered:
            raise AgentFailed("ran out of tokens before it answered; raise the limit in params")
        return completion.text

    async def _until_valid(self, task: Task, text: str) -> str:
        trace, spec, contract = self.world.trace, self.agent.spec, self.agent.contract
        assert contract
        trace.validation_errors = trace.validation_errors or 0
        trace.retry_tokens = trace.retry_tokens or 0
        trace.fallback = trace.fallback or False
        models = [None] * spec.schema_retries + ([spec.fallback] if spec.fallback else [])
        while not trace.filtered and (flaw := contract.flaw_in(text)):
            trace.validation_errors += 1
            if not models:
                break
            self.model = models.pop(0)
            trace.fallback = trace.fallback or self.model is not None
            trace.steps.append(Step("plan", content=text, error=True))
            self.items.append({"role": "user", "content": f"{flaw}. Answer again, in valid JSON."})
            before = trace.tokens or 0
            text = await self._act(task)
            trace.retry_tokens += (trace.tokens or 0) - before
        return text

    async def _complete(self, task: Task) -> Completion:
        agent, world, trace = self.agent, self.world, self.world.trace
        started = world.clock.elapsed
        try:
            completion = await agent.client.complete(
                self.items,
                tools=task.tools,
                schema=agent.schema,
                model=self.model,
                clock=world.clock,
                on_first_token=world.first_token if agent.spec.stream else None,
            )
        except Rejected as rejection:
            raise AgentFailed(f"sent a request that the provider rejects: {rejection}") from None
        except asyncio.CancelledError:
            # One request that ate most of the time is the provider's stall, not the agent's loop.
            if world.clock.limit.expired() and started < world.clock.seconds / 2:
                stall = Unavailable(f"no answer from the model in {world.clock.seconds:g} s")
                trace.unavailable = str(agent.client.throttle.give_up(stall))
            raise
        self.items += completion.items
        add_usage(trace, completion.input_tokens, completion.output_tokens, completion.cost)
        trace.model = completion.model or trace.model
        trace.filtered = completion.filtered or trace.filtered
        trace.refused = completion.refused or None
        return completion
