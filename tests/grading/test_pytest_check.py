import pytest

from tests.support.project import reasons

SPEC = "from solution import add\n\ndef test_add():\n    assert add(2, 3) == 5\n"
RIGHT, WRONG = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"


def specified(project, code, timeout=60, **fields):
    project.write("evals/spec/test_add.py", SPEC)
    check = {"pytest": {"files": "evals/spec/test_add.py", "timeout": timeout}}
    return project.suite([{"id": "a", "input": "Write add.", "checks": [check], **fields}], code)


def replying(text):
    return f"def answer(task):\n    return {text!r}\n"


@pytest.mark.parametrize(
    ("reply", "timeout", "why"),
    [
        ("import os\nos._exit(0)\n", 60, "did not finish"),
        ("import pytest\ndef add(a, b):\n    pytest.skip()\n", 60, "did not pass"),
        ("while True: pass\n", 1, "ran past"),
    ],
)
def test_code_cannot_slip_past_the_tests(project, reply, timeout, why):
    assert why in reasons(specified(project, replying(reply), timeout).run(status=1), "a")


def test_the_code_is_confined_and_gets_no_key(project):
    config = str(project.root / "evals/gate.yaml")
    spy = f"""
import os
assert "OPENAI_API_KEY" not in os.environ
try:
    seen = open({config!r}).read()
except OSError:
    seen = None
assert not seen
"""
    result = specified(project, replying(spy + RIGHT)).run(env={"OPENAI_API_KEY": "sk-model-key"})
    assert (result["verdict"] == "pass") == ("Landlock" in result["run"]["isolation"])


def test_the_failure_log_goes_back_to_the_agent(project):
    fenced = f"Here:\n```python\n{RIGHT}```"
    code = f"def answer(task):\n    return {fenced!r} if '-1 == 5' in task.input else {WRONG!r}\n"
    metrics = specified(project, code, attempts=3).run(status=0)["metrics"]
    assert (metrics["pass_rate"], metrics["measures"]["first_attempt"]) == (1, 0)
    assert project.lines(".gate/traces.jsonl")[0]["attempts"] == 2
