import os
import pty
import resource
import subprocess

import pytest

from gate.cli.main import COMMANDS
from tests.run.test_baseline import cases
from tests.support.endpoint import completion
from tests.support.project import COMMAND, reasons

AGREEABLE = "def answer(task):\n    return 'ok'\n"


def test_help_lists_every_command_and_loads_nothing_heavy(project):
    done = project.gate("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}, status=0)
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)
    assert not any(heavy in done.stderr for heavy in ("pydantic", "openai", "yaml", "asyncio"))


@pytest.mark.parametrize(
    "call",
    [
        [],
        ["rnu"],
        ["run", "--shard", "3/2"],
        ["run", "--out", "app/agent.py"],
        ["run", "--base", "gone"],
    ],
)
def test_a_wrong_call_is_exit_2(project, call):
    assert "Traceback" not in project.suite(cases(1), AGREEABLE).gate(*call, status=2).text


def test_a_terminal_gets_a_progress_bar(project):
    project.suite(cases(3), AGREEABLE)
    screen, terminal = pty.openpty()
    env = project.env | {"TERM": "xterm"}
    subprocess.run(
        [*COMMAND, "run"],
        cwd=project.root,
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        check=True,
    )
    assert b"3/3" in os.read(screen, 100_000)


def test_a_reader_that_hangs_up_changes_no_verdict(project):
    with project.suite(cases(1)).start("run") as gate:
        gate.stdout.close()
        assert "Traceback" not in gate.stderr.read()
    assert (gate.returncode != 0, project.result()["verdict"]) == (True, "blocked")


def capped(project, *args):
    """Under 1 GiB of address space and 20 s of processor time."""
    with project.start(*args) as gate:
        resource.prlimit(gate.pid, resource.RLIMIT_AS, (2**30, 2**30))
        resource.prlimit(gate.pid, resource.RLIMIT_CPU, (20, 20))
        said = "".join(gate.communicate(timeout=120))
    return gate.returncode, said


def test_each_limit_on_files_holds_under_a_cap_on_memory_and_time(project):
    project.suite(cases(1), lock=False)
    with (project.root / "evals/cases/huge.jsonl").open("wb") as file:
        file.truncate(2**32)
    project.write("evals/cases/deep.json", "[" * 1_000_000 + "]" * 1_000_000)
    laughs = "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    project.write("evals/cases/laughs.yaml", f"- &a0 [x]\n{laughs}")
    status, said = capped(project, "validate")
    assert status == 2
    assert all(
        cause in said for cause in ("larger than 256 MiB", "nested deeper", "aliases expand")
    )


def test_an_oversized_reply_from_a_model_is_no_pass(project, endpoint):
    server = endpoint(lambda request: completion("ok" * 9_000_000))
    project.suite(cases(1), agent={"openai": server.config()})
    assert capped(project, "run")[0] == 3
    assert "over the limit" in reasons(project.result(), "c0")


@pytest.mark.slow
def test_memory_holds_summaries_and_not_replies(project):
    project.suite(cases(10_000), "def answer(task):\n    return 'ok ' * 34_000\n")
    with project.start("run") as gate:
        gate.stdout.read()
        _, status, usage = os.wait4(gate.pid, 0)
    traces = project.root / ".gate/traces.jsonl"
    assert (status, traces.stat().st_size > 1e9) == (0, True)
    traces.unlink()
    assert usage.ru_maxrss < 400 * 1024
