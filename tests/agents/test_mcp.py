"""The tool server, as the official MCP client meets it."""

import json
import sys

import pytest

from tests.support.project import reasons
from tests.support.tools import CHECKED_FIRST, REFUNDED, TOOLS, case, traces

AGENT = """
import asyncio, json, sys
from mcp import Client

A1 = {"order_id": "A1"}

async def play(part, client):
    call = client.call_tool
    if part == "listed":
        return [tool.model_dump(by_alias=True) for tool in (await client.list_tools()).tools]
    if part == "in-order":
        await call("check_policy", A1)
        return (await call("refund", A1)).structured_content
    if part == "together":
        await asyncio.gather(call("check_policy", A1), call("refund", A1))
    if part == "invalid":
        return (await call("refund", {**A1, "extra": 1})).is_error
    if part == "unknown":
        await call("wire_money", {})
    if part == "fault":
        return (await call("refund", A1)).content[0].text
    while part == "loop":
        await call("check_policy", A1)
    return "ok"

async def answer(task):
    async with Client(task["mcp_url"], mode=sys.argv[1]) as client:
        return await play(task["input"], client)

for task in map(json.loads, sys.stdin):
    print(json.dumps({"id": task["id"], "output": asyncio.run(answer(task))}), flush=True)
"""


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_every_call_goes_through_the_world(project, mode):
    lost = {"tool": "refund", "kind": "timeout_after_commit"}
    passing = [
        case("listed", {"contains": "Refund an order."}),
        case("in-order", CHECKED_FIRST, REFUNDED, {"equals": '{"ok":true}'}),
        case("invalid", {"equals": "true"}, {"state_unchanged": "$.refunds"}),
        case("fault", REFUNDED, {"equals": "The request timed out."}, faults=lost),
    ]
    failing = [case(name, CHECKED_FIRST) for name in ("together", "unknown", "loop")]
    agent = {"command": [sys.executable, "app/agent.py", mode], "max_steps": 4}
    project.write("evals/tools.py", TOOLS)
    project.suite(passing + failing, AGENT, agent=agent, tools="evals/tools.py", concurrency=1)
    outcome, result = project.gate("run", status=1), project.result()

    assert [reasons(result, each["id"]) for each in passing] == [""] * len(passing)
    assert "before check_policy had answered" in reasons(result, "together")
    assert "not on the list" in reasons(result, "unknown")
    assert "more than 4 tool calls" in reasons(result, "loop")
    assert "Traceback" not in outcome.text
    recorded = traces(project)
    call, answer, _ = recorded["invalid"]["steps"]
    assert (call["args"], answer["rejected"]) == ({"order_id": "A1", "extra": 1}, True)
    listed = json.loads(recorded["listed"]["steps"][-1]["content"])
    assert listed[1]["inputSchema"]["properties"] == {"order_id": {"type": "string"}}
