"""Records that hold a whole run: the gate's traces, recorded runs and OpenAI transcripts."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gate.importers import fields
from gate.importers.conversation import (
    HIDDEN,
    MISSING,
    is_conversation,
    is_redacted,
    mark_answers,
    opening,
    reply_steps,
    split_opening,
)
from gate.importers.fields import Unreadable, first
from gate.importers.messages import is_message, steps_of
from gate.model import wire
from gate.model.trace import RecordedRun, Step

VERSION = 1

FIELDS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("id", "case", "slice", "model"), fields.label),
    **dict.fromkeys(("trial", "input_tokens", "output_tokens"), fields.count),
    **dict.fromkeys(("latency", "ttft", "cost"), fields.amount),
    **dict.fromkeys(("passed", "unsafe"), fields.flag),
    "retrieved": fields.documents,
    "relevant": fields.grades,
}
_MARKS = frozenset(
    {"case", "steps", "messages", "output", "choices", "response", "input"}
    | {"passed", "unsafe", "latency", "ttft", "cost", "retrieved"}
)
_LIKE_PASSED = frozenset({"pass", "Pass", "Passed", "PASSED", "success", "Success"})


@cache
def run_adapter() -> TypeAdapter[RecordedRun]:
    return TypeAdapter(RecordedRun)


def read_record(record: Any, place: str) -> RecordedRun:
    """`place` stands in for the id and the case of a record that has neither."""
    if type(record) is list:
        record = {"messages": record}
    if type(record) is not dict or _MARKS.isdisjoint(record):
        raise _unknown(record)
    version = record.get("version", VERSION)
    if version != VERSION and (type(version) is int or "steps" in record):
        cause = f"its format is version {version}, and this gate reads version {VERSION}"
        raise Unreadable(cause, "upgrade agent-eval-gate")
    if "passed" not in record and (names := _LIKE_PASSED & record.keys()):
        cause = f"{min(names)!r} may be the outcome, which is read only from 'passed'"
        raise Unreadable(cause, "rename it to 'passed', or to something else if it is not")
    known = labels_of(record, place)
    if record.get("steps") is not None and "messages" not in record:
        run = _trace(record, known)
    else:
        run = RecordedRun(**known)
        _add_outcome(run, record)
        _add_content(run, record)
    if run.unavailable is None and is_redacted(run):
        run.unavailable = HIDDEN
    return run


def labels_of(record: dict[str, Any], place: str) -> dict[str, Any]:
    known = {
        key: FIELDS[key](key, value)
        for key, value in record.items()
        if key in FIELDS and value is not None and value != ""
    }
    known.setdefault("case", known.setdefault("id", place))
    known.setdefault("trial", 0)
    return known


def _unknown(record: Any) -> Unreadable:
    if is_message(record):
        fix = 'put the messages of one conversation together, as {"messages": […]}'
        return Unreadable("a single message, not a conversation", fix)
    keys = f" (its keys: {wire.clip(', '.join(record), 80)})" if type(record) is dict else ""
    fix = "give a trace, a recorded run, an OpenAI transcript, OTLP JSON or a Langfuse export"
    return Unreadable(f"not a trace in any known format{keys}", fix)


def _trace(record: dict[str, Any], known: dict[str, Any]) -> RecordedRun:
    rest = {key: value for key, value in record.items() if key not in FIELDS}
    try:
        run = run_adapter().validate_python(rest | known)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
        raise Unreadable(cause, "write the trace as docs/importing.md describes it") from None
    for step in run.steps:
        if step.type == "tool_call":
            if not step.name:
                raise Unreadable("a tool call has no name", "give each 'tool_call' step a 'name'")
            step.args = fields.decoded(step.args)
        elif step.type == "final_answer" and step.content is not None:
            step.content = wire.as_text(step.content)
    if isinstance(output := record.get("output"), str) and not run.replies:
        run.steps.append(Step("final_answer", content=output))
    return run


def _response(record: dict[str, Any]) -> Any:
    """The provider's answer, in a log of requests or a line of the Batch API's output."""
    response = record.get("response")
    return record if response is None else first(response, "body") or response


def _add_outcome(run: RecordedRun, record: dict[str, Any]) -> None:
    response = _response(record)
    if type(response) is not dict:
        response = record
    if usage := response.get("usage") or record.get("usage"):
        if (tokens := first(usage, "input_tokens", "prompt_tokens")) is not None:
            run.input_tokens = fields.count("usage", tokens)
        if (tokens := first(usage, "output_tokens", "completion_tokens")) is not None:
            run.output_tokens = fields.count("usage", tokens)
    if run.model is None and type(model := response.get("model")) is str:
        run.model = model
    status = record.get("status_code") or first(record.get("response"), "status_code")
    error = record.get("error") or response.get("error")
    if type(status) is int and status >= 400:
        fields.record_failure(run, f"HTTP {status} {wire.as_text(error or '')}".strip())
    elif error:
        fields.record_failure(run, wire.as_text(error))
    elif record.get("status") in ("error", "failed"):
        run.error = f"its status is '{record['status']}'"
    if reason := record.get("unavailable"):
        run.unavailable = wire.as_text(reason)


def _add_content(run: RecordedRun, record: dict[str, Any]) -> None:
    request = record.get("request") or record
    messages, given = request.get("messages"), request.get("input")
    response = _response(record)
    has_reply = response is not record or "choices" in record or "output" in record
    if messages is None and given is None and not has_reply:
        return
    if messages is not None and type(messages := fields.decoded(messages)) is not list:
        raise Unreadable("'messages' is not a list", "give a list of OpenAI chat messages")
    if messages is None and is_conversation(given):
        messages, given = given, None
    steps = steps_of(messages or [])
    replies = _replies(record, response) if has_reply else []
    if replies and (given is None or messages) and (not steps or steps[-1].type == "user"):
        is_history = all(step.type in ("user", "plan") for step in steps)
        run.input, steps = (opening(steps), []) if is_history else split_opening(steps)
    else:
        run.input, steps = split_opening(steps)
    if run.input is None:
        run.input = given
    if len(replies) == 1 and steps[-1:] == replies:
        replies = []
    if calls := record.get("tool_calls"):
        steps += [] if any(step.type == "tool_call" for step in steps) else _reported(calls)
    run.steps = mark_answers(steps + replies)
    if not run.steps and run.passed is None and run.error is None:
        run.unavailable = run.unavailable or MISSING


def _replies(record: dict[str, Any], response: Any) -> list[Step]:
    if response is not record:
        reply = None if first(response, "error") else response
    elif "choices" in record:
        reply = {"object": "chat.completion", "choices": record["choices"]}
    else:
        reply = record["output"]
    # Text stays text here, even if it reads as a message in JSON.
    return [Step("plan", content=reply)] if type(reply) is str else reply_steps(reply)


def _reported(calls: list[Any]) -> list[Step]:
    """Calls listed beside the output, as an agent may return them to the gate."""
    steps = []
    for call in calls:
        [step] = steps_of([{"role": "assistant", "tool_calls": [call]}])
        steps.append(step)
        if "result" in call:
            steps.append(Step("tool_result", step.name, content=call["result"], call=step.call))
    return steps
