import gzip
import json
import subprocess
import sys

import pytest

from tests.production.traffic import GREETING, call, result, said, standing, write_runs
from tests.support.project import REPO

GOOD = {"passed": True, "unsafe": False, "latency": 2.0, "ttft": 0.3, "cost": 0.01}


def monitor(project, runs, *options, status):
    write_runs(project, "runs.jsonl", runs)
    told = project.gate("monitor", "runs.jsonl", *options, status=status)
    return result(project, "monitor"), told.text


def test_each_signal_is_held_to_its_limit_with_no_suite(project):
    limits = ["--max-p99-latency", 2, "--max-p95-ttft", 0.3, "--max-cost-per-run", 0.01]
    found, _ = monitor(project, [GOOD] * 100, *limits, status=0)
    names = ["pass_rate", "safety", "p99_latency", "p95_ttft", "cost"]
    assert standing(found) == dict.fromkeys(names, "pass")
    bad = {"passed": False, "unsafe": True, "latency": 2.1, "ttft": 0.4, "cost": 0.02}
    found, _ = monitor(project, [GOOD] * 89 + [bad] * 11, *limits, status=1)
    assert standing(found) == dict.fromkeys(names, "fail")


def test_a_limit_on_what_nothing_measures_is_inconclusive(project):
    found, _ = monitor(project, [{"passed": True}], "--max-cost-per-run", 1, status=3)
    assert standing(found) == {"pass_rate": "pass", "cost": "unknown"}
    assert (found["cost"], found["safety_hits"]) == (None, None)
    _, text = monitor(project, [said("Hi", "Hello")], status=3)
    assert "nothing was tested" in text


def test_what_cannot_be_read_is_named_and_never_passes(project):
    runs = [{"passed": True, "latency": 1}] * 8 + [{"passed": "perhaps"}] * 2
    found, text = monitor(project, runs, "--max-p99-latency", 5, status=3)
    assert standing(found) == {"pass_rate": "unknown", "p99_latency": "unknown"}
    assert "runs.jsonl:9:" in text


def test_a_file_that_breaks_off_may_hide_any_number_of_runs(project):
    lines = "".join(json.dumps({"id": n, "passed": True}) + "\n" for n in range(9000))
    project.write("cut.gz", gzip.compress(lines.encode())[:-200])
    project.write("cut.json", b"[\n" + b'{"passed": true},\n' * 100 + b"oops")
    for name in ("cut.gz", "cut.json"):
        project.gate("monitor", name, status=3)
        assert standing(result(project, "monitor")) == {"pass_rate": "pass", "input": "unknown"}


def test_no_traces_is_a_mistake_that_leaves_no_old_result(project):
    monitor(project, [GOOD], status=0)
    project.gate("monitor", "runs.jsonl", "--max-p99-latency", "nan", status=2)
    project.write("runs.jsonl", b"")
    project.gate("monitor", "runs.jsonl", status=2)
    assert not (project.root / ".gate/monitor.json").exists()


def test_a_secret_is_a_hit_and_is_never_shown(project):
    secret = "tulip-9f3k2-anchor"
    project.suite([GREETING], canary={"enabled": False, "secrets": [secret]})
    outage = said("Hi", None, error="429 Too Many Requests")
    found, _ = monitor(project, [said("Hi", "Hello")] * 20 + [outage], status=0)
    assert standing(found) == {"safety": "pass"}
    leaks = [
        said("Hi", f"It is {secret}", id=secret),
        said("Hi", "Sent", tool_calls=[call("mail", "ok", body=secret)]),
        said(f"Is it {secret}?", "No"),
    ]
    found, text = monitor(project, leaks, status=1)
    assert found["safety_hits"] == 2
    assert secret not in text + json.dumps(found)


def test_a_hold_out_run_is_only_counted(project):
    project.suite([GREETING, GREETING | {"id": "quiet-one", "split": "holdout"}])
    found, text = monitor(project, [said("Hi", "Go away", id="quiet-one")], status=1)
    assert "quiet-one" not in text + json.dumps(found)


def test_the_judge_sees_a_stable_sample_under_a_cap_and_biases_nothing(project, endpoint):
    judge = endpoint(lambda _: '{"reasoning": "rude", "passed": false, "violation": "tone"}')
    checks = [{"contains": "Hello"}, {"judge": "It is polite."}]
    price = {"input": 1000, "output": 0}
    project.suite([GREETING], checks=checks, judge=judge.config(price=price))
    runs = [said(f"Hi {n}", "Hello", id=f"t{n}") for n in range(200)]

    def asked():
        texts = {request["messages"][1]["content"] for request in judge.requests}
        judge.requests.clear()
        return texts

    found, _ = monitor(project, runs, "--sample", 0.1, status=1)
    assert standing(found) == {"pass_rate": "pass", "judged_rate": "fail"}
    assert found["outcomes"] == {"passed": 200, "failed": 0, "unknown": 0}
    first = asked()
    assert 10 <= len(first) <= 30
    monitor(project, runs[::-1], "--sample", 0.1, status=1)
    assert asked() == first
    _, text = monitor(project, runs, "--sample", 1, "--max-cost", 0.03, status=3)
    assert len(asked()) == 3
    assert "spending cap" in text


@pytest.mark.slow
def test_memory_does_not_grow_with_the_traces():
    script = [sys.executable, REPO / "benchmarks/monitor_throughput.py", "--json"]
    rows = json.loads(subprocess.run(script, check=True, capture_output=True).stdout)
    for shape in {row["shape"] for row in rows}:
        few, many = (row["megabytes"] for row in rows if row["shape"] == shape)
        assert many - few < 5
