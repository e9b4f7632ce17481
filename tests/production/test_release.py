import gzip
import random

import pytest

from benchmarks.simulate_release import simulate
from tests.production.traffic import result, standing, write_runs


def arm(seed, size=3000, change=lambda run, rng: {}):
    rng = random.Random(seed)
    runs = [
        {
            "passed": rng.random() < 0.9,
            "unsafe": False,
            "slice": "refunds" if rng.random() < 0.09 else "other",
            "latency": rng.lognormvariate(0, 0.4),
            "cost": rng.lognormvariate(-5, 0.4),
        }
        for _ in range(size)
    ]
    return [run | change(run, rng) for run in runs]


def release(project, control, candidate, status):
    write_runs(project, "a.jsonl", control)
    write_runs(project, "b.jsonl", candidate)
    project.gate("release", "--control", "a.jsonl", "--candidate", "b.jsonl", status=status)
    return result(project, "release")


def test_an_equal_candidate_is_promoted_and_the_unmeasured_is_named(project):
    found = release(project, arm(1), arm(2), status=0)
    assert (found["version"], found["action"]) == (1, "promote")
    assert "unmeasured" in found["beside"]["ttft"]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("cost", lambda run, rng: {"cost": run["cost"] * 1.3}),
        ("p99_latency", lambda run, rng: {"latency": 9} if rng.random() < 0.03 else {}),
        ("safety", lambda run, rng: {"unsafe": rng.random() < 0.006}),
        (
            "slice refunds",
            lambda run, rng: {"passed": rng.random() < 0.65} if run["slice"] == "refunds" else {},
        ),
    ],
)
def test_one_worse_signal_rolls_back(project, name, change):
    found = release(project, arm(1), arm(2, change=change), status=1)
    assert [each for each, status in standing(found).items() if status == "fail"] == [name]


@pytest.mark.parametrize(
    ("name", "candidate"),
    [
        ("requests", []),
        ("requests", [{"passed": True}] * 150),
        ("requests", [{"id": "same", "passed": True}] * 3000),
        ("cost", arm(2, change=lambda run, rng: {"cost": None})),
        ("cost", arm(2, change=lambda run, rng: {"cost": None} if run["cost"] > 0.01 else {})),
        ("pass_rate", arm(2) + [{"passed": "perhaps"}] * 300),
        ("safety", [*arm(2), {"passed": False, "unsafe": True}]),
        ("slice refunds", arm(2, change=lambda run, rng: {"slice": "other"})),
    ],
)
def test_what_is_not_shown_never_promotes(project, name, candidate):
    assert standing(release(project, arm(1), candidate, status=3))[name] == "unknown"


def test_constant_figures_are_settled_and_a_rare_slice_delays_nothing(project):
    steady = {"passed": True, "latency": 1, "ttft": 0, "cost": 0}
    runs = [steady] * 1500 + [steady | {"slice": "rare"}] * 12
    found = release(project, runs, runs, status=0)
    assert "rare slice" in found["notes"][0]
    broken = [steady] * 1500 + [steady | {"slice": "rare", "passed": False}] * 12
    assert standing(release(project, runs, broken, status=1))["slice rare"] == "fail"


def test_crashes_show_where_no_run_is_labelled(project):
    runs = [{"latency": 1}] * 1000
    crashing = runs[:800] + [{"latency": 1, "error": "KeyError"}] * 200
    assert standing(release(project, runs, crashing, status=1))["free_of_errors"] == "fail"


def test_crashes_on_one_slice_show_where_no_run_is_labelled(project):
    runs = [{"latency": 1, "slice": "other"}] * 4550 + [{"latency": 1, "slice": "refunds"}] * 450
    crashing = runs[:-120] + [runs[-1] | {"error": "KeyError"}] * 120
    assert standing(release(project, runs, crashing, status=1))["slice refunds"] == "fail"
    release(project, runs, runs, status=0)


def test_a_file_that_is_named_twice_counts_once(project):
    write_runs(project, "a.jsonl", arm(1))
    twice = write_runs(project, "b/runs.jsonl", [{"passed": True}] * 150)
    project.gate("release", "--control", "a.jsonl", "--candidate", "b", "--candidate", twice)
    assert result(project, "release")["candidate"]["runs"] == 150


@pytest.mark.parametrize(
    "content",
    [gzip.compress(b'{"passed": true}\n', mtime=0)[:-9], b'[\n{"passed"', "{}".encode("utf-16")],
)
def test_a_file_that_breaks_off_never_promotes(project, content):
    for name in ("a.jsonl", "b/whole.jsonl"):
        write_runs(project, name, [{"passed": True}] * 1000)
    project.write("b/broken.json", content)
    project.gate("release", "--control", "a.jsonl", "--candidate", "b", status=3)
    assert standing(result(project, "release")) == {"pass_rate": "pass", "input": "unknown"}


def test_one_file_cannot_be_both_arms(project):
    write_runs(project, "a.jsonl", arm(1))
    project.gate("release", "--control", "a.jsonl", "--candidate", "a.jsonl", status=2)


@pytest.mark.parametrize("releases", [40, pytest.param(300, marks=pytest.mark.slow)])
def test_error_rates_under_repeated_looks(releases):
    assert simulate("5 points worse", releases).promoted <= 0.05
    for name in ("Equal, pass rate only", "Equal, those slices and all signals"):
        rates = simulate(name, releases)
        assert rates.rolled_back <= 0.05
        assert rates.promoted >= 0.95
