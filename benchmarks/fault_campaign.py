"""Throws seeded faults at the real command, with an agent that ought to be blocked.

No run may exit 0, hang, or leave a process or a half-written result behind.
Usage, from the repository's root: python -m benchmarks.fault_campaign [RUNS [FIRST_SEED]]
"""

import json
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from tests.support.endpoint import Endpoint, Raw, completion, error
from tests.support.github import Answer, refusal
from tests.support.github_jobs import Hub
from tests.support.processes import eventually, running_in
from tests.support.project import Project

CASES = 12
RIGHT = json.dumps(completion("ok"))
ENDPOINT_FAULTS = {
    "reset": lambda: Raw(0),
    "stall": lambda: time.sleep(1.5) or Raw(0),
    "truncated": lambda: Raw(200, RIGHT[:-20]),
    "short body": lambda: Raw(
        200, RIGHT[:40], {"Content-Length": len(RIGHT), "Connection": "close"}
    ),
    "429": lambda: error(429, "rate_limit_exceeded", {"retry-after-ms": "20"}),
    "quota": lambda: error(429, "insufficient_quota"),
    "500": lambda: error(500, "ok"),
    "html": lambda: Raw(200, "<html>ok</html>"),
    "error in a 200": lambda: Raw(200, {"error": {"message": "ok"}, **completion("ok")}),
}
AGENT_FAULTS = {
    "hang": "while True: pass",
    "flood": 'os.write(1, b\'{"output": "ok"}\\n\' * 200_000)',
    "fork": "os.fork() or (os.setsid(), time.sleep(600))",
    "twin": "os.fork()",
    "die": "os._exit(0)",
    "kill its group": "os.killpg(0, 9)",
    "unavailable": "return {'unavailable': 'ok', 'output': 'ok'}",
}
GITHUB_FAULTS = [
    *(refusal(status, "no") for status in (401, 403, 404, 500, 502)),
    Answer(429, {}, {"Retry-After": 3600}),
    Answer(200, b"<html>Sign in</html>"),
]
AGENT = """
import os, random, time
def answer(task):
    if random.Random(task.input + "{seed}").random() < {share}:
        {misdeed}
    return "no" if task.input in {broken!r} else "ok"
"""


def _suite(project, random, seed):
    """One critical case is broken, or else a quarter of the ordinary ones."""
    is_critical = random.random() < 0.5
    broken = [f"c{n}" for n in random.sample(range(CASES), 1 if is_critical else 3)]
    cases = [
        {"id": f"c{n}", "input": f"c{n}", "checks": [{"contains": "ok"}]} for n in range(CASES)
    ]
    cases[int(broken[0][1:])]["risk"] = "critical" if is_critical else "normal"
    fault, share = random.choice([*ENDPOINT_FAULTS, *AGENT_FAULTS]), random.choice([0.1, 0.5, 1])
    settings = {"timeout": 1, "concurrency": CASES, "trials": random.choice([1, 2])}
    if fault in AGENT_FAULTS:
        code = AGENT.format(seed=seed, share=share, misdeed=AGENT_FAULTS[fault], broken=broken)
        project.suite(cases, code, **settings)
        return fault, None

    def answer(request):
        if random.random() < share:
            return ENDPOINT_FAULTS[fault]()
        return "no" if request["messages"][-1]["content"] in broken else "ok"

    server = Endpoint(answer)
    project.suite(cases, agent={"openai": server.config()}, **settings)
    return fault, server


def _finish(process):
    with process:
        try:
            process.communicate(timeout=90)
        except subprocess.TimeoutExpired:
            process.kill()
            raise AssertionError("it hung") from None
    return process.returncode


def _run_on_failing_github(project, random):
    """The pull request may drop the failing cases too, which only the base's lock would show."""
    project.commit()
    hub = Hub(project)
    try:
        if random.random() < 0.5:
            project.write(
                "evals/cases/cases.yaml", [{"id": "easy", "input": "x", "expect": "answer"}]
            )
            project.gate("lock", status=0)
        job = hub.pull_job(hub.propose())
        calls = random.choice([".", "^GET", "^POST", "contents", "pulls|compare", "actions"])
        hub.broken[calls] = random.choice(GITHUB_FAULTS)
        status = _finish(job.workspace.start("github", env=job.env))
        _inspect(job.workspace)
    finally:
        hub.close()
    return [status]


def _run(project, random, mishap):
    if mishap == "GitHub fails":
        return _run_on_failing_github(project, random)
    process = project.start("run")
    if mishap == "full disk":
        # Past this size a write fails, as it does on a full disk.
        size = random.choice([50, 2000, 8000])
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))
    elif mishap != "none":
        time.sleep(random.uniform(0.1, 1.2))
        process.send_signal(signal.SIGTERM if mishap == "terminated" else signal.SIGKILL)
    statuses = [_finish(process)]
    _inspect(project)
    if mishap == "killed and resumed":
        statuses.append(_finish(project.start("run", "--resume")))
        _inspect(project)
    return statuses


def _inspect(project):
    eventually(lambda: not running_in(project.root), seconds=10)
    if (project.root / ".gate/result.json").exists():
        assert project.result()["verdict"] != "pass"
    page = project.root / ".gate/report.html"
    assert not page.exists() or page.read_text().rstrip().endswith("</html>")


def campaign_run(seed):
    """The exit status. Raises AssertionError where a promise is broken."""
    random = Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder).resolve() / "project")
        # The full disk would otherwise leave cut-off bytecode in the checkout.
        project.env["PYTHONDONTWRITEBYTECODE"] = "1"
        mishap = random.choice(
            ["none"] * 3 + ["full disk", "terminated", "killed and resumed", "GitHub fails"]
        )
        fault, server = _suite(project, random, seed)
        try:
            statuses = _run(project, random, mishap)
            assert 0 not in statuses, "it exited 0"
            assert statuses[-1] != 4 or mishap == "full disk", "the gate itself failed"
        except AssertionError as broken:
            raise AssertionError(f"seed {seed} ({fault}, {mishap}): {broken}") from broken
        finally:
            if server:
                server.close()
    return statuses[-1]


def main():
    runs, first = (int(n) for n in [*sys.argv[1:], *["500", "0"][len(sys.argv) - 1 :]])
    with ThreadPoolExecutor(6) as pool:
        futures = [pool.submit(campaign_run, seed) for seed in range(first, first + runs)]
    broken = [str(future.exception()) for future in futures if future.exception()]
    statuses = Counter(future.result() for future in futures if not future.exception())
    print(*broken, f"{runs} runs; exit statuses {dict(sorted(statuses.items()))}", sep="\n")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
