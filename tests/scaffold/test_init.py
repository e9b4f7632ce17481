import json
import subprocess
import sys

import jsonschema
import pytest
import yaml

from gate.scaffold.schemas import schema_files
from tests.support.project import REPO


def test_init_then_run_passes_with_no_key(project):
    project.gate("init", status=0)
    result = project.run(status=0)
    assert (result["canary"]["total"], result["canary"]["unmeasured"]) == (50, 0)
    assert list(project.root.glob(".github/workflows/*.yml"))
    assert "/evals/" in project.read(".github/CODEOWNERS")
    documents = {
        "config": yaml.safe_load(project.read("evals/gate.yaml")),
        "cases": yaml.safe_load(project.read("evals/cases/sample.yaml")),
        "lock": yaml.safe_load(project.read("evals/gate.lock")),
        "trace": project.lines(".gate/traces.jsonl")[1],
        "result": result,
    }
    for name, document in documents.items():
        jsonschema.validate(
            document, json.loads((REPO / f"schemas/{name}.schema.json").read_text())
        )
    for name in ("evals/gate.yaml", "evals/cases/sample.yaml"):
        schema = project.read(name).splitlines()[0].partition("$schema=")[2]
        assert ((project.root / name).parent / schema).is_file()


def test_init_overwrites_nothing(project):
    project.gate("init", "--solo", status=0)
    assert "approval: false" in project.read("evals/gate.yaml")
    files = [file for file in project.root.rglob("*") if file.is_file()]
    for file in files:
        file.write_text(file.read_text() + "\n# mine\n")
    project.gate("init", status=0)
    assert all(file.read_text().endswith("# mine\n") for file in files)


def test_three_suites_in_one_repository(project):
    project.commit()
    for name in ("a", "b", "c"):
        project.gate("init", "--config", f"services/{name}/evals/gate.yaml", status=0)
    assert len(list(project.root.glob(".github/workflows/*.yml"))) == 6
    project.run("--config", "services/b/evals/gate.yaml", status=0)


def test_the_schemas_are_those_of_the_models():
    on_disk = {file.name: file.read_text() for file in (REPO / "schemas").iterdir()}
    assert on_disk == schema_files(), "run `make schemas`"


def test_the_demo_passes_two_agents_and_blocks_three():
    demo = subprocess.run(
        [sys.executable, REPO / "examples/refund/demo.py"], capture_output=True, text=True
    )
    assert demo.returncode == 0, demo.stdout + demo.stderr
    for why in ("$.refunds did not change", '["A1","A1"]', "with no check_policy"):
        assert why in demo.stdout


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_works_when_installed_outside_the_checkout(project, tmp_path, source):
    def run(*command):
        subprocess.run(list(map(str, command)), cwd=project.root, check=True)

    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip = [tmp_path / "venv/bin/pip", "--quiet"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", REPO)
    run(*pip, "install", "--no-compile", next(tmp_path.glob("dist/*.whl"), f"git+file://{REPO}"))
    for command in ("init", "run"):
        run(tmp_path / "venv/bin/agent-eval-gate", command)
    assert project.result()["canary"]["total"] == 50
