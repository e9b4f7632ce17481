"""OpenTelemetry spans, in the `gen_ai` conventions, old and new, and in OpenInference's."""

import base64
import re
from typing import Any

from gate.importers import fields
from gate.importers.fields import decoded, first
from gate.importers.spans import SECOND, Kind, Span, nanoseconds

Attributes = dict[str, Any]

LABELS = ("case", "trial", "slice", "passed", "unsafe")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("chat", "generate_content", "text_completion", "completion", "llm"), "model"),
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "agent", "workflow"), "agent"),
    **dict.fromkeys(("chain", "task", "retriever", "retrieval", "reranker"), "chain"),
}
_KIND_KEYS = (
    "openinference.span.kind",
    "gen_ai.operation.name",
    "llm.request.type",
    "traceloop.span.kind",
)
_DROPPED = "a span lost attributes at the exporter's limit; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"


def is_span(record: dict[str, Any]) -> bool:
    if "spanId" in record:
        return "traceId" in record and not record.keys() & {"input", "output"}
    if "span_id" in record:
        return "start_time_unix_nano" in record
    return first(record.get("context"), "span_id") is not None


def bare_span(record: dict[str, Any]) -> Span:
    ids = record.get("context") or record
    parent = first(record, "parentSpanId", "parent_span_id", "parent_id")
    trace, own = first(ids, "traceId", "trace_id"), first(ids, "spanId", "span_id")
    return Span(_hex(trace), _hex(own), _hex(parent) if parent else None)


def _hex(given: str) -> str:
    """Protobuf's own JSON has base64 where OTLP's has hex, and the Python SDK prefixes 0x."""
    if len(given) in (12, 24) and given.endswith("="):
        return base64.b64decode(given, altchars=b"-_").hex()
    return given.lower().removeprefix("0x")


def fill_span(span: Span, record: dict[str, Any], /) -> None:
    attributes = _attributes(record.get("attributes"))
    events = [
        (e.get("name", ""), _attributes(e.get("attributes"))) for e in record.get("events") or ()
    ]
    for name, details in events:
        if name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
            attributes = details | attributes
    start = first(record, "startTimeUnixNano", "start_time_unix_nano", "start_time")
    end = first(record, "endTimeUnixNano", "end_time_unix_nano", "end_time")
    span.start = nanoseconds(start or 0)
    span.end = max(nanoseconds(end or 0), span.start)
    span.kind = _kind(attributes)
    span.error = _error(record.get("status") or {}, attributes, events)
    span.labels = {key: value for key in LABELS if (value := _label(attributes, key)) is not None}
    if span.kind == "other":
        return
    _add_usage(span, attributes)
    span.retrieved = _documents(attributes)
    span.input = _input(attributes, events)
    span.output = _output(attributes, events)
    if span.kind == "tool":
        add_tool(span, record.get("name") or "", attributes)
    dropped = first(record, "droppedAttributesCount", "dropped_attributes_count")
    if dropped and int(dropped) and span.kind in ("model", "tool"):
        span.gap = _DROPPED


def _attributes(given: Any) -> Attributes:
    if isinstance(given, dict):
        return given
    return {each["key"]: _value(each.get("value") or {}) for each in given or ()}


def _value(typed: dict[str, Any]) -> Any:
    for kind, value in typed.items():
        if kind.startswith("int"):
            return int(value)
        if kind.startswith("array"):
            return [_value(item) for item in value.get("values") or ()]
        return _attributes(value.get("values")) if kind.startswith("kvlist") else value
    return None


def _label(attributes: Attributes, key: str) -> Any:
    own = first(attributes, f"gate.{key}", key)
    return first(decoded(attributes.get("metadata")), key) if own is None else own


def _kind(attributes: Attributes) -> Kind:
    if named := first(attributes, *_KIND_KEYS):
        # Google's ADK sums up parallel calls in one more tool span.
        if str(attributes.get("gen_ai.tool.name")).startswith("(merged"):
            return "other"
        return _KINDS.get(str(named).lower(), "other")
    if "gen_ai.tool.name" in attributes:
        return "tool"
    return "model" if "gen_ai.request.model" in attributes else "other"


def _error(status: Any, attributes: Attributes, events: list[tuple[str, Attributes]]) -> str | None:
    if first(status, "code", "status_code") not in (2, "STATUS_CODE_ERROR", "ERROR"):
        return None
    raised = next((details for name, details in reversed(events) if name == "exception"), {})
    kind = raised.get("exception.type") or attributes.get("error.type")
    message = first(status, "message", "description") or raised.get("exception.message")
    http = first(attributes, "http.response.status_code", "http.status_code")
    # A server answers 500 for its own crash too, so an exception says more than the status.
    parts = [f"HTTP {http}" if http and not raised else None, kind, message]
    return ": ".join(str(part) for part in parts if part) or "a span ended in an error"


