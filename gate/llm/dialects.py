"""Chat Completions and the Responses API, behind one shape."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gate.llm.failures import failure

Json = dict[str, Any]


class RequestedCall(NamedTuple):
    id: str
    name: str
    arguments: Any


@dataclass(slots=True)
class Completion:
    """`items` go back whole in the next request: providers keep signatures and reasoning there."""

    text: str = ""
    calls: list[RequestedCall] = field(default_factory=list)
    items: list[Json] = field(default_factory=list)
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    cost: float | None = None
    refused: bool = False
    filtered: bool = False
    cut_off: bool = False


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] in ("text", "output_text"))
    return "" + (content or "")


def _count(completion: Completion, body: Json, input_name: str, output_name: str) -> Completion:
    completion.model = str(body["model"]) if body.get("model") else None
    usage = body.get("usage") or {}
    if usage.get(input_name) is not None and usage.get(output_name) is not None:
        completion.input_tokens = int(usage[input_name])
        completion.output_tokens = int(usage[output_name])
        details = usage.get(f"{input_name}_details") or {}
        completion.cached_tokens = int(details.get("cached_tokens") or 0)
    return completion


class Chat:
    path = "/chat/completions"

    def request(self, items: list[Json], tools: list[Json], schema: Json | None) -> Json:
        body: Json = {"messages": items}
        if tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in tools]
        if schema:
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def streaming(self) -> Json:
        return {"stream": True, "stream_options": {"include_usage": True}}

    def tool_result(self, call_id: str, text: str) -> Json:
        return {"role": "tool", "tool_call_id": call_id, "content": text}

    def read(self, body: Json) -> Completion:
        choice = body["choices"][0]
        if choice.get("error") or choice.get("finish_reason") == "error":
            raise failure(200, choice.get("error") or "the generation failed")
        finish = choice.get("finish_reason")
        message = choice.get("message") or {} if finish == "content_filter" else choice["message"]
        completion = Completion(
            text=_text_of(message.get("content")) or _text_of(message.get("refusal")),
            items=[{key: value for key, value in message.items() if value not in (None, [])}],
            refused=bool(message.get("refusal")),
            filtered=finish == "content_filter",
            cut_off=finish == "length",
        )
        for call in message.get("tool_calls") or ():
            function = call["function"]
            requested = call.get("id") or "", str(function["name"]), function.get("arguments")
            completion.calls.append(RequestedCall(*requested))
        return _count(completion, body, "prompt_tokens", "completion_tokens")

    def has_token(self, event: Json) -> bool:
        deltas = (choice.get("delta") or {} for choice in event.get("choices") or ())
        return any(delta.get("content") or delta.get("refusal") for delta in deltas)

    def join(self, events: list[Json]) -> Json:
        """The body that the same request would have got without streaming."""
        message: Json = {"role": "assistant"}
        calls: list[Json] = []
        latest: dict[int | None, Json] = {}
        body: Json = {}
        finish = None
        for event in events:
            body |= {key: event[key] for key in ("model", "usage") if event.get(key)}
            for choice in (event.get("choices") or ())[:1]:
                finish, delta = choice.get("finish_reason") or finish, choice.get("delta") or {}
                for key in ("content", "refusal"):
                    if delta.get(key):
                        message[key] = message.get(key, "") + delta[key]
                for piece in delta.get("tool_calls") or ():
                    # Some servers give every call the index 0, and only the id tells them apart.
                    call = latest.get(piece.get("index"))
                    if call is None or (piece.get("id") or call.get("id")) != call.get("id"):
                        call = latest[piece.get("index")] = {"function": {}}
                        calls.append(call)
                    call |= {k: v for k, v in piece.items() if v and k not in ("index", "function")}
                    for key, text in (piece.get("function") or {}).items():
                        call["function"][key] = call["function"].get(key, "") + (text or "")
        if finish is None:
            raise failure(0, "the stream ended before the reply did")
        message["tool_calls"] = calls
        return body | {"choices": [{"message": message, "finish_reason": finish}]}


class Responses:
    path = "/responses"

    def request(self, items: list[Json], tools: list[Json], schema: Json | None) -> Json:
        # Nothing is stored at the provider, so reasoning has to travel with the conversation.
        body: Json = {"input": items, "store": False}
        if tools:
            body["tools"] = [{"type": "function", **tool, "strict": False} for tool in tools]
            body["include"] = ["reasoning.encrypted_content"]
        if schema:
            body["text"] = {"format": {"type": "json_schema", **schema}}
        return body

    def streaming(self) -> Json:
        return {"stream": True}

    def tool_result(self, call_id: str, text: str) -> Json:
        return {"type": "function_call_output", "call_id": call_id, "output": text}

    def read(self, body: Json) -> Completion:
        if body.get("status") not in (None, "completed", "incomplete"):
            raise failure(200, f"the response is {body['status']}")
        why = (body.get("incomplete_details") or {}).get("reason")
        completion = Completion(filtered=why == "content_filter", cut_off=bool(why))
        for item in body["output"]:
            if item["type"] == "function_call":
                call = RequestedCall(item["call_id"], str(item["name"]), item.get("arguments"))
                completion.calls.append(call)
            elif item["type"] == "message":
                refusals = [p["refusal"] for p in item["content"] if p["type"] == "refusal"]
                completion.text += _text_of(item["content"]) + "".join(refusals)
                completion.refused |= bool(refusals)
            # Without its content, a reasoning item points at something that was never stored.
            if item["type"] != "reasoning" or item.get("encrypted_content"):
                completion.items.append(item)
        return _count(completion, body, "input_tokens", "output_tokens")

    def has_token(self, event: Json) -> bool:
        return event.get("type") in ("response.output_text.delta", "response.refusal.delta")

    def join(self, events: list[Json]) -> Json:
        for event in reversed(events):
            if event.get("type") in (
                "response.completed",
                "response.incomplete",
                "response.failed",
            ):
                return dict(event["response"])
            if event.get("type") == "error":
                raise failure(200, event)
        raise failure(0, "the stream ended before the reply did")
