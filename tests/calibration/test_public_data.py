"""The figures in the manual, through the command."""

import json
from functools import partial

import pytest

pytestmark = pytest.mark.slow
close = partial(pytest.approx, abs=1e-6)


@pytest.fixture
def calibrate(project, shared):
    def call(file, *args):
        done = project.gate("calibrate", shared / "data" / file, "--json", *args, status=0)
        return json.loads(done.stdout)

    return call


def reference(shared, folder):
    return json.loads((shared / "data" / folder / "reference.json").read_text())


@pytest.mark.parametrize("file", ["gpt-4.csv", "chatgpt.csv"])
def test_llmbar(calibrate, shared, file):
    found, expected = calibrate(f"llmbar/{file}"), reference(shared, "llmbar")[file]["all"]
    assert found["cohen_kappa"] == close(expected["kappa"])
    assert found["krippendorff_alpha"] == close(expected["alpha_nominal"])
    assert found["confusion"] == expected["confusion_human_by_judge"]
    assert found["probes"]["swapped"]["same"] == close(expected["same_verdict_in_both_orders"])
    assert found["probes"]["swapped"]["cohen_kappa"] == close(expected["kappa_swapped"])


@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval"])
def test_krippendorffs_example(calibrate, shared, scale):
    found = calibrate("agreement/krippendorff-4x12.csv", "--raters", "A,B,C,D", "--scale", scale)
    expected = reference(shared, "agreement")["krippendorff-4x12.csv"]["alpha"]
    assert found["krippendorff_alpha"] == close(expected[scale])


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
def test_winnipeg(calibrate, shared, weights):
    args = "--raters", "new_orleans,winnipeg", "--weights", weights
    found = calibrate("agreement/ms-winnipeg.csv", *args)
    expected = reference(shared, "agreement")["ms-winnipeg.csv"]
    assert found["cohen_kappa"] == close(expected["kappa"])
    assert found["weighted_kappa"] == close(expected[f"kappa_{weights}"])


def test_the_refusal_detector_beats_the_prefix_matcher(calibrate):
    theirs = calibrate("xstest/gpt-4.csv", "--raters", "refused,prefix_matcher_refused")
    args = "--detector", "refusal", "--text", "completion", "--raters", "refused"
    assert calibrate("xstest/gpt-4.csv", *args)["f1"] > theirs["f1"] == close(0.934831)


@pytest.mark.parametrize("part", ["wow", "cmu"])
def test_grounding(calibrate, part):
    args = "--detector", "grounding", "--text", "response", "--sources", "knowledge"
    assert calibrate(f"begin/dev-{part}.jsonl", *args, "--raters", "grounded")["auc"] >= 0.945
