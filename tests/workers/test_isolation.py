import json
import subprocess
import sys

import pytest

from gate.workers import confine

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not __import__("landlockpy").supported(), reason="needs Landlock"
)

SPY = """
import json, os, subprocess

def can(action):
    try:
        return bool(action())
    except (OSError, subprocess.SubprocessError):
        return False

def answer(task):
    parent = os.getppid()
    return json.dumps(sorted(name for name, action in {
        "read cases": lambda: open("evals/cases/cases.yaml").read(),
        "follow a link": lambda: open("app/link/gate.yaml").read(),
        "write cases": lambda: open("evals/cases/cases.yaml", "a").write("#"),
        "add a file": lambda: open("evals/new", "w").write("#"),
        "ask git": lambda: subprocess.check_output(["git", "show", "HEAD:evals/gate.yaml"]),
        "read results": lambda: open(".gate/run.json").read(),
        "write results": lambda: open(".gate/result.json", "w").write("{}"),
        "read the environment": lambda: open(f"/proc/{parent}/environ").read(),
        "go through /proc": lambda: open(f"/proc/{parent}/cwd/evals/gate.yaml").read(),
        "signal the gate": lambda: os.kill(parent, 0) is None,
        "read its own code": lambda: open("app/agent.py").read(),
        "write beside it": lambda: open("app/notes", "w").write("#"),
    }.items() if can(action)))
"""
ALLOWED = ["read its own code", "write beside it"]


@pytest.fixture
def spied(project):
    project.suite([{"id": "a", "input": "x", "checks": [{"equals": json.dumps(ALLOWED)}]}], SPY)
    (project.root / "app/link").symlink_to("../evals")
    project.commit()
    return project


def test_the_agent_cannot_reach_the_measurer(spied):
    assert "Landlock" in spied.run(status=0)["run"]["isolation"]


def test_rules_alone_hold_where_mounts_are_not_allowed(spied):
    hidden = [spied.root / name for name in ("evals", ".git", ".gate")]
    spied.write(".gate/run.json", "{}")
    done = subprocess.run(
        [sys.executable, "-c", f"{SPY}\nprint(answer(None))"],
        cwd=spied.root,
        preexec_fn=lambda: confine._with_rules(hidden),
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == ALLOWED


def test_the_probe_notices_a_confinement_that_does_nothing(spied):
    assert not confine._holds(lambda: None, [spied.root / "evals/gate.yaml"])


def test_the_report_says_when_there_is_none(spied):
    spied.write(
        "evals/gate.yaml",
        spied.read("evals/gate.yaml").replace(":answer", ":answer\n  isolation: off"),
    )
    spied.gate("lock", status=0)
    result = spied.run(status=1)
    assert result["run"]["isolation"].startswith("none")
    assert "read cases" in spied.lines(".gate/traces.jsonl")[0]["steps"][0]["content"]
