"""A trial's tools over MCP: streamable HTTP, with no session."""

from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from gate import __version__
from gate.model import limits, wire
from gate.world.calls import Calls


async def serve_mcp(calls: Calls, scope: Any, receive: Any, send: Any) -> None:
    """One request. Only the low-level server hands on unknown tools and invalid arguments."""

    async def list_tools(*_: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=t["name"], description=t["description"], input_schema=t["parameters"])
            for t in calls.world.stage.tools
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await calls.answer(params.name, params.arguments or {})
        content = result.content if result else "The trial has ended."
        return types.CallToolResult(
            content=[types.TextContent(text=wire.as_text(content))],
            structured_content=content if isinstance(content, dict) else None,
            is_error=not result or bool(result.error),
        )

    server = Server(
        "agent-eval-gate", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
    )
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=limits.REPLY_BYTES
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)