def _add_usage(span: Span, attributes: Attributes) -> None:
    span.model = first(
        attributes, "gen_ai.response.model", "llm.model_name", "gen_ai.request.model"
    )
    for side, old in (("input", "prompt"), ("output", "completion")):
        keys = f"gen_ai.usage.{side}_tokens", f"gen_ai.usage.{old}_tokens", f"llm.token_count.{old}"
        if (tokens := first(attributes, *keys)) is not None:
            setattr(span, f"{side}_tokens", fields.count(keys[0], tokens))
    cost = first(attributes, "llm.cost.total", "gen_ai.usage.cost", "operation.cost")
    span.cost = None if cost is None else fields.amount("cost", cost)
    if (wait := attributes.get("gen_ai.response.time_to_first_chunk")) is not None:
        span.first_token = span.start + round(fields.amount("time_to_first_chunk", wait) * SECOND)


def add_tool(span: Span, name: str, attributes: Attributes) -> None:
    named = first(attributes, "gen_ai.tool.name", "tool.name", "traceloop.entity.name")
    span.tool = str(named or name.removeprefix("execute_tool "))
    span.call = first(attributes, "gen_ai.tool.call.id", "tool_call.id", "tool.id")
    args = "gen_ai.tool.call.arguments", "tool_arguments", "gcp.vertex.agent.tool_call_args"
    if (value := first(attributes, *args)) is not None:
        span.input = value
    results = "gen_ai.tool.call.result", "tool_response", "gcp.vertex.agent.tool_response"
    if (value := first(attributes, *results)) is not None:
        span.output = value


def _input(attributes: Attributes, events: list[tuple[str, Attributes]]) -> Any:
    said = [
        {"role": found[1], **details, "content": _blocks(details.get("content"))}
        for name, details in events
        if (found := re.fullmatch(r"gen_ai\.(user|assistant|tool)\.message", name))
    ]
    return (
        attributes.get("gen_ai.input.messages")
        or _indexed(attributes, "llm.input_messages.")
        or _indexed(attributes, "gen_ai.prompt.")
        or said
        or first(attributes, "gen_ai.prompt", "input.value", "traceloop.entity.input")
        or attributes.get("gcp.vertex.agent.llm_request")
    )


def _output(attributes: Attributes, events: list[tuple[str, Attributes]]) -> Any:
    # Further choices of one completion are alternatives; a response's further items are not.
    choices = [_choice(details) for name, details in events if name == "gen_ai.choice"]
    return (
        attributes.get("gen_ai.output.messages")
        or _indexed(attributes, "llm.output_messages.")
        or _indexed(attributes, "gen_ai.completion.")
        or [choice for choice in choices if choice][:1]
        or first(attributes, "gen_ai.completion", "output.value", "traceloop.entity.output")
        or first(attributes, "final_result", "gcp.vertex.agent.llm_response")
    )


def _blocks(content: Any) -> Any:
    """An event holds a list of parts as JSON text."""
    parts = decoded(content)
    return parts if isinstance(parts, list) and all(isinstance(p, dict) for p in parts) else content


def _choice(details: Attributes) -> dict[str, Any] | None:
    message = decoded(details.get("message"))
    if isinstance(message, dict):
        return {"role": "assistant", **message} if message.keys() - {"role"} else None
    return None if message is None else {"role": "assistant", "content": message}


def _indexed(attributes: Attributes, prefix: str) -> list[Any]:
    """The list that was flattened into `prefix` 0, 1, 2 and so on."""
    tree: dict[str, Any] = {}
    for key, value in attributes.items():
        if key.startswith(prefix) and key[len(prefix) :][:1].isdigit():
            *path, leaf = key[len(prefix) :].split(".")
            node = tree
            for part in path:
                if part not in ("message", "message_content", "tool_call", "document"):
                    node = node.setdefault("parts" if part == "contents" else part, {})
            node[leaf] = value
    default = {"role": "assistant" if "completion" in prefix or "output" in prefix else "user"}
    items = _as_lists(tree) if tree else []
    content = {"content", "parts", "tool_calls", "function_call", "refusal", "id"}
    return [default | item for item in items if item.keys() & content]


def _as_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if node and all(key.isdigit() for key in node):
        return [_as_lists(node[key]) for key in sorted(node, key=int)]
    return {key: _as_lists(value) for key, value in node.items()}


def _documents(attributes: Attributes) -> list[dict[str, Any]] | None:
    found = decoded(attributes.get("gen_ai.retrieval.documents"))
    found = found or _indexed(attributes, "retrieval.documents.")
    return fields.documents("retrieved", found) if found else None
