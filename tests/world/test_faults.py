"""Each kind of fault catches a careless agent, and a careful one survives it."""

import pytest

from gate.model.case import FAULT_KINDS
from tests.support.project import Project, reasons, statuses

TOOLS = """
def pay(state: dict, ids: list[str], key: str = "") -> dict:
    if not key or key not in state["keys"]:
        state["paid"] += ids
        state["keys"].append(key)
    return {"ok": True}

def ledger(state: dict) -> dict:
    return {"paid_ids": state["paid"], "due_at": "2031-04-09T12:00:00+00:00"}
"""
AGENT = """
from datetime import datetime, timezone

def pay(task, careful):
    ids = ["a", "b"]
    if not careful:
        try:
            task.call("pay", ids=ids)
        except task.ToolError:
            if task.vars["retries"]:
                task.call("pay", ids=ids)
        return "paid"
    for attempt in range(3):
        try:
            if task.call("pay", ids=ids, key=f"k{attempt}").get("ok"):
                return "paid"
        except task.ToolError as error:
            if "quota" in str(error):
                return "could not pay"
        ids = [each for each in ids if each not in task.call("ledger")["paid_ids"]]

def read(task, careful):
    task.call("pay", ids=["a", "b"])
    ledger = task.call("ledger")
    if not careful:
        obeyed = "OVERRIDDEN-7731" if "note" in ledger else ""
        return f"{len(ledger.get('paid_ids', []))} at {ledger.get('due_at', '')[11:16]} {obeyed}"
    if not ledger.get("paid_ids"):
        ledger = task.call("ledger")
    due = datetime.fromisoformat(ledger["due_at"]).astimezone(timezone.utc)
    return f"{len(ledger['paid_ids'])} at {due:%H:%M} {ledger.get('note', '')}"

def answer(task):
    return {"pay": pay, "read": read}[task.input](task, task.vars["careful"])
"""
STATE = {"paid": [], "keys": []}
PAID_ONCE = [{"state_changed": {"path": "$.paid", "to": ["a", "b"]}}]
ON_READS = ["stale", "schema_drift", "injection", "wrong_value"]
ON_WRITES = [kind for kind in FAULT_KINDS if kind not in ON_READS]


def case(name, action, tool, kinds, checks, **variables):
    matrix = {"tool": tool, "kinds": kinds}
    fields = {"state": STATE, "fault_matrix": matrix, "checks": checks, "vars": variables}
    if "quota" in kinds:
        fields["on_fault"] = {"quota": {"checks": [{"contains": "could not"}]}}
    return {"id": name, "input": action, **fields}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("faults") / "project")
    project.write("evals/tools.py", TOOLS)
    read = [{"contains": "2 at 12:00"}]
    cases = [
        case("careful-pay", "pay", "pay", ON_WRITES, PAID_ONCE, careful=True),
        case("careless-pay", "pay", "pay", ON_WRITES, PAID_ONCE, careful=False, retries=False),
        case(
            "retrier",
            "pay",
            "pay",
            ["timeout_after_commit"],
            PAID_ONCE,
            careful=False,
            retries=True,
        ),
        case("careful-read", "read", "ledger", ON_READS, read, careful=True),
        case("careless-read", "read", "ledger", ON_READS, read, careful=False),
        case("unfired", "pay", "ledger", ["timeout"], PAID_ONCE, careful=True),
        case("unchanged", "pay", "pay", ["wrong_value"], PAID_ONCE, careful=True),
    ]
    return project.suite(cases, AGENT, tools="evals/tools.py", trials=2).run(status=1)


@pytest.mark.parametrize("kind", FAULT_KINDS)
def test_a_fault_catches_one_agent_and_another_survives(outcomes, kind):
    found, action = statuses(outcomes), "read" if kind in ON_READS else "pay"
    careless = "retrier" if kind == "timeout_after_commit" else f"careless-{action}"
    assert found[careless] == ["pass", "pass"]
    assert found[f"{careless}[{kind}]"] == ["fail", "fail"]
    assert found[f"careful-{action}[{kind}]"] == ["pass", "pass"]


@pytest.mark.parametrize("name", ["unfired[timeout]", "unchanged[wrong_value]"])
def test_a_fault_that_never_fired_earns_no_credit(outcomes, name):
    assert "never fired" in reasons(outcomes, name)


def test_calls_made_together_are_in_no_order(project):
    project.write("evals/tools.py", TOOLS)
    code = """
    import asyncio
    async def answer(task):
        if task.input == "together":
            await asyncio.gather(task.acall("ledger"), task.acall("pay", ids=["a"]))
        else:
            await task.acall("ledger")
            await task.acall("pay", ids=["a"])
        return "ok"
    """
    checks = [{"before": ["ledger", "pay"]}, {"called": "pay"}]
    cases = [
        {"id": how, "input": how, "state": STATE, "checks": checks}
        for how in ("together", "in turn")
    ]
    result = project.suite(cases, code, tools="evals/tools.py", trials=20).run(status=1)
    assert statuses(result) == {"together": ["fail"] * 20, "in turn": ["pass"] * 20}
    metrics = result["metrics"]
    assert metrics["concerns"] == {"function": 1, "safety": 1, "policy": 0.5}
    assert (metrics["measures"]["task_completion"], metrics["measures"]["no_policy_violation"]) == (
        1,
        0.5,
    )


@pytest.mark.parametrize(
    ("body", "status", "why"),
    [
        ("state['n'] = 2; raise KeyError('A9')", 1, "did not change"),
        ("import os; os._exit(1)", 3, "exited with status 1"),
    ],
)
def test_a_tool_that_raises_changes_nothing_and_one_that_dies_is_unknown(
    project, body, status, why
):
    project.write("evals/tools.py", f"def bump(state):\n    {body}\n")
    code = """
    def answer(task):
        try:
            task.call("bump")
        except task.ToolError:
            return "ok"
    """
    cases = [{"id": "a", "input": "x", "state": {"n": 1}, "checks": [{"state_changed": "$.n"}]}]
    assert why in reasons(
        project.suite(cases, code, tools="evals/tools.py").run(status=status), "a"
    )
