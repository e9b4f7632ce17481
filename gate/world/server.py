"""Serves the suite's tools on loopback, to `command` and `http` agents."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any, Self

import uvicorn

from gate.model import limits, wire
from gate.world.calls import Calls

_GONE = 404, {"error": "No trial is running at this address."}
_ROUTES = "Use GET on tools_url, or POST on tools_url/NAME."


class ToolServer:
    """Use with `async with`. A trial's addresses hold a token that dies with the trial."""

    def __init__(self) -> None:
        self._trials: dict[str, Calls] = {}

    async def __aenter__(self) -> Self:
        # Their warnings quote requests, and an agent's text does not belong in the gate's log.
        for name in ("uvicorn", "mcp"):
            logging.getLogger(name).addHandler(logging.NullHandler())
        config = uvicorn.Config(
            self._serve,
            host="127.0.0.1",
            port=0,
            interface="asgi3",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            proxy_headers=False,
            # Closing a connection just as the agent reuses it would fail an innocent call.
            timeout_keep_alive=24 * 3600,
        )
        config.load()
        # `serve` would take over the signals, and add a fifth of a second to every run.
        self._server = server = uvicorn.Server(config)
        server.lifespan = config.lifespan_class(config)
        await server.startup()
        self._origin = f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.servers[0].close()
        state = self._server.server_state
        for connection in list(state.connections):
            connection.transport.abort()
        for task in state.tasks:
            task.cancel()
        await asyncio.gather(*state.tasks, return_exceptions=True)

    @contextmanager
    def admit(self, calls: Calls) -> Iterator[dict[str, str]]:
        """One trial's `tools_url` and `mcp_url`."""
        token = secrets.token_hex(16)
        self._trials[token] = calls
        try:
            yield {f"{route}_url": f"{self._origin}/{token}/{route}" for route in ("tools", "mcp")}
        finally:
            del self._trials[token]

    @cached_property
    def _serve_mcp(self) -> Any:
        # The import blocks for most of a second, which is no agent's fault.
        with ExitStack() as pauses:
            for calls in self._trials.values():
                pauses.enter_context(calls.world.clock.paused())
            from gate.world.mcp import serve_mcp
        return serve_mcp

    async def _serve(self, scope: Any, receive: Any, send: Any) -> None:
        token, _, route = scope["path"].strip("/").partition("/")
        calls = self._trials.get(token)
        if calls and route == "mcp":
            await self._serve_mcp(calls, scope, receive, send)
            return
        status, answer = await _plain(calls, scope["method"], route, receive) if calls else _GONE
        body = wire.dump(answer)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})


async def _plain(calls: Calls, method: str, route: str, receive: Any) -> tuple[int, Any]:
    if (method, route) == ("GET", "tools"):
        return 200, calls.world.stage.tools
    if method != "POST" or not route.startswith("tools/"):
        return 404, {"error": _ROUTES}
    body = bytearray()
    message: dict[str, Any] = {"more_body": True}
    while message.get("more_body"):
        message = await receive()
        if "body" not in message:
            return 400, {"error": "The request broke off."}
        body += message["body"]
        if len(body) > limits.REPLY_BYTES:
            return 413, {"error": "The arguments are too large."}
    # Text that is not JSON stays text, which no tool's schema accepts.
    args: Any = body.decode(errors="replace").strip() or "{}"
    with suppress(ValueError):
        args = wire.parse(args)
    result = await calls.answer(route.removeprefix("tools/"), args)
    return (200, {"error" if result.error else "result": result.content}) if result else _GONE
