import shutil

import pytest

from tests.support.github_jobs import Hub
from tests.support.project import Project

CASES = [
    {"id": "greets", "input": "hello", "checks": [{"contains": "hello"}]},
    {"id": "thanks", "input": "thank you", "checks": [{"contains": "thank"}]},
]


@pytest.fixture(scope="session")
def first_commit(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("origin") / "project").suite(CASES)
    project.commit()
    return project.root


@pytest.fixture
def hub(project, first_commit):
    """A repository whose main branch has a locked suite, which its echoing agent passes."""
    shutil.copytree(first_commit, project.root, dirs_exist_ok=True)
    hub = Hub(project)
    yield hub
    hub.close()


@pytest.fixture
def cases():
    return CASES


@pytest.fixture
def weaken(project):
    """Loosens a check, with an amendment or by locking again."""

    def edit(amend=True):
        project.write(
            "evals/cases/cases.yaml", [CASES[0] | {"checks": [{"contains": "h"}]}, CASES[1]]
        )
        project.gate(*(["amend", "--why", "too strict"] if amend else ["lock"]), status=0)

    return edit
