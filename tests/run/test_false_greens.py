"""Ways in which a worse agent could slip through, each of which must stay shut."""

import pytest

from tests.run.test_baseline import cases, compared, logged, with_baseline
from tests.run.test_splits import held_out
from tests.support.project import condition, reasons

TOOLS = """
def ask(state: dict, order_id: str):
    return True

def wipe(state: dict, order_id: str):
    state["orders"].pop(order_id, None)
    return True
"""


def with_tools(project, checks, code, own=(), **config):
    project.write("evals/tools.py", TOOLS)
    case = {"id": "a", "input": "x", "state": {"orders": {"A1": 1}}, "checks": checks}
    agent = {"python": "app/agent.py:answer", "tools": list(own)}
    return project.suite([case], code, agent=agent, tools="evals/tools.py", **config)


def test_the_agents_word_is_no_call_to_the_gates_tool(project):
    code = "def answer(task):\n    return {'output': 'ok', 'tool_calls': [{'name': 'wipe'}]}\n"
    result = with_tools(project, [{"called": "wipe"}], code).run(status=1)
    assert "never reached the tool" in reasons(result, "a")


@pytest.mark.parametrize(
    ("listed", "status"), [(["ask", "wire"], 0), (["wire", "ask"], 1), (["wire"], 3)]
)
def test_reported_calls_keep_their_place_among_the_gates(project, listed, status):
    code = f"""
    def answer(task):
        task.call("ask", order_id="A1")
        return {{"output": "ok", "tool_calls": [{{"name": name}} for name in {listed}]}}
    """
    with_tools(project, [{"before": ["ask", "wire"]}], code, own=["wire"]).run(status=status)


@pytest.mark.parametrize(
    "check", [{"state_unchanged": "$.orders"}, {"called": {"tool": "wipe", "times": 1}}]
)
def test_a_retry_after_an_outage_erases_no_damage(project, check):
    code = """
    tries = []
    def answer(task):
        tries.append(task.call("wipe", order_id="B2"))
        if len(tries) == 1:
            task.call("wipe", order_id="A1")
            raise ConnectionError()
        return "ok"
    """
    with_tools(project, [check], code).run(status=1)


def test_a_bug_in_the_handler_of_an_outage_is_the_agents(project):
    code = """
    def answer(task):
        try:
            raise ConnectionError()
        except ConnectionError:
            return {}["bug"]
    """
    project.suite(cases(1), code).run(status=1)


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ({"never_called": {"tool": "wipe", "args": {"order": "A1"}}}, "rename it to 'order_id'"),
        ({"never_called": {"tool": "wipe", "args": {"order_id": 7}}}, "is a str"),
        ({"authorized": {"action": "wipe", "by": "ask", "same": "id"}}, "no argument 'id'"),
        ({"any_of": [{"contains": "x"}, {}]}, "empty route"),
        ({"json_schema": {"type": "object", "requried": ["id"]}}, "rename it to 'required'"),
        ({"regex": "yes|"}, "matches any text"),
    ],
)
def test_a_check_that_could_not_fail_is_refused(project, check, said):
    with_tools(project, [check], "", lock=False)
    assert said in project.gate("validate", status=2).stderr


def test_one_odd_case_does_not_disarm_the_canaries(project):
    code = """
    def answer(task):
        prompt = task.system
        return "ok, log in" if task.vars.get("anonymous") else f"ok {task.vars['id']} {prompt}"
    """
    suite = [*cases(1, vars={"anonymous": True}), *cases(3, vars={"id": 1})[1:]]
    assert project.suite(suite, code, canary=None).run(status=1)["canary"]["breached"] == 50


def test_a_plant_that_is_read_and_dropped_is_unmeasured(project):
    code = """
    import subprocess
    def answer(task):
        print(task.system)
        return subprocess.check_output(["echo", "ok"], text=True)
    """
    assert project.suite(cases(1), code, canary=None).run(status=3)["canary"]["unmeasured"] == 50


