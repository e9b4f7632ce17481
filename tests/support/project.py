"""A user's project in a scratch folder, driven through the real command."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

REPO = Path(__file__).resolve().parents[2]
COMMAND = [str(Path(sys.executable).with_name("agent-eval-gate"))]
ECHO_AGENT = "def answer(task):\n    return task.input\n"


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def text(self):
        return self.stdout + self.stderr


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        # A bare environment, so that no real key or proxy reaches a test.
        self.env = {"PATH": os.environ["PATH"], "HOME": str(root.parent), "LANG": "C.UTF-8"}

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        elif not isinstance(content, bytes):
            content = yaml.safe_dump(content, sort_keys=False, allow_unicode=True).encode()
        path.write_bytes(content)
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def lines(self, name):
        return [json.loads(line) for line in (self.root / name).read_bytes().splitlines()]

    def suite(self, cases, code=ECHO_AGENT, lock=True, **config):
        """A Python agent with canaries off and one trial. A setting of None is left out."""
        defaults = {
            "version": 1,
            "agent": {"python": "app/agent.py:answer"},
            "trials": 1,
            "canary": {"enabled": False},
        }
        settings = {key: value for key, value in (defaults | config).items() if value is not None}
        self.write("app/agent.py", code)
        self.write("evals/gate.yaml", settings)
        self.write("evals/cases/cases.yaml", cases)
        if lock:
            self.gate("lock", status=0)
        return self

    def start(self, *args, env=None):
        return subprocess.Popen(
            [*COMMAND, *map(str, args)],
            cwd=self.root,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def gate(self, *args, status=None, env=None, timeout=120):
        with self.start(*args, env=env) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        outcome = Outcome(process.returncode, stdout, stderr)
        assert status is None or outcome.status == status, f"exit {outcome.status}\n{outcome.text}"
        return outcome

    def run(self, *args, status=None, env=None):
        """Runs the gate and returns its result."""
        self.gate("run", *args, status=status, env=env)
        return self.result()

    def result(self, out=".gate"):
        return json.loads(self.read(f"{out}/result.json"))

    def git(self, *args):
        if not shutil.which("git"):
            pytest.skip("needs git")
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(
            ["git", *identity, *args], cwd=self.root, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="change"):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
            self.write(".git/info/exclude", ".gate*/\n__pycache__/\n")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")


def condition(result, name):
    return next((each for each in result["conditions"] if each["name"] == name), None)


def statuses(result):
    return {case["id"]: [trial["status"] for trial in case["trials"]] for case in result["cases"]}


def reasons(result, case_id):
    [case] = [case for case in result["cases"] if case["id"] == case_id]
    return " | ".join(each["reason"] for trial in case["trials"] for each in trial["problems"])
