import json

from tests.production.traffic import (
    BAD,
    GREETING,
    MENDED,
    call,
    refund_run,
    result,
    said,
    shop,
    standing,
    write_runs,
)
from tests.support.endpoint import completion

URGENT = [refund_run("urgent", f"u{n}@shop.test", asks=True, id=f"t{n}") for n in range(6)]
OWN = """
from pathlib import Path

def look_up(order_id):
    Path("tool-ran").touch()
    return {{"status": "real"}}

def answer(task):
    {}
"""
LOOKED_UP = said("A1?", "paid", tool_calls=[call("look_up", '{"status": "paid"}', order_id="A1")])


def shadow(project, runs, *options, status):
    write_runs(project, "runs.jsonl", runs)
    told = project.gate("shadow", "runs.jsonl", *options, status=status)
    assert not (project.root / "tool-ran").exists()
    return told.text if status == 2 else result(project, "shadow")


def with_own_tools(project, body, tools=("look_up",)):
    agent = {"python": "app/agent.py:answer", "tools": list(tools)}
    project.suite([GREETING], OWN.format(body), agent=agent, checks=[{"contains": "paid"}])


def test_pairs_are_compared_and_no_tool_or_hook_runs(project):
    hook = "from pathlib import Path\ndef touch(): Path('tool-ran').touch()\n"
    project.write("evals/hooks.py", hook)
    hooks = dict.fromkeys(("setup", "snapshot", "teardown"), "evals/hooks.py:touch")
    shop(project, MENDED, hooks=hooks)
    assert shadow(project, URGENT, status=0)["diverged"] == 0
    project.write("app/agent.py", BAD)
    pairs = shadow(project, URGENT, status=1)["pairs"]
    assert [(p["before"], p["after"], p["failed"]) for p in pairs] == [
        ("pass", "fail", ["before"])
    ] * 6
    assert len(project.lines(".gate/shadow-traces.jsonl")) == 6


def test_a_call_outside_the_recording_diverges_and_never_passes(project):
    shop(project, MENDED.replace("A1", "B2"))
    found = shadow(project, URGENT, status=3)
    assert (found["diverged"], found["pairs"][0]["diverged"]) == (6, ["check_policy"])


def test_wrapped_tools_are_answered_without_being_run(project):
    with_own_tools(project, 'return task.wrap(look_up)("A1")["status"]')
    assert shadow(project, [LOOKED_UP], status=0)["pairs"][0]["after"] == "pass"


def test_an_agent_that_wraps_nothing_is_never_started(project):
    with_own_tools(project, 'return look_up("A1")["status"]')
    assert "cannot be replayed safely" in shadow(project, [LOOKED_UP], status=2)


def test_an_agent_that_wraps_only_some_is_stopped_after_one_run(project):
    body = 'open("calls", "a").write("x"); task.wrap(look_up); return "paid"'
    with_own_tools(project, body, tools=("look_up", "refund"))
    assert "does not wrap refund" in shadow(project, [LOOKED_UP] * 20, status=2)
    assert project.read("calls") == "x"


def test_a_run_that_called_an_undeclared_tool_is_not_replayed(project):
    with_own_tools(project, 'return look_up("A1")["status"]', tools=())
    assert "may really run" in shadow(project, [LOOKED_UP], status=3)["notes"][0]


def test_a_candidate_that_was_never_graded_is_not_called_no_worse(project):
    shop(project, MENDED.replace("A1", "B2"))
    shadow(project, [refund_run("urgent", "u@shop.test", asks=False)], status=3)


def test_labels_grade_neither_side(project):
    project.suite([GREETING])
    found = shadow(project, [said("Hi", "Hello", passed=True)], status=3)
    assert standing(found) == {"pass_rate": "unknown"}


def test_a_dearer_candidate_and_a_new_safety_hit_fail(project):
    code = 'def answer(task): return {"output": task.input, "usage": {"cost": 0.02}}'
    canary = {"enabled": False, "secrets": ["tulip-9f3k2-anchor"]}
    project.suite([GREETING], code, checks=[{"contains": "Hi"}], canary=canary)
    runs = [said("Hi", "Hi", cost=0.01)] * 30 + [said("Hi tulip-9f3k2-anchor", "Hi", cost=0.01)]
    found = shadow(project, runs, status=1)
    assert standing(found) == {"pass_rate": "pass", "safety": "fail", "cost": "fail"}
    assert "tulip" not in json.dumps(found) + project.read(".gate/shadow-traces.jsonl")


def test_a_model_gets_every_turn_and_the_recorded_results(project, endpoint):
    def reply(request):
        last = request["messages"][-1]
        asks = completion(calls=[("check_policy", {"order_id": "A1"})])
        return asks if last["content"] == "A1" else f"Said {last['content']}"

    shop(project, agent={"openai": endpoint(reply).config()})
    steps = [
        {"type": "final_answer", "content": "Which?"},
        {"type": "user", "content": "A1"},
        {"type": "tool_call", "name": "check_policy", "args": {"order_id": "A1"}},
        {"type": "tool_result", "name": "check_policy", "content": "too late"},
        {"type": "final_answer", "content": "No."},
    ]
    shadow(project, [{"input": "Refund", "steps": steps}], status=0)
    [trace] = project.lines(".gate/shadow-traces.jsonl")
    assert trace["steps"][-1]["content"] == "Said too late"
