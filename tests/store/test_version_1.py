"""What users stored with format version 1 opens whole. Never regenerate the files beside this."""

import shutil
from pathlib import Path

import pytest

from gate.store.calibration import read_calibration
from gate.store.reference import read_reference

STORED = Path(__file__).with_name("version_1")


@pytest.fixture
def stored(project):
    shutil.copytree(STORED, project.root, dirs_exist_ok=True)
    return project


def test_the_lock_the_amendment_and_the_baseline_still_hold(stored):
    lock = stored.read("evals/gate.lock")
    stored.write("evals/gate.lock", stored.read("earlier.lock"))
    stored.commit()
    stored.write("evals/gate.lock", lock)
    result = stored.run("--base", "main", "--baseline", "run/result.json", status=0)
    assert result["amendments"][0]["why"] == "A record to keep."
    assert result["cases"][0]["on_base"]["passed"] == 3
    assert result["holdout"]["digest"] == stored.result("run")["holdout"]["digest"]


def test_the_traces_are_shown_and_graded(stored):
    assert "ok Grüße" in stored.gate("show", "007", "--out", "run", status=0).stdout
    stored.gate("grade", "run/traces.jsonl", status=0)


def test_the_drift_reference_and_the_calibration_open(stored):
    assert len(read_reference(STORED / "drift.json").probes["007"]) == 5
    stored.gate("drift", "--reference", "drift.json", status=0)
    assert read_calibration(STORED / "calibration.json").kappa == 0.8


def test_a_later_format_is_refused_by_name(stored):
    stored.write("later.json", stored.read("run/result.json").replace('"version":1', '"version":2'))
    assert "newer release" in stored.gate("run", "--baseline", "later.json", status=2).stderr
