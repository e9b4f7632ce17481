import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.endpoint import Endpoint
from tests.support.project import REPO, Project
from tests.support.small_model import SmallModel

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def endpoint():
    """Starts scripted servers, and stops them after the test."""
    started = []

    def start(answer):
        started.append(Endpoint(answer))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture(scope="session")
def shared():
    """The public reference data and the recipes for real parts. Only slow tests may ask."""
    folder = Path(os.environ.get("GATE_SHARED", REPO.parent / "shared"))
    assert folder.is_dir(), f"{folder} is missing; set GATE_SHARED"
    return folder


@pytest.fixture(scope="session")
def parts():
    """Where slow tests keep what they download and build, between runs."""
    folder = Path(os.environ.get("GATE_PARTS", Path.home() / ".cache/agent-eval-gate-parts"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture
def small_model(shared, parts):
    model = SmallModel(shared / "real-parts/serve_model.sh", parts / "model")
    yield model
    model.stop()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A part that is missing must not pass for one that was tested."""
    report = yield
    if report.skipped and item.get_closest_marker("slow"):
        report.outcome = "failed"
    return report
