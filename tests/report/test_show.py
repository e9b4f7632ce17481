"""`show`, and the reports of a real run."""

import re
from xml.etree import ElementTree

import pytest

from tests.support.project import Project

MARKER = "zq-hidden-zq"
CASES = [
    {"id": "greets", "input": "Hello", "checks": [{"contains": "Hello"}]},
    {"id": "-rude", "input": "Go \x1b[2Jaway", "checks": [{"contains": "please"}]},
    {"id": MARKER, "input": MARKER, "split": "holdout", "checks": [{"contains": f"{MARKER}!"}]},
]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("show") / "project").suite(CASES, trials=2)
    project.gate("run", status=1)
    return project


def titles(outcome):
    return sorted(re.findall(r"^\S (.+, trial \d): ", outcome.stdout, re.MULTILINE))


@pytest.mark.parametrize(
    ("args", "shown"),
    [
        ([], ["-rude, trial 1", "-rude, trial 2", "greets, trial 1", "greets, trial 2"]),
        (["greets", "--trial", 2], ["greets, trial 2"]),
        (["--failed"], ["-rude, trial 1", "-rude, trial 2"]),
    ],
)
def test_it_prints_the_chosen_transcripts(finished, args, shown):
    outcome = finished.gate("show", *args, status=0)
    assert titles(outcome) == shown
    assert "\x1b" not in outcome.text
    assert MARKER not in outcome.text


def test_a_closed_pipe_is_no_fault(finished):
    with finished.start("show") as process:
        process.stdout.close()
        assert process.stderr.read() == ""


def test_it_says_when_nothing_failed(finished):
    assert "None of these" in finished.gate("show", "greets", "--failed", status=0).stdout


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["greet"], "did you mean 'greets'?"),
        (["--trial", 3], "use one of: 1, 2"),
        (["--out", "elsewhere"], "run the gate first"),
    ],
)
def test_a_wrong_choice_is_a_mistake_with_a_fix(finished, args, said):
    assert said in finished.gate("show", *args, status=2).stderr


def test_damaged_trials_are_a_mistake(project):
    for name in ("traces", "grades"):
        project.write(f".gate/{name}.jsonl", "not json\n")
    assert "cannot be read" in project.gate("show", status=2).stderr


def test_a_run_s_reports_agree_and_name_no_hidden_case(finished):
    reports = [finished.read(f".gate/{name}") for name in ("report.md", "junit.xml", "report.html")]
    for report in reports:
        assert "agent-eval-gate try -- -rude" in report
        assert MARKER not in report
    assert ElementTree.fromstring(reports[1]).find(".//*[@name='verdict']/failure") is not None


def test_a_run_s_failures_are_embedded_first(finished):
    """The page finds passes in the stored lines without parsing them."""
    transcripts = finished.read(".gate/report.html").partition('id="transcripts">')[2]
    assert re.findall(r'^\{"case":"(.+?)"', transcripts, re.M) == ["-rude"] * 2 + ["greets"] * 2
