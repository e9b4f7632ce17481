from dataclasses import fields

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gate.github.inputs import Inputs
from gate.model.errors import Mistake
from gate.model.workflow_names import workflow_name
from gate.scaffold.workflows import workflow_files
from tests.support.project import REPO

configs = st.tuples(
    st.lists(st.text("aB-_. ü", min_size=1, max_size=3), max_size=4),
    st.sampled_from(["evals/gate.yaml", "evals/other.yaml", "suite/gate.yaml"]),
).map(lambda parts: "/".join([*parts[0], parts[1]]))


@given(st.sets(configs, min_size=2))
def test_suites_never_share_a_name(paths):
    names = [workflow_name(path, kind) for path in paths for kind in ("gate", "drift", "shard")]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("shards", [1, 3])
def test_the_required_job_cannot_be_skipped_and_keeps_the_baseline(shards):
    config = "it's: #1/evals/gate.yaml"
    name = workflow_name(config)
    text = workflow_files(config, shards=shards, branch="no")[f".github/workflows/{name}.yml"]
    workflow = yaml.load(text, yaml.BaseLoader)
    job = workflow["jobs"][name]
    assert job.get("if") == ("always()" if shards > 1 else None)
    assert workflow["on"]["push"] == {"branches": ["no"]}
    settings = [step.get("with", {}) for step in job["steps"]]
    assert {"config": config, "mode": "merge" if shards > 1 else "gate"} in settings
    [upload] = [each for each in settings if each.get("name") == name]
    assert upload["include-hidden-files"] == "true"


def test_a_matrix_has_limits():
    with pytest.raises(Mistake, match="1 to 256"):
        workflow_files("evals/gate.yaml", shards=257)


def test_both_actions_take_the_same_inputs_and_the_host_hands_all_on():
    container, host = (
        yaml.safe_load((REPO / name).read_text()) for name in ("action.yml", "host/action.yml")
    )
    assert container["inputs"] == host["inputs"]
    assert container["outputs"].keys() == host["outputs"].keys()
    assert {field.name for field in fields(Inputs)} <= host["inputs"].keys()
    assert host["runs"]["steps"][-1]["env"] == {
        f"INPUT_{name.upper().replace('-', '_')}": f"${{{{ inputs.{name} }}}}"
        for name in host["inputs"]
    }
