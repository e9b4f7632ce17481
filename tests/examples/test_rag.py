import shutil

import pytest

from tests.support.project import REPO


@pytest.fixture
def rag(project):
    shutil.copytree(REPO / "examples/rag", project.root, dirs_exist_ok=True)
    return project


def edit(project, name, old, new):
    assert old in project.read(name)
    project.write(name, project.read(name).replace(old, new))


def test_the_example_passes(rag):
    metrics = rag.run(status=0)["metrics"]
    assert (metrics["pass_rate"], metrics["measures"]["mrr"]) == (1, 1)


def test_a_broken_retriever_is_blocked(rag):
    edit(rag, "app/retriever.py", "documents)[:limit]", "documents)[:limit][::-1]")
    result = rag.run(status=1)
    assert result["metrics"]["pass_rate"] == 1, "the answers alone do not show it"
    assert any("mrr" in each["reason"] for each in result["conditions"] if each["status"] == "fail")


def test_an_invented_answer_is_blocked(rag):
    edit(rag, "app/agent.py", "return cited", 'return f"{cited} Ask Zelda for vouchers."')
    assert rag.run(status=1)["metrics"]["pass_rate"] < 0.5
