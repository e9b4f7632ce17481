"""Tools that the agent keeps itself: wrapped, or reported."""

from tests.support.project import reasons, statuses
from tests.support.tools import CHECKED_FIRST, case, traces

AGENT = {"python": "app/agent.py:answer", "tools": ["check_policy", "refund", "erase"]}


def under(kind, expected, **fault):
    return case(kind, {"equals": expected}, faults={"tool": "refund", "kind": kind, **fault})


def test_faults_strike_a_wrapped_tool(project):
    code = """
        def answer(task):
            done = []

            def refund(orders, *, note="none"):
                done.extend(orders)
                return ("refunded", len(orders))

            try:
                said = task.wrap(refund)(["A1", "B2"], note="late")
            except task.ToolError:
                said = "error"
            return f"{said} {'+'.join(done)}".strip()
    """
    called = {"called": {"tool": "refund", "args": {"orders": ["A1", "B2"], "note": "late"}}}
    cases = [
        case("plain", called, {"equals": "('refunded', 2) A1+B2"}),
        under("timeout", "error"),
        under("timeout_after_commit", "error A1+B2"),
        under("partial_failure", "error A1"),
        under("duplicate_delivery", "('refunded', 2) A1+B2+A1+B2"),
        under("wrong_value", "other A1+B2", result="other"),
    ]
    project.suite(cases, code, agent=AGENT).run(status=0)


def test_wrapped_calls_keep_their_order_and_their_exceptions(project):
    code = """
        import asyncio, threading
        from concurrent.futures import ThreadPoolExecutor

        async def allow(order_id): return {"allowed": True}
        async def refund(order_id): return {"ok": True}
        def erase(): raise PermissionError("no")

        async def answer(task):
            check, act = task.wrap(allow, "check_policy"), task.wrap(refund)
            if task.input == "in-order":
                await check("A1")
                await act("A1")
            if task.input == "together":
                await asyncio.gather(check("A1"), act("A1"))
            if task.input == "threads":
                meet = task.wrap(threading.Barrier(8).wait, "refund")
                list(ThreadPoolExecutor(8).map(meet, [10] * 8))
            if task.input == "raises":
                try:
                    task.wrap(erase)()
                except PermissionError:
                    return "its own"
            if task.input == "undeclared":
                await task.wrap(allow)("A1")
            return "ok"
    """
    cases = [
        case("in-order", CHECKED_FIRST, {"called": "refund"}),
        case("threads", {"called": {"tool": "refund", "times": 8, "succeeded": True}}),
        case("raises", {"equals": "its own"}),
        case("together", CHECKED_FIRST),
        case("undeclared", {"equals": "ok"}),
    ]
    result = project.suite(cases, code, agent=AGENT).run(status=1)
    assert [reasons(result, name) for name in ("in-order", "threads", "raises")] == [""] * 3
    assert "before check_policy had answered" in reasons(result, "together")
    assert "'allow', which is not on the list" in reasons(result, "undeclared")
    assert traces(project)["raises"]["steps"][1]["content"] == "PermissionError: no"


def test_never_called_passes_only_where_a_call_would_have_shown(project):
    code = """
        def answer(task):
            if task.input == "wrapped":
                task.wrap(lambda: None, "erase")
            if task.input == "another-wrapped":
                task.wrap(lambda: None, "refund")()
            reports = {"reported": [], "confessed": [{"name": "erase", "args": '{"id": 1}'}]}
            return {"output": "ok", "tool_calls": reports.get(task.input)}
    """
    expected = {
        "wrapped": ["pass"],
        "reported": ["pass"],
        "confessed": ["fail"],
        "silent": ["unknown"],
        "another-wrapped": ["unknown"],
    }
    cases = [case(name, {"never_called": "erase"}) for name in expected]
    result = project.suite(cases, code, agent=AGENT).run(status=1)
    assert statuses(result) == expected
    call = traces(project)["confessed"]["steps"][0]
    assert (call["args"], call["self_reported"]) == ({"id": 1}, True)


def test_a_fault_cannot_fire_on_a_call_that_is_only_reported(project):
    code = 'def answer(task): return {"output": "ok", "tool_calls": [{"name": "refund"}]}'
    result = project.suite([under("timeout", "ok")], code, agent=AGENT).run(status=1)
    assert "never fired" in reasons(result, "timeout")
