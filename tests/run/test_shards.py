import signal

import pytest

from tests.run.test_baseline import calls, cases, logged, with_baseline
from tests.support.processes import eventually
from tests.support.project import statuses


def sharded(project, *args, count=3, env=None):
    for number in range(1, count + 1):
        project.gate(
            "run",
            "--shard",
            f"{number}/{count}",
            "--out",
            f".gate-{number}",
            *args,
            env=env,
            status=0,
        )
        assert project.result(f".gate-{number}")["verdict"] == "inconclusive"
    return [f".gate-{number}" for number in range(1, count + 1)]


def mixed_suite():
    every = cases(40)
    return every[:30] + [case | {"split": "holdout"} for case in every[30:]]


@pytest.mark.parametrize(("broken", "status"), [("", 0), ("c4", 1), ("c31 c35", 1)])
def test_merge_decides_as_one_machine_would(project, broken, status):
    logged(project, mixed_suite(), canary={"enabled": False})
    whole = project.run(status=status, env={"BROKEN": broken})
    project.gate(
        "merge",
        *reversed(sharded(project, env={"BROKEN": broken})),
        "--out",
        "merged",
        status=status,
    )
    merged = project.result("merged")
    assert (merged["conditions"], statuses(merged)) == (whole["conditions"], statuses(whole))
    assert merged["holdout"] == whole["holdout"]
    for figure in ("pass_rate", "pass_hat_k", "calls", "floor"):
        assert merged["metrics"][figure] == pytest.approx(whole["metrics"][figure])
    assert len(project.lines("merged/traces.jsonl")) == 90


def test_each_shard_reruns_its_own_suspects(project):
    with_baseline(project, cases(60))
    shards = sharded(project, "--baseline", "base.json", env={"BROKEN": "c7"})
    project.gate("merge", *shards, status=1)
    result = project.result()
    assert result["comparison"]["broken"] == ["c7"]
    assert calls(project) == 180 + len(result["cases"][7]["reruns"])


def test_the_canaries_are_shared_out_and_more_shards_than_cases_do_no_harm(project):
    code = "def answer(task):\n    return 'ok' + task.system[:0]\n"
    project.suite(cases(2), code, canary=None)
    project.gate("merge", *sharded(project), status=0)
    assert project.result()["canary"]["total"] == 50


def test_a_missing_repeated_or_foreign_shard_is_never_a_pass(project):
    logged(project, cases(6)).commit()
    one, two, three = sharded(project)
    project.gate("run", "--shard", "2/2", "--out", ".gate-half", status=0)
    project.gate("run", "--out", ".gate-whole", status=0)
    project.write("app/agent.py", project.read("app/agent.py") + "# edited\n")
    project.gate("run", "--shard", "3/3", "--out", ".gate-edited", status=0)
    for shards, said in [
        ([one, two], "shard 3 of 3 is missing"),
        ([one, two, three, two], "shard 2 of 3 is there twice"),
        ([one, two, "nowhere"], "holds no shard"),
        ([one, ".gate-half", three], "not a shard of this run"),
        ([".gate-whole"], "not a shard of this run"),
        ([one, two, ".gate-edited"], "of another agent"),
    ]:
        assert said in project.gate("merge", *shards, status=3).stdout
    project.commit()
    assert "another commit" in project.gate("merge", one, two, three, status=3).stdout


def test_a_shard_under_a_broken_lock_blocks_the_merge(project):
    logged(project, cases(2)).write("evals/extra.py", "")
    project.gate("run", "--shard", "1/1", "--out", ".gate-1", status=1)
    project.gate("merge", ".gate-1", status=1)


def test_resume_after_a_kill_repeats_no_finished_trial(project):
    suite = [case | {"split": "holdout"} if n < 3 else case for n, case in enumerate(cases(12))]
    logged(project, suite, trials=1, concurrency=1)
    stall = "    while task.input == 'c8' and os.path.exists('log/stall'):\n        pass\n"
    code = project.read("app/agent.py")
    project.write(
        "app/agent.py", code.replace("    if task.input in", f"{stall}    if task.input in")
    )
    project.write("log/stall", "")
    project.commit()
    with project.start("run") as gate:
        eventually(lambda: "c8" in project.read("log/calls"))
        gate.send_signal(signal.SIGKILL)
    (project.root / "log/stall").unlink()
    with (project.root / ".gate/traces.jsonl").open("a") as traces:
        traces.write('{"id": "half a li')
    finished = set(project.read("log/calls").split()) - {"c8"}
    project.write("log/calls", "")
    result = project.run("--resume", status=0)
    assert set(project.read("log/calls").split()) == {f"c{n}" for n in range(12)} - finished
    assert (result["metrics"]["cases"], len(project.lines(".gate/traces.jsonl"))) == (12, 9)
    project.commit()
    assert "another commit" in project.gate("run", "--resume", status=2).stderr
