import json
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
import yaml

from gate.scaffold.workflows import workflow_files
from tests.support.github import ROUTES
from tests.support.github_description import Description
from tests.support.github_jobs import TOKEN
from tests.support.project import REPO

pytestmark = pytest.mark.slow

SHIPPED = ("action.yml", "host", ".github", "Dockerfile")
SPY = """
    import os, sys
    def answer(task):
        try:
            return open("evals/cases/cases.yaml").read()
        except OSError:
            return f"{task.input} {sys.executable} {os.environ}"
"""


def call(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, (done.stdout + done.stderr)[-6000:]
    return done.stdout


@pytest.fixture(scope="session")
def folder(parts):
    (parts / "github").mkdir(exist_ok=True)
    return parts / "github"


def test_all_traffic_agrees_with_githubs_description(folder, tmp_path):
    # .ci/run has the quick tests record their traffic as they go.
    log = Path(os.environ.get("GATE_GITHUB_TRAFFIC") or tmp_path / "traffic.jsonl")
    if not log.exists():
        env = os.environ | {"GATE_GITHUB_TRAFFIC": str(log)}
        call(sys.executable, "-m", "pytest", "-q", "tests/github", cwd=REPO, env=env)
    traffic = [json.loads(line) for line in set(log.read_text().splitlines())]
    description = Description(folder)
    for exchange in traffic:
        description.check(exchange)
    answered = [each for each in traffic if each["status"] < 400 and not each["scripted"]]
    assert {(each["method"], each["path"]) for each in answered} == ROUTES.keys()
    posted = next(each for each in answered if each["method"] == "POST" and each["body"])
    for fault in ({"body": {}}, {"query": {"made_up": "1"}}, {"reply": {"made_up": 1}}):
        with pytest.raises(Exception, match=r"made_up|required"):
            description.check(posted | fault)


def test_actionlint_and_zizmor_are_clean(folder, project):
    lint, audit = folder / "lint/bin", folder / "zizmor/bin"
    if not (lint / "shellcheck").exists():
        call(
            "micromamba",
            "create",
            "-yp",
            lint.parent,
            "-c",
            "conda-forge",
            "actionlint",
            "shellcheck",
        )
    if not (audit / "zizmor").exists():
        call(sys.executable, "-m", "venv", audit.parent)
        call(audit / "pip", "install", "zizmor")
    for name in SHIPPED:
        (shutil.copytree if (REPO / name).is_dir() else shutil.copy)(
            REPO / name, project.root / name
        )
    written = {}
    for host, shards in product((False, True), (1, 4)):
        config = f"it's {host}/{shards}/evals/gate.yaml"
        written |= workflow_files(config, host=host, shards=shards)
    written |= workflow_files("evals/gate.yaml")
    for name, text in written.items():
        project.write(name, text)
    project.commit()
    options = {"cwd": project.root, "env": os.environ | {"PATH": f"{lint}:{os.environ['PATH']}"}}
    call(audit / "zizmor", "--offline", "--strict-collection", ".", **options)
    call(lint / "shellcheck", "host/install.sh", **options)
    call(lint / "actionlint", **options)
    # actionlint reads an action, and checks the inputs given to it, only by a local path.
    for name, text in written.items():
        local = text.replace("org/agent-eval-gate/", "./").replace("org/agent-eval-gate", "./")
        project.write(name, local.replace("@v1 ", " "))
    call(lint / "actionlint", **options)
    project.write(name, project.read(name).replace("mode:", "mood:"))
    assert "mood" in call(lint / "actionlint", status=1, **options)


def spied_on(hub, project, cases):
    project.suite(cases, SPY).commit()
    project.write("gate.py", "raise SystemExit('the workspace was imported')")
    project.write("pip.py", "raise SystemExit('the workspace was imported')")
    return hub.pull_job(hub.propose())


def test_the_image_gates_a_merge_commit(hub, project, cases, shared, parts, folder):
    store = parts / "image"
    call(shared / "real-parts/base_image.sh", store)
    buildah = ["buildah", "--root", store / "storage", "--runroot", store / "run"]
    buildah += ["--storage-driver", "vfs"]
    chroot = "--isolation", "chroot"
    certificates = "--volume", "/etc/ssl/certs:/etc/ssl/certs:ro"
    base = "--pull-never", "--from", "localhost/python-standin"
    call(*buildah, "build", *chroot, *base, *certificates, "--tag", "gate", REPO)
    image = json.loads(call(*buildah, "inspect", "--type", "image", "localhost/gate"))
    action = yaml.safe_load((REPO / "action.yml").read_text())
    command = [*image["OCIv1"]["config"]["Entrypoint"], *action["runs"]["args"]]
    container = call(*buildah, "from", "--pull-never", "localhost/gate").strip()

    def run(job, status):
        call("chown", "-R", "1001", job.workspace.root)
        env = {
            f"INPUT_{name.upper()}": spec.get("default", "")
            for name, spec in action["inputs"].items()
        }
        env |= {
            name: text.replace(str(job.files), "/github/files") for name, text in job.env.items()
        }
        options = [
            f"--env={name}={text}" for name, text in (env | {"HOME": "/github/home"}).items()
        ]
        options += [f"--volume={job.workspace.root}:/github/workspace"]
        options += [f"--volume={job.files}:/github/files", "--workingdir=/github/workspace"]
        call(*buildah, "run", *chroot, *options, container, "--", *command, status=status)
        return job

    try:
        job = run(spied_on(hub, project, cases), 0)
        assert job.result["run"]["isolation"].endswith("Landlock")
        traces = job.workspace.read(".gate/traces.jsonl")
        assert "/usr/local/bin/python" in traces and TOKEN not in traces and "checks" not in traces
        assert job.outputs["verdict"] == "pass" and "passed" in hub.comment
        project.write("evals/gate.yaml", project.read("evals/gate.yaml").replace("false", "true"))
        project.gate("amend", "--why", "turn the canaries on", status=0)
        job = run(hub.pull_job(hub.propose()), 1)
        assert "awaiting an approving review" in hub.comment and job.result["canary"]["total"] == 50
    finally:
        call(*buildah, "rm", container)
        call(*buildah, "rmi", "localhost/gate")
    description = Description(folder)
    for exchange in hub.traffic:
        description.check(exchange)


def test_the_host_action_leaves_the_agent_the_jobs_python(hub, project, cases, tmp_path):
    job = spied_on(hub, project, cases)
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "theirs")
    runner = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(REPO / "host"),
        "PYTHON": sys.executable,
        "PATH": f"{tmp_path}/theirs/bin:{os.environ['PATH']}",
    }
    job.env["INPUT_GITHUB_TOKEN"] = job.env.pop("INPUT_GITHUB-TOKEN")
    _, install, gate = yaml.safe_load((REPO / "host/action.yml").read_text())["runs"]["steps"]
    for step, env in ((install, os.environ), (gate, job.workspace.env | job.env)):
        call("bash", "-eo", "pipefail", "-c", step["run"], cwd=job.workspace.root, env=env | runner)
    assert f"{tmp_path}/theirs/bin/python" in job.workspace.read(".gate/traces.jsonl")
    assert job.outputs["verdict"] == "pass" and "passed" in hub.comment
