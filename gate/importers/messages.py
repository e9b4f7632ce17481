"""Messages as steps, in the dialects of OpenAI, OpenTelemetry, Anthropic, Gemini and LangChain."""

from typing import Any

from gate.importers.fields import Unreadable, decoded, first
from gate.model import wire
from gate.model.trace import Step

ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "aimessagechunk"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_CALLS = ("tool_call", "tool_use", "tool-call", "server_tool_use", "server_tool_call")
_RESULTS = ("tool_call_response", "tool_result", "tool-result", "server_tool_call_response")
_RESULT_PARTS = ("function_response", "functionResponse", "toolResult")
_THOUGHTS = ("reasoning", "thinking", "redacted_thinking")
_ITEMS = ("message", "reasoning", "mcp_list_tools", "item_reference", "compaction")


def is_message(value: Any) -> bool:
    if not isinstance(value, dict) or "case" in value or "messages" in value:
        return False
    kind = value.get("type")
    return "role" in value or (
        isinstance(kind, str)
        and (kind in ROLES or kind in _ITEMS or kind.endswith(("_call", "_call_output")))
    )


def steps_of(messages: list[Any]) -> list[Step]:
    """Every text of the model's comes back as a `plan`; `mark_answers` tells them apart."""
    steps: list[Step] = []
    for message in messages:
        if type(message) is not dict:
            raise Unreadable("a message is not an object", "give each a 'role' and a 'content'")
        named = message.get("role") or message.get("type")
        role = (ROLES.get(named) or ROLES.get(named.lower())) if type(named) is str else None
        if role is None:
            _add_item(message, str(named), steps)
        elif role != "system":
            _add_message(message, role, steps)
    return steps


def _add_item(item: dict[str, Any], kind: str, steps: list[Step]) -> None:
    """An item of the Responses API."""
    if kind.endswith("_call_output"):
        steps.append(_result(item, item.get("output")))
    elif kind.endswith("_call"):
        call = _call(item, kind.removesuffix("_call"))
        steps.append(call)
        # The provider ran this tool itself, and the same item holds the outcome.
        if "call_id" not in item and kind != "function_call":
            outcome = first(item, "error", "output", "results", "outputs", "result")
            failed = bool(item.get("error")) or item.get("status") == "failed"
            steps.append(Step("tool_result", call.name, None, outcome, call.call, failed or None))
    elif kind == "message" or kind not in _ITEMS:
        fix = "use the roles system, user, assistant and tool"
        raise Unreadable(f"a message has the unknown role or type {wire.clip(kind, 40)!r}", fix)


def _add_message(message: dict[str, Any], role: str, steps: list[Step]) -> None:
    content = message.get("content")
    if content is None:
        content = first(message, "parts", "refusal") or first(message.get("audio"), "transcript")
    if role == "tool" and not _holds_results(content):
        steps.append(_result(message, content))
        return
    text, others = (content, []) if type(content) is str else _parts(content)
    if role != "assistant":
        steps += others
        if text or not others:
            steps.append(Step("user", content=text))
        return
    if len(message) > 2 or not content:
        extra = message.get("additional_kwargs") or message
        calls = message.get("tool_calls") or extra.get("tool_calls") or []
        if not calls and extra.get("function_call"):
            calls = [extra["function_call"]]
        # LangChain lists Anthropic's calls both as parts and as calls.
        if calls and not others:
            others = [_call(call) for call in decoded(calls)]
    if text or not (others or content):
        steps.append(Step("plan", content=text))
    steps += others


def _holds_results(content: Any) -> bool:
    return type(content) is list and any(
        first(part, "type") in _RESULTS or first(part, *_RESULT_PARTS) for part in content
    )


def _parts(content: Any) -> tuple[str, list[Step]]:
    """A message's text, and the calls and results among its parts."""
    if content is None:
        return "", []
    if type(content) is not list:
        return wire.as_text(content), []
    texts, steps = [], []
    for part in content:
        if type(part) is not dict:
            texts.append(wire.as_text(part))
        elif (kind := part.get("type")) in _THOUGHTS or part.get("thought"):
            continue
        elif kind in _CALLS:
            steps.append(_call(part))
        elif kind in _RESULTS:
            steps.append(_result(part, first(part, "response", "result", "content", "output")))
        elif call := first(part, "function_call", "functionCall", "toolUse"):
            steps.append(_call(call))
        elif result := first(part, *_RESULT_PARTS):
            steps.append(_result(result, first(result, "response", "content")))
        elif (text := first(part, "text", "refusal")) is not None:
            texts.append(wire.as_text(first(text, "value") or text))
        elif kind == "text":
            texts.append(wire.as_text(part.get("content") or ""))
    return "\n".join(texts), steps


def _call(call: Any, unnamed: str | None = None) -> Step:
    inner = first(call, "function", "custom") or call
    name = first(inner, "name", "toolName") or unnamed
    if type(name) is not str:
        raise Unreadable("a tool call has no name", "give each call the name of its function")
    args = first(inner, "arguments", "args", "input", "action")
    return Step("tool_call", name, decoded(args) if args else {}, None, _id(call))


def _result(result: dict[str, Any], content: Any) -> Step:
    if type(content) is list and content and all(first(part, "text") for part in content):
        content = _parts(content)[0] if "type" in content[0] else content
    failed = result.get("is_error") is True or result.get("status") == "error"
    name = result.get("name")
    name = name if type(name) is str else None
    return Step("tool_result", name, None, decoded(content), _id(result), failed or None)


def _id(holder: dict[str, Any]) -> str | None:
    found = first(holder, "tool_call_id", "call_id", "tool_use_id", "toolCallId", "toolUseId", "id")
    return str(found) if found else None
