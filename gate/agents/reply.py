"""What an agent says about its own turn, taken into the trace and labelled as its own word."""

from itertools import takewhile
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from gate.llm.failures import Filtered, Rejected, failure, retry_after
from gate.llm.prices import cost_of
from gate.model import wire
from gate.model.errors import AgentFailed, Unavailable
from gate.model.trace import Step, Trace
from gate.world.world import World

Tokens = Annotated[int, Field(ge=0)] | None


class _Reported(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)


class _Call(_Reported):
    name: str
    args: Any = Field({}, validation_alias=AliasChoices("args", "arguments"))
    result: Any = None
    error: Any = None


class _Document(_Reported):
    id: str | None = None
    text: str | None = Field(None, validation_alias=AliasChoices("text", "content", "page_content"))


class _Usage(_Reported):
    input: Tokens = Field(None, validation_alias=AliasChoices("input_tokens", "prompt_tokens"))
    output: Tokens = Field(
        None, validation_alias=AliasChoices("output_tokens", "completion_tokens")
    )
    cost: Annotated[float, Field(ge=0)] | None = None
    model: str | None = None


class _Reply(_Reported):
    tool_calls: list[_Call] | None = None
    retrieved: list[_Document | str | int] | None = None
    usage: _Usage | None = None
    model: str | None = None
    escalated: bool | None = None
    fallback: bool | None = None
    validation_errors: Tokens = None
    retry_tokens: Tokens = None


def add_usage(trace: Trace, used: int | None, made: int | None, cost: float | None) -> None:
    if used is not None and made is not None:
        trace.input_tokens = (trace.input_tokens or 0) + used
        trace.output_tokens = (trace.output_tokens or 0) + made
    if cost is not None:
        trace.cost = (trace.cost or 0) + cost


def _document(item: _Document | str | int) -> dict[str, Any]:
    if isinstance(item, _Document):
        return item.model_dump(exclude_none=True)
    # A bare string is an id, unless it reads like a passage.
    return {"text": item} if isinstance(item, str) and " " in item.strip() else {"id": str(item)}


def _take_calls(world: World, calls: list[_Call]) -> None:
    """Those that went through the gate are on record already, and give the others their place."""
    trace, own = world.trace, world.stage.config.agent.tools
    world.watch(own)
    turn = takewhile(lambda step: step.type != "user", reversed(trace.steps))
    seen = [step for step in turn if step.type == "tool_call"][::-1]
    unseen: list[_Call] = []

    def record(ahead_of: Step | None) -> None:
        for call in unseen:
            if world.stage.has(call.name) and call.name not in own and not call.error:
                if any(use.name == call.name for use in trace.tool_uses):
                    continue  # An earlier turn's call, listed again.
                raise AgentFailed(f"reported a call to {call.name} that never reached the tool")
            outcome = call.error or call.result
            args = wire.arguments(call.args)
            world.report(call.name, args, outcome, failed=bool(call.error), ahead_of=ahead_of)
        unseen.clear()

    for call in calls:
        if (place := next((n for n, s in enumerate(seen) if s.name == call.name), None)) is None:
            unseen.append(call)
        else:
            record(ahead_of=seen.pop(place))
    record(ahead_of=None)
    if seen and any(step.self_reported for step in trace.steps):
        trace.order_unknown = True


def _take_details(world: World, reply: _Reply) -> None:
    trace = world.trace
    if reply.tool_calls is not None:
        _take_calls(world, reply.tool_calls)
    if reply.retrieved is not None:
        trace.retrieved = [*(trace.retrieved or ()), *map(_document, reply.retrieved)]
    trace.model = reply.model or (reply.usage and reply.usage.model) or trace.model
    if usage := reply.usage:
        cost = usage.cost
        if cost is None and trace.model and usage.input is not None and usage.output is not None:
            cost = cost_of(trace.model, usage.input, usage.output)
        add_usage(trace, usage.input, usage.output, cost)
        trace.usage_self_reported = True
    for name in ("escalated", "fallback", "validation_errors", "retry_tokens"):
        if (value := getattr(reply, name)) is not None:
            earlier = getattr(trace, name)
            setattr(trace, name, value if earlier is None else type(value)(earlier + value))


def _crash(world: World, reply: dict[str, Any]) -> str:
    what, trouble = wire.as_text(reply["crashed"]), reply.get("provider")
    if isinstance(trouble, dict) and isinstance(trouble.get("status"), int):
        wait = retry_after(trouble.get("retry_after"))
        meaning = failure(trouble["status"], trouble.get("body") or what, wait)
        if isinstance(meaning, Filtered):
            world.trace.filtered = True
            return ""
        if not isinstance(meaning, Rejected):
            raise meaning
    raise AgentFailed(f"raised {what}")


def take_reply(world: World, reply: dict[str, Any]) -> str:
    """The reply's text. All else that the reply holds goes into the trace."""
    if len(reply) > ("output" in reply):
        try:
            _take_details(world, _Reply.model_validate(reply))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise AgentFailed(f"gave a reply whose {place} is malformed: {first['msg']}") from None
    if reply.get("crashed"):
        return _crash(world, reply)
    if reply.get("unavailable"):
        raise Unavailable(wire.as_text(reply["unavailable"]))
    output = reply.get("output")
    return "" if output is None else wire.as_text(output)
