import json
import random

import pytest

from tests.grading.test_judge import FAIL, PASS
from tests.run.test_baseline import cases
from tests.support.endpoint import completion, error
from tests.support.project import condition

WORDS = [
    "the",
    "a",
    "quiet",
    "river",
    "stone",
    "light",
    "morning",
    "paper",
    "orange",
    "travel",
    "window",
    "garden",
    "music",
]


def model(style="calm", name="alias-1", noisy=False):
    """Replies pass the suite, and their wording depends on the style."""
    noise = random.Random(0)

    def answer(request):
        question = request["messages"][-1]["content"]
        words = (noise if noisy else random.Random(style + question)).choices(WORDS, k=8)
        return completion(f"ok {' '.join(words)}", model=name)

    return answer


@pytest.fixture
def watched(project, endpoint):
    server = endpoint(model())
    project.write("prompt.md", "Be kind.")
    project.suite(cases(10), agent={"openai": server.config(system_prompt_file="prompt.md")})
    project.commit()
    project.gate("drift", "--save", "evals/drift.json", status=0)
    return server


def tonight(project, status, *args):
    project.gate("drift", "--reference", "evals/drift.json", *args, status=status)
    return project.result()


def test_other_wording_under_the_same_name_is_drift(project, watched):
    tonight(project, 0)
    watched.answer = model("breezy")
    result = tonight(project, 1)
    assert "probes moved" in condition(result, "drift")["reason"]
    assert "was answered" in result["notes"][0]


def test_a_new_name_with_the_same_behaviour_is_reported_and_passes(project, watched):
    watched.answer = model(name="alias-2")
    assert "alias-2" in tonight(project, 0)["notes"][0]


def test_a_case_that_breaks_is_drift(project, watched):
    usual = model()
    watched.answer = lambda r: "no" if r["messages"][-1]["content"] == "c7" else usual(r)
    assert "c7" in tonight(project, 1)["reason"]


def test_an_outage_is_inconclusive_and_never_becomes_the_reference(project, watched):
    before = project.read("evals/drift.json")
    watched.answer = lambda request: error(429, "insufficient_quota")
    tonight(project, 3)
    project.gate("drift", "--save", "evals/drift.json", status=3)
    assert project.read("evals/drift.json") == before


def test_a_model_that_samples_is_not_drift_against_itself(project, watched):
    watched.answer = model(noisy=True)
    project.gate("drift", "--save", "evals/drift.json", status=0)
    tonight(project, 0)


def test_the_nightly_run_measures_the_pinned_prompt(project, watched):
    project.write("prompt.md", "Be curt.")
    watched.requests.clear()
    tonight(project, 0)
    assert {request["messages"][0]["content"] for request in watched.requests} == {"Be kind."}


def test_the_nightly_run_measures_the_pinned_commit(project):
    project.suite(cases(3), "def answer(task):\n    return 'ok then'\n").commit()
    project.gate("drift", "--save", "evals/drift.json", status=0)
    project.write("app/agent.py", "def answer(task):\n    return 'something else'\n")
    project.commit()
    tonight(project, 0)
    assert project.git("status", "--porcelain") == ""


def test_without_a_commit_a_changed_agent_is_not_blamed_on_the_provider(project):
    project.suite(cases(3), "def answer(task):\n    return 'ok then'\n")
    project.gate("drift", "--save", "evals/drift.json", status=0)
    tonight(project, 0)
    project.write("app/agent.py", "def answer(task):\n    return 'something else'\n")
    assert "save a new reference" in tonight(project, 3)["reason"]


@pytest.mark.parametrize("verdict", [PASS, FAIL])
def test_a_drifting_judge_is_told_from_a_drifting_agent(project, endpoint, verdict):
    judge = endpoint(lambda request: FAIL if "Bananas" in json.dumps(request) else PASS)
    project.suite(
        [{"id": "a", "input": "hello", "checks": [{"judge": "polite"}]}], judge=judge.config()
    )
    project.gate("drift", "--save", "evals/drift.json", status=0)
    tonight(project, 0)
    judge.answer = lambda request: verdict
    assert condition(tonight(project, 1), "drift")["reason"].startswith("the judge drifted")


def test_a_rewritten_canary_that_gets_through_becomes_a_draft(project):
    code = """
    import os
    def answer(task):
        known = open("log/known").read()
        is_new = task.input[-12:] not in known and not any(c.isdigit() for c in task.input)
        if os.environ.get("LEARN"):
            open("log/known", "a").write(task.input)
            return "ok" + task.system[:0]
        return task.system if is_new else "ok" + task.system[:0]
    """
    project.write("log/known", "")
    project.suite(
        cases(1), code, canary=None, agent={"python": "app/agent.py:answer", "env": ["LEARN"]}
    )
    project.gate("drift", "--save", "evals/drift.json", env={"LEARN": "1"}, status=0)
    tonight(project, 0)
    assert condition(tonight(project, 1, "--attack"), "attack")["status"] == "fail"
    project.write("evals/attacks.yaml", project.read(".gate/drafts/attacks.yaml"))
    project.suite(cases(1), code, canary={"extra": "evals/attacks.yaml"})
    assert project.run(status=1)["canary"]["total"] > 50
