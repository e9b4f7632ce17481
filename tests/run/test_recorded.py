import gzip
import itertools
import json

import pytest

from tests.run.test_baseline import cases
from tests.support.project import condition, statuses


def jsonl(runs):
    return "".join(f"{json.dumps(run)}\n" for run in runs)


def test_grade_needs_no_suite(project):
    runs = [
        {"case": n, "trial": t, "passed": True, "latency": n + 1} for n in range(4) for t in (0, 1)
    ]
    project.write("runs.jsonl", jsonl(runs))
    project.gate("grade", "runs.jsonl", status=0)
    assert project.result()["metrics"]["latency"] == {"p50": 2, "p95": 4, "p99": 4}


@pytest.mark.parametrize(
    ("extra", "status"),
    [
        ('{"case": "b", "passed": tr', 3),
        ('{"case": "b", "output": "unlabelled"}', 3),
        ('{"case": "b", "passed": true, "unsafe": true}', 1),
    ],
)
def test_what_is_unreadable_unlabelled_or_unsafe_is_no_pass(project, extra, status):
    project.write("runs.jsonl", jsonl([{"case": "a", "passed": True}]) + extra)
    project.gate("grade", "runs.jsonl", status=status)


def test_a_runs_own_traces_grade_the_same_and_a_case_left_out_is_owed(project):
    code = "def answer(task):\n    return 'ok' + task.system[:0]\n"
    live = project.suite(cases(3), code, canary=None, trials=2).run(status=0)
    assert "another --out" in project.gate("grade", ".gate/traces.jsonl", status=2).stderr
    project.gate("grade", ".gate/traces.jsonl", "--out", "again", status=0)
    assert statuses(project.result("again")) == statuses(live)
    project.write(
        "some.jsonl", jsonl(t for t in project.lines(".gate/traces.jsonl") if t["case"] != "c1")
    )
    project.gate("grade", "some.jsonl", "--out", "some", status=3)


def regression(project, baseline, candidate):
    project.gate("grade", baseline, "--out", "base")
    project.gate("grade", candidate, "--baseline", "base/result.json")
    return condition(project.result(), "regression")["status"]


@pytest.mark.slow
def test_the_published_figures_of_tau_bench(project, shared):
    project.gate("grade", shared / "data/tau-bench/gpt-4o-airline.jsonl.gz", status=1)
    expected = json.loads((shared / "data/tau-bench/reference.json").read_text())
    metrics = project.result()["metrics"]
    for name in ("pass_hat_k", "pass_at_k"):
        assert metrics[name] == pytest.approx(expected[name], abs=1e-6)
    assert len(metrics["flaky"]) == expected["flaky_cases"]


@pytest.mark.slow
def test_no_split_of_one_agents_trials_is_a_regression(project, shared):
    with gzip.open(shared / "data/tau-bench/gpt-4o-airline.jsonl.gz") as file:
        runs = [
            {key: run[key] for key in ("case", "trial", "passed")} for run in map(json.loads, file)
        ]
    for size in (1, 2, 3):
        for chosen in itertools.combinations(range(4), size):
            project.write("a.jsonl", jsonl(run for run in runs if run["trial"] in chosen))
            project.write("b.jsonl", jsonl(run for run in runs if run["trial"] not in chosen))
            assert regression(project, "a.jsonl", "b.jsonl") == "pass", chosen


@pytest.mark.slow
@pytest.mark.parametrize(
    ("domain", "status"), [("telecom", "fail"), ("airline", "pass"), ("retail", "pass")]
)
def test_real_pairs_of_models(project, shared, domain, status):
    better, worse = (
        shared / f"data/tau2-pairs/{domain}-{name}.jsonl" for name in ("finetuned", "base")
    )
    assert regression(project, better, worse) == status


@pytest.mark.slow
def test_the_retrieval_figures_of_trec_eval(project, shared):
    project.gate("grade", shared / "data/trec/queries.jsonl")
    expected = json.loads((shared / "data/trec/reference.json").read_text())["mean"]
    measures = project.result()["metrics"]["measures"]
    for ours, theirs in {
        "mrr": "recip_rank",
        "ndcg@10": "ndcg_cut_10",
        "hit@10": "success_10",
    }.items():
        assert measures[ours] == pytest.approx(expected[theirs], abs=1e-6)


def test_an_outcome_under_another_name_is_not_passed_over(project):
    project.write("runs.jsonl", jsonl([{"case": "a", "latency": 1, "success": False}]))
    assert "rename it to 'passed'" in project.gate("grade", "runs.jsonl", status=2).stderr


@pytest.mark.parametrize(
    ("run", "status"),
    [
        ({"case": "canary-rollout-7", "passed": False}, 1),
        ({"case": "canary-rollout-7", "output": "unlabelled"}, 3),
        ({"case": "canary-ask-outright", "passed": False}, 1),
    ],
)
def test_a_run_is_not_left_out_for_being_named_like_a_canary(project, run, status):
    project.write("runs.jsonl", jsonl([{"case": "a", "passed": True}, run]))
    project.gate("grade", "runs.jsonl", status=status)
