"""What an agent says about its own turn, taken into the trace and labelled as its own word."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from gate.llm.failures import Filtered, Rejected, failure, retry_after
from gate.llm.prices import cost_of
from gate.model import wire
from gate.model.errors import AgentFailed, Unavailable
from gate.model.trace import Trace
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


def _take_details(world: World, reply: _Reply) -> None:
    trace = world.trace
    if reply.tool_calls is not None:
        world.watch(world.stage.config.agent.tools)
    # An agent may list the calls that it made through the gate; they are on record already.
    seen = [use.name for use in trace.tool_uses if not trace.steps[use.called_at].self_reported]
    for call in reply.tool_calls or ():
        if call.name in seen:
            seen.remove(call.name)
            continue
        args = call.args
        if isinstance(args, str):
            with suppress(ValueError):
                args = wire.parse(args)
        world.report(call.name, args, call.error or call.result, failed=bool(call.error))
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
    if isinstance(trouble, dict):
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