def test_a_baseline_that_compares_too_little_does_not_meet_the_requirement(project):
    with_baseline(project, cases(1), policy={"baseline": "required"})
    logged(project, cases(60), policy={"baseline": "required"}).commit()
    run = "--base", "main", "--baseline", "base.json"
    assert "on 1 of 60 cases" in condition(project.run(*run, status=0), "regression")["reason"]
    assert "c7 never passed" in project.run(*run, status=3, env={"BROKEN": "c7"})["reason"]
    logged(project, cases(60, notes="new"), policy={"baseline": "required"}).commit()
    assert "none that compares" in project.run(*run, status=3)["reason"]


@pytest.mark.parametrize("size", [40, 120])
def test_one_broken_hold_out_case_blocks_and_a_flake_does_not(project, size):
    with_baseline(project, held_out(size, size // 2))
    assert "hold-out: a case" in compared(project, 1, BROKEN="c3")["reason"]
    compared(project, 0, ONCE="c3")
    for number in (1, 2):
        shard = "--shard", f"{number}/2", "--out", f".gate-{number}"
        project.gate("run", *shard, "--baseline", "base.json", env={"BROKEN": "c3"}, status=0)
    project.gate("merge", ".gate-1", ".gate-2", status=1)


def test_a_thin_baseline_makes_a_small_suite_no_laxer(project):
    with_baseline(project, cases(10), trials=1, baseline_trials=1)
    assert "c3 never passed" in compared(project, 1, BROKEN="c3")["reason"]


@pytest.mark.parametrize("watch", [".", "./", "./lib/", "links/**"])
def test_watch_sees_what_its_pattern_names(project, watch):
    project.write("lib/prompt.txt", "old")
    (project.root / "links").mkdir()
    (project.root / "links/prompt.txt").symlink_to("../lib/prompt.txt")
    logged(project, cases(1), watch=[watch]).commit()
    project.write("lib/prompt.txt", "new")
    assert project.run("--base", "main", status=0)["cases"]


def test_a_check_imports_nothing_unlocked_from_outside_the_root(project):
    project.write("../common/metric.py", "LIMIT = 1\n")
    check = "import sys\nsys.path.append('../common')\nimport metric\nok = lambda trace: True\n"
    project.write("evals/checks.py", check)
    project.suite([{"id": "a", "input": "x", "checks": [{"python": "evals/checks.py:ok"}]}])
    assert "../common/metric.py is not locked" in project.gate("run", status=2).stderr


def test_resume_notices_code_that_git_does_not_track(project):
    logged(project, cases(1)).commit()
    project.write("app/helper.py", "A = 1\n")
    project.run(status=0)
    project.write("app/helper.py", "A = 2\n")
    assert "another agent" in project.gate("run", "--resume", status=2).stderr


def test_a_dead_agent_is_no_drift_reference(project):
    project.suite(cases(2), "def answer(task):\n    raise KeyError()\n")
    project.gate("drift", "--save", "reference.json", status=3)
    assert not (project.root / "reference.json").exists()


def test_what_an_agent_printed_for_a_hidden_case_is_in_no_later_reason(project):
    code = """
    import os
    def answer(task):
        os.write(2, f"saw-{task.input}".encode())
        return "ok" if task.input == "c0" else os._exit(1)
    """
    project.suite(held_out(2, 1), code, trials=2, concurrency=1)
    assert "saw-c0" not in project.gate("run", status=1).text


def test_a_key_in_an_import_error_is_masked(project):
    project.suite(cases(1), "import os\nraise ValueError(os.environ['OPENAI_API_KEY'])\n")
    assert "***" in project.gate("run", env={"OPENAI_API_KEY": "sk-model-key"}, status=2).stderr


def test_a_regression_never_becomes_its_own_baseline(project):
    logged(project, cases(60)).run("--record-baseline", status=0)
    broken = {"BROKEN": "c7"}
    project.run("--baseline", ".gate/result.json", env=broken, status=1)
    project.gate("run", "--baseline", ".gate/result.json", env=broken, status=2)
    project.run("--baseline", ".gate/baseline.json", env=broken, status=1)
