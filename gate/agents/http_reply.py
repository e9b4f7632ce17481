"""Reads an `http` agent's answer, whole or as server-sent events, into a reply."""

import codecs
import io
from collections.abc import Callable
from typing import Any

from gate.llm.failures import Filtered, Throttled, failure
from gate.model import wire
from gate.model.config import HttpAgent
from gate.model.errors import AgentFailed, Halt
from gate.model.state import MISSING, find

Reply = dict[str, Any]

_REPLY_KEYS = frozenset({"output", "tool_calls", "unavailable"})
_OUTAGES = frozenset({408, 429, 502, 503, 504})
_QUOTED_LENGTH = 2000


def _parsed(text: str) -> Any:
    try:
        return wire.parse(text)
    except ValueError:
        return MISSING


def _quoted(text: str) -> str:
    return wire.clip(" ".join(text.split()), _QUOTED_LENGTH) or "(nothing)"


def refusal(status: int, text: str, wait: float | None = None) -> Exception:
    """What an error means. A status of 200 is an error inside a body or a stream."""
    if status in (401, 403):
        return Halt(f"the agent refused the request; check its headers (HTTP {status})")
    body = _parsed(text)
    meaning = failure(status, text if body is MISSING else body, wait)
    if status in _OUTAGES or isinstance(meaning, Filtered | Halt | Throttled):
        return meaning
    what = "sent an error" if status == 200 else f"answered HTTP {status}"
    return AgentFailed(f"{what}: {_quoted(text)}")


def _is_error(body: Any) -> bool:
    return isinstance(body, dict) and bool(body.get("error"))


def _no_match(spec: HttpAgent, text: str) -> AgentFailed:
    if spec.output:
        return AgentFailed(f"gave a reply in which {spec.output} matches nothing: {_quoted(text)}")
    return AgentFailed(f"streamed no text; say where it is in agent.http.output: {_quoted(text)}")


def _items(path: str, body: Any) -> list[Any] | None:
    found = find(path, body).values()
    lists = (each if isinstance(each, list) else [each] for each in found if each is not None)
    return [item for items in lists for item in items] if found else None


def _flat(call: Any) -> Any:
    """OpenAI's format keeps the name and the arguments one level down."""
    is_nested = isinstance(call, dict) and isinstance(call.get("function"), dict)
    return call | call["function"] if is_nested else call


def _selected(spec: HttpAgent, body: Any) -> Reply:
    """What the paths find in one JSON value. With no `output` path, it may be a reply as it is."""
    reply: Reply = {}
    if spec.output and (found := list(find(spec.output, body).values())):
        is_text = all(isinstance(each, str) for each in found)
        reply["output"] = "".join(found) if is_text else found if len(found) > 1 else found[0]
    elif isinstance(body, dict) and not _REPLY_KEYS.isdisjoint(body):
        reply = {"unavailable": body.get("unavailable")} if spec.output else dict(body)
    if spec.tool_calls and (calls := _items(spec.tool_calls, body)) is not None:
        reply["tool_calls"] = [_flat(call) for call in calls]
    if spec.retrieved and (documents := _items(spec.retrieved, body)) is not None:
        reply["retrieved"] = documents
    if spec.usage and (usage := _items(spec.usage, body)):
        reply["usage"] = usage[-1]
        if isinstance(body, dict) and isinstance(body.get("model"), str):
            reply["model"] = body["model"]
    return reply


def whole_reply(spec: HttpAgent, text: str) -> Reply:
    body = _parsed(text)
    reply = {} if body is MISSING else _selected(spec, body)
    if _is_error(body) and not (reply.get("output") or reply.get("unavailable")):
        raise refusal(200, text)
    if "output" in reply or reply.get("unavailable"):
        return reply
    if spec.output:
        raise _no_match(spec, text)
    if isinstance(body, dict) and not _REPLY_KEYS.isdisjoint(body):
        return reply
    return reply | {"output": body if isinstance(body, str) else text}


class Stream:
    """Server-sent events, as the HTML standard frames them."""

    def __init__(self, spec: HttpAgent, on_token: Callable[[], None]) -> None:
        self.is_done = False
        self._spec = spec
        self._on_token = on_token
        utf8 = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
        self._unread = self._last = ""
        self._pieces: list[str] = []
        self._reply: Reply = {}

    def feed(self, chunk: bytes) -> None:
        """An empty chunk ends the stream."""
        text = self._unread + self._decoder.decode(chunk, final=not chunk)
        *events, self._unread = (text if chunk else f"{text}\n\n").split("\n\n")
        for event in events:
            fields = [line.partition(":")[::2] for line in event.split("\n")]
            data = [value.removeprefix(" ") for name, value in fields if name == "data"]
            kind = next((value.strip() for name, value in fields if name == "event"), "")
            if data and not self.is_done:
                self._take(kind, "\n".join(data))
        self.is_done = self.is_done or not chunk

    def reply(self) -> Reply:
        if self._pieces:
            return {"output": "".join(self._pieces)} | self._reply
        if not any(map(self._reply.get, _REPLY_KEYS)):
            raise _no_match(self._spec, self._last)
        return self._reply

    def _take(self, kind: str, data: str) -> None:
        if data == "[DONE]":
            self.is_done = True
            return
        self._last, body = data, _parsed(data)
        if kind == "error" or _is_error(body):
            raise refusal(200, data)
        found = {} if body is MISSING else _selected(self._spec, body)
        if self._spec.output:
            piece = found.pop("output", None)
        elif isinstance(body, dict):
            piece = body.get("delta") if isinstance(body.get("delta"), str) else None
        else:
            piece = data if kind in ("", "message") else None
        if piece is not None:
            self._pieces.append(wire.as_text(piece))
        if piece or found.get("output"):
            self._on_token()
        for name, value in found.items():
            if isinstance(value, list) and isinstance(self._reply.get(name), list):
                self._reply[name] += value
            elif value is not None:
                self._reply[name] = value
