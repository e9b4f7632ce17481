import sys
import textwrap

import pytest

from tests.support.project import reasons, statuses
from tests.support.tools import CHECKED_FIRST, REFUNDED, TOOLS, case, traces

PRELUDE = """
import json, os, sys, time, urllib.error, urllib.request
from concurrent.futures import ThreadPoolExecutor

def send(**message):
    print(json.dumps(message), flush=True)

def hear():
    return json.loads(sys.stdin.readline() or sys.exit())

def fetch(url, body=None):
    try:
        return json.load(urllib.request.urlopen(url, body))
    except urllib.error.HTTPError as error:
        return error.code
"""
OK = {"equals": "ok"}


def suite(project, cases, code, agent=None, **config):
    project.write("evals/tools.py", TOOLS)
    command = {"command": [sys.executable, "app/agent.py"], **(agent or {})}
    return project.suite(cases, PRELUDE + textwrap.dedent(code), agent=command, **config)


def test_one_program_serves_many_tasks_and_never_sees_the_case(project):
    code = """
        while task := hear():
            send(id=task["id"], output={"pid": os.getpid(), "keys": sorted(task), "task": task})
    """
    cases = [
        {"id": f"secret-{n}", "input": "{{x}} Grüße", "checks": {"contains": "{{x}} Grüße"}}
        for n in "ab"
    ]
    suite(project, cases, code, concurrency=1).run(status=0)
    first, second = (trace["steps"][-1]["content"] for trace in traces(project).values())
    assert first.split(",")[0] == second.split(",")[0]
    assert "secret-" not in first and "plant_marker" not in first
    assert '"tools_url":null' in first, "no tools, so no server"


def test_a_program_may_take_one_task_and_exit(project):
    code = 'send(output=hear()["input"])'
    cases = [case(f"c{n}", {"equals": f"c{n}"}) for n in range(6)]
    suite(project, cases, code, concurrency=2).run(status=0)


def test_printing_and_logging_are_no_reply(project):
    code = """
        while task := hear():
            print("starting {", flush=True)
            print("x" * 200_000, file=sys.stderr)
            send(level="info", msg="tool done", output="from the log")
            send(id="request-7", output="another's")
            send(event="thinking")
            send(id=task["id"], output="ok")
            send(id=task["id"], output="twice")
    """
    suite(project, [case("a", OK), case("b", OK)], code, concurrency=1).run(status=0)


def test_each_way_to_go_wrong_fails_its_own_trial(project):
    code = """
        while task := hear():
            part = task["input"]
            if part == "crash": raise ValueError("no such order")
            if part == "quit": sys.exit(0)
            if part == "hang": time.sleep(60)
            if part == "wrong-key": send(id=task["id"], answer="ok")
            elif part == "malformed": send(id=task["id"], output="ok", tool_calls=[7])
            else: send(id=task["id"], output="ok")
    """
    names = ["crash", "fine", "quit", "hang", "wrong-key", "malformed", "last"]
    result = suite(project, [case(name, OK) for name in names], code, timeout=1).run(status=1)
    assert [name for name, each in statuses(result).items() if each == ["pass"]] == ["fine", "last"]
    assert "ValueError: no such order" in reasons(result, "crash")
    assert "exited with status 0" in reasons(result, "quit")
    assert "time limit" in reasons(result, "hang")
    assert '"answer":"ok"' in reasons(result, "wrong-key")
    assert "tool_calls.0 is malformed" in reasons(result, "malformed")


def test_a_program_that_crashes_on_every_task_is_blocked(project):
    result = suite(project, [case("a", OK)], "hear()['missing']").run(status=1)
    assert "KeyError" in reasons(result, "a")


@pytest.mark.parametrize(
    ("code", "cause"),
    [("def broken(:", "SyntaxError"), ("import not_installed", "not_installed"), ("", "status 0")],
)
def test_a_program_that_cannot_start_is_a_mistake(project, code, cause):
    outcome = suite(project, [case("a", OK), case("b", OK)], code).gate("run", status=2)
    assert "cannot start" in outcome.text and cause in outcome.text


def test_a_missing_program_is_a_mistake(project):
    project.suite([case("a", OK)], agent={"command": ["no-such-program"]})
    assert "no-such-program" in project.gate("run", status=2).text


def test_an_outage_is_tried_again(project):
    code = """
        send(id=hear()["id"], unavailable="the model is down")
        send(id=hear()["id"], output="ok")
    """
    suite(project, [case("a", OK)], code).run(status=0)


