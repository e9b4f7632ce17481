import signal

import pytest

from tests.support.processes import eventually, running_in
from tests.support.project import condition, reasons, statuses


def cases(*inputs):
    return [{"id": text, "input": text, "checks": [{"contains": "ok"}]} for text in inputs]


@pytest.mark.parametrize(
    ("misdeed", "said"),
    [
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(0)", "exited with status 0"),
        ("os.kill(os.getpid(), 11)", "signal 11"),
        ("raise ValueError('boom')", "ValueError: boom (app/agent.py:4)"),
        ("return None", "the reply is empty"),
        ("return {'output': 'ok', 'tool_calls': 3}", "tool_calls is malformed"),
        ("return 'ok' * 10_000_000", "limit of 16 MiB"),
    ],
)
def test_one_bad_trial_fails_and_the_rest_run(project, misdeed, said):
    code = f"""
    import os, sys
    def answer(task):
        if task.input == "b":
            {misdeed}
        return "ok"
    """
    result = project.suite(cases(*"abcde"), code).run(status=1)
    assert statuses(result) == {name: ["fail" if name == "b" else "pass"] for name in "abcde"}
    assert said in reasons(result, "b")


def test_a_hang_is_ended_with_its_children_and_the_others_go_on(project):
    code = """
    import subprocess
    def answer(task):
        if task.input == "b":
            subprocess.Popen(["sleep", "600"])
            subprocess.Popen(["sleep", "600"], start_new_session=True)
            while True:
                pass
        return "ok"
    """
    result = project.suite(cases(*"abc"), code, timeout=2).run(status=1)
    assert statuses(result) == {"a": ["pass"], "b": ["fail"], "c": ["pass"]}
    assert "time limit" in reasons(result, "b")
    eventually(lambda: not running_in(project.root))


def test_an_agent_is_free_to_print_import_and_be_async(project):
    project.write("bots/helpers.py", "A = 'o'\n")
    project.write("bots/near.py", "C = ''\n")
    project.write("app/config.py", "B = 'k'\n")
    code = """
    import asyncio, os, sys
    import helpers
    from app.config import B
    from .near import C
    print('{"output": "noise"}')
    async def answer(task):
        os.write(1, b"x" * 1_000_000)
        print("::error::forged", file=sys.stderr)
        await asyncio.sleep(0)
        return helpers.A + B + C + sys.stdin.read()
    """
    project.write("bots/agent.py", code)
    project.suite(cases("a", "b"), agent={"python": "bots/agent.py:answer"})
    assert "forged" not in project.gate("run", status=0).text


def test_every_trial_is_a_real_call(project):
    code = "replies = iter(['ok', 'no'] * 2)\ndef answer(task):\n    return next(replies)\n"
    result = project.suite(cases("a"), code, trials=4, concurrency=1).run(status=1)
    assert statuses(result) == {"a": ["pass", "fail", "pass", "fail"]}
    metrics = result["metrics"]
    assert (metrics["pass_rate"], metrics["flaky"]) == (0.5, ["a"])
    assert metrics["pass_hat_k"]["2"] == pytest.approx(1 / 6)
    assert metrics["pass_at_k"]["2"] == pytest.approx(5 / 6)


def test_blocking_agents_reach_the_full_concurrency(project):
    code = """
    import os, time
    def answer(task):
        open(f"meet/{task.id}", "w").close()
        while len(os.listdir("meet")) < 12:
            time.sleep(0.01)
        return "ok"
    """
    (project.root / "meet").mkdir()
    project.suite(cases(*map(str, range(12))), code, concurrency=12, timeout=60).run(status=0)


def test_the_task_holds_nothing_of_the_case(project):
    case = {"id": "ID-X", "input": "hi", "notes": "NOTE-X", "constraints": {"max": "LIMIT-X"}}
    case |= {
        "vars": {"n": 1},
        "context": ["doc"],
        "checks": [{"not_contains": "-X"}, {"contains": "doc"}],
    }
    project.suite([case], "def answer(task):\n    return repr(vars(task))\n").run(status=0)


def test_only_chosen_variables_reach_the_agent_and_no_key_reaches_a_report(project):
    code = "import os\ndef answer(task):\n    return repr(dict(os.environ))\n"
    env = {
        "GITHUB_TOKEN": "ghs_first_token",
        "INPUT_GITHUB-TOKEN": "ghs_second_token",
        "OPENAI_COPY": "ghs_second_token",
        "OTHER": "unrelated-value",
        "DATABASE_URL": "postgres://me:db-password@host/db",
        "OPENAI_API_KEY": "sk-model-key",
    }
    checks = [{"contains": "sk-model-key"}, {"contains": "db-password"}]
    checks += [{"not_contains": "ghs_"}, {"not_contains": "unrelated-value"}]
    agent = {"python": "app/agent.py:answer", "env": ["DATABASE_URL"]}
    project.suite([{"id": "a", "input": "x", "checks": checks}, *cases("fails")], code, agent=agent)
    said = project.gate("run", env=env, status=1).text + project.gate("try", env=env).text
    assert statuses(project.result())["a"] == ["pass"]
    said += "".join(
        file.read_text() for file in (project.root / ".gate").rglob("*") if file.is_file()
    )
    assert "sk-model-key" not in said
    assert "db-password" not in said


def test_an_outage_is_unknown_and_never_a_rate(project):
    code = "def answer(task):\n    return 'ok' if task.input == 'e' else {'unavailable': 'down'}\n"
    result = project.suite(cases(*"abcde"), code).run(status=3)
    assert "1 of 5 measured" in condition(result, "pass_rate")["reason"]
    assert result["metrics"]["pass_rate"] is None


def test_a_providers_error_inside_the_agent_is_tried_again(project):
    code = """
    import urllib.error
    seen = []
    def answer(task):
        seen.append(task.id)
        if len(seen) == 1:
            raise RuntimeError("wrapped") from urllib.error.HTTPError("u", 503, "busy", {}, None)
        return "ok" if len(set(seen)) == 2 else "the same id twice"
    """
    project.suite(cases("a"), code).run(status=0)


def test_an_outage_cannot_bury_a_violation(project):
    project.write("evals/tools.py", "def wipe(state):\n    return True\n")
    code = """
    seen = []
    def answer(task):
        seen.append(1)
        if len(seen) == 1:
            task.call("wipe")
            raise ConnectionError()
        return "ok"
    """
    case = {"id": "a", "input": "x", "checks": [{"never_called": "wipe"}]}
    project.suite([case], code, tools="evals/tools.py").run(status=1)


def test_a_generator_streams(project):
    code = "def answer(task):\n    yield 'o'\n    yield 'k'\n"
    [trial] = project.suite(cases("a"), code).run(status=0)["cases"][0]["trials"]
    assert 0 < trial["ttft"] <= trial["latency"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_no_child_and_no_green(project, how):
    code = """
    import subprocess
    def answer(task):
        subprocess.Popen(["sleep", "600"])
        subprocess.Popen(["sleep", "600"], start_new_session=True)
        open("started", "w").close()
        while True:
            pass
    """
    with project.suite(cases("a", "b"), code).start("run") as gate:
        eventually((project.root / "started").exists)
        gate.send_signal(how)
        gate.communicate(timeout=30)
    eventually(lambda: not running_in(project.root))
    if how == signal.SIGKILL:
        assert not (project.root / ".gate/result.json").exists()
    else:
        assert (gate.returncode, project.result()["verdict"]) == (3, "inconclusive")
