import json

import yaml

from tests.support.endpoint import error

CASE = [{"id": "one", "input": "Hello", "checks": [{"contains": "Hello"}]}]
DRAFT = ("draft", "docs", "--out")


def with_documents(project, model):
    project.suite(CASE, lock=False, user=model.config())
    project.write("docs/refunds.md", "# Refunds\n\nA refund reaches your account in 25\ndays.\n")
    project.write("docs/parcels.txt", "Parcels leave the warehouse within 15 hours of an order.")
    project.write("docs/logo.png", b"\x89PNG")


def drafter(request):
    about_refunds = "refund" in request["messages"][-1]["content"]
    question, answer = ("How long?", "25 Days") if about_refunds else ("How soon?", "5 hours")
    return json.dumps({"question": question, "answer": answer})


def test_only_answers_that_stand_in_the_passage_become_cases(project, endpoint):
    with_documents(project, endpoint(drafter))
    assert "Dropped 1 draft" in project.gate(*DRAFT, "drafts", status=0).stderr
    [case] = yaml.safe_load(project.read("drafts/drafted.yaml"))
    assert case["checks"][0] == {"icontains": "25 days"}
    assert (case["labelled_by"], case["origin"]) == ("model", "docs/refunds.md:1")
    assert case["relevant"] == ["refunds"]
    project.gate(*DRAFT, "drafts", status=2)
    project.write("evals/cases/drafted.yaml", project.read("drafts/drafted.yaml"))
    project.gate("validate", status=0)


def test_drafts_stay_out_of_the_suite(project, endpoint):
    model = endpoint(drafter)
    with_documents(project, model)
    assert "outside the locked suite" in project.gate(*DRAFT, "docs/../evals/new", status=2).stderr
    assert not model.requests


def test_an_outage_is_inconclusive(project, endpoint):
    with_documents(project, endpoint(lambda request: error(429, "insufficient_quota")))
    assert "quota" in project.gate(*DRAFT, "drafts", status=3).stderr
    assert not (project.root / "drafts").exists()