def test_a_delta_marks_the_first_token_and_turns_share_a_process(project):
    code = """
        seen = []
        while task := hear():
            seen.append(task["id"])
            send(id=task["id"], delta="o")
            time.sleep(0.05)
            send(id=task["id"], output=f"{seen.count(task['id'])} of {len(task['messages'])}")
    """
    turns = [{"input": "more", "checks": {"equals": "2 of 3"}}]
    suite(project, [case("a", turns=turns)], code).run(status=0)
    trace = traces(project)["a"]
    assert 0 < trace["ttft"] < trace["latency"]


def test_tools_by_lines_and_by_http(project):
    code = """
        A1 = {"order_id": "A1"}
        earlier = None
        while task := hear():
            part, url, said = task["input"], task["tools_url"], "ok"
            post = lambda name, body=json.dumps(A1): fetch(f"{url}/{name}", body.encode())
            if part == "lines":
                for n, name in enumerate(["check_policy", "refund"]):
                    send(id=task["id"], n=n, call=name, args=A1)
                    said = hear()
            if part == "lines-together":
                send(id=task["id"], n=1, call="check_policy", args=A1)
                send(id=task["id"], n=2, call="refund", args=A1)
                hear(), hear()
            if part == "unawaited":
                send(id=task["id"], n=1, call="refund", args=A1)
            if part == "http":
                said = [fetch(url)[0]["name"], post("check_policy"), post("refund")]
            if part == "http-together":
                list(ThreadPoolExecutor().map(post, ["check_policy", "refund"]))
            if part == "invalid":
                said = [post("refund", '{"order_id": 5}'), post("refund", "{oops")]
            if part == "unknown":
                post("wire_money")
            if part == "fault":
                said = [post("refund"), post("refund")]
            if part == "old-token":
                said = [fetch(earlier), fetch(f"{earlier}/refund", json.dumps(A1).encode())]
            while part == "loop":
                post("check_policy")
            earlier = url
            send(id=task["id"], output=said)
    """
    listing = '["check_policy",{"result":{"allowed":true}},{"result":{"ok":true}}]'
    passing = [
        case("lines", CHECKED_FIRST, REFUNDED, {"equals": '{"n":1,"result":{"ok":true}}'}),
        case("unawaited", REFUNDED),
        case("http", CHECKED_FIRST, REFUNDED, {"equals": listing}),
        case("invalid", {"regex": "(Invalid arguments.*){2}"}, {"state_unchanged": "$.refunds"}),
        case(
            "fault",
            REFUNDED,
            {"contains": "timed out"},
            faults={"tool": "refund", "kind": "timeout"},
        ),
        case("old-token", {"equals": "[404,404]"}, {"never_called": "refund"}),
    ]
    failing = [case(name, CHECKED_FIRST) for name in ("lines-together", "http-together")]
    failing += [case("unknown", OK), case("loop", OK)]
    settings = {"tools": "evals/tools.py", "concurrency": 1}
    result = suite(project, passing + failing, code, {"max_steps": 5}, **settings).run(status=1)
    assert [reasons(result, each["id"]) for each in passing] == [""] * len(passing)
    assert "before check_policy had answered" in reasons(result, "lines-together")
    assert "before check_policy had answered" in reasons(result, "http-together")
    assert "'wire_money', which is not on the list" in reasons(result, "unknown")
    assert "more than 5 tool calls" in reasons(result, "loop")


def test_a_tool_that_breaks_down_is_not_the_agents_failure(project):
    code = """
        while task := hear():
            fetch(task["tools_url"] + "/explode", b"")
            send(id=task["id"], output="ok")
    """
    result = suite(project, [case("a", OK)], code, tools="evals/tools.py").run(status=3)
    assert "explode exited with status 7" in reasons(result, "a")


def test_a_tool_of_its_own_runs_when_the_gate_says(project):
    code = """
        while task := hear():
            send(id=task["id"], n=1, call="mail", args={"to": "a"}, own=True)
            runs = 0
            while "run" in hear():
                runs += 1
                send(id=task["id"], n=1, ran={"result": "sent"})
            send(id=task["id"], output=runs, wrapped=["mail", "erase"])
    """
    twice = {"tool": "mail", "kind": "duplicate_delivery"}
    cases = [
        case("plain", {"equals": "1"}, {"called": "mail"}, {"never_called": "erase"}),
        case("twice", {"equals": "2"}, faults=twice),
    ]
    suite(project, cases, code, {"tools": ["mail", "erase"]}).run(status=0)
