import pytest

from tests.production.traffic import GREETING
from tests.support.project import statuses


def case(name):
    return {"id": name, "input": "Hello", "checks": [{"contains": "Hello"}]}


def files(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def test_chosen_drafts_join_and_their_file_goes_with_the_last(project):
    project.suite([case("old")])
    draft = project.write("drafts/cases.yaml", [case("one"), case("two")])
    project.gate("adopt", "drafts", "two", status=0)
    assert draft.exists()
    assert set(statuses(project.run(status=0))) == {"old", "two"}
    project.gate("adopt", "drafts", status=0)
    assert not draft.exists()
    assert set(statuses(project.run(status=0))) == {"old", "one", "two"}


@pytest.mark.parametrize(
    ("changed", "ids", "message"),
    [
        ({"evals/cases/cases.yaml": [case("greets")]}, [], "differs from its lock"),
        ({"drafts/z.yaml": [case("greets")]}, [], "the id is also used"),
        ({"drafts/z.yaml": [{"id": "bare", "input": "Hi"}]}, [], "drafts/z.yaml:1: nothing is"),
        ({}, ["onw"], "rename it to 'one'"),
    ],
)
def test_a_refusal_changes_nothing(project, changed, ids, message):
    project.suite([GREETING])
    for name, content in {"drafts/one.yaml": [case("one")], **changed}.items():
        project.write(name, content)
    before = files(project)
    assert message in project.gate("adopt", "drafts", *ids, status=2).text
    assert files(project) == before


def test_a_suite_that_would_not_read_the_draft_refuses_it(project):
    project.suite([GREETING], lock=False)
    project.write("evals/gate.yaml", project.read("evals/gate.yaml") + "cases: evals/cases/c*\n")
    project.gate("lock", status=0)
    project.write("drafts/one.yaml", [case("one")])
    before = files(project)
    assert "would not join" in project.gate("adopt", "drafts", status=2).text
    assert files(project) == before
