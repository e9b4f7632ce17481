import json
import shutil

import pytest

from tests.support.github import refusal
from tests.support.project import condition


@pytest.fixture
def pushed(hub, project, cases):
    """A push to main, under a policy that requires a baseline."""
    project.suite(cases, trials=None, policy={"baseline": "required"})
    return hub.job("push", project.commit()).run(0)


def forged(job, commit, **fields):
    result = job.result | fields
    result["run"]["commit"] = commit
    return {"result.json": json.dumps(result)}


def test_a_pull_request_finds_the_nearest_trustworthy_baseline(hub, project, pushed):
    older = pushed.result["run"]["commit"]
    assert pushed.result["run"]["deep"] and not hub.comments
    base = project.commit("unmeasured")
    job = hub.pull_job(hub.propose())
    assert condition(job.run(3).result, "regression")["status"] == "unknown"
    assert "Run this workflow on main" in hub.comment
    hub.add_run(older, pushed.artifact, event="schedule", conclusion="failure")
    for fields in (
        {"event": "pull_request"},
        {"head_repository": {"id": 2}},
        {"head_branch": "topic"},
        {"path": ".github/workflows/other.yml"},
        {"artifact": "agent-eval-gate-billing"},
    ):
        hub.add_run(base, forged(pushed, base), **fields)
    hub.add_run(base, forged(pushed, base, verdict="inconclusive"))
    hub.add_run(base, forged(pushed, "another commit"))
    hub.add_run(base, {"result.json": "{"})
    hub.add_run(base, forged(pushed, base))
    hub.artifacts[-1][1]["expired"] = True
    later = hub.pulls[7]["head"]["sha"]
    hub.add_run(later, forged(pushed, later))
    assert job.run(0).result["comparison"]["commit"] == older
    assert "1 commit before the base" in hub.comment
    assert hub.storage_headers and all("Authorization" not in h for h in hub.storage_headers)
    hub.add_run(base, forged(pushed, base, verdict="blocked"))
    assert job.run(0).result["comparison"]["commit"] == base


def test_a_schedule_deepens_the_last_baseline(hub, pushed):
    commit = pushed.result["run"]["commit"]
    hub.add_run(commit, pushed.artifact)
    result = hub.job("schedule", commit).run(0, mode="gate").result
    assert [case["history"]["passed"] for case in result["cases"]] == [5, 5]


def test_an_outage_is_not_taken_for_having_no_baseline(hub):
    job = hub.pull_job(hub.propose())
    limited = refusal(403, x_ratelimit_remaining=0, x_ratelimit_reset=2**32)
    hub.broken = {"workflows": limited}
    job.run(3)
    hub.broken = {"workflows": refusal(403)}
    assert "actions: read" in job.run(0).result["notes"][0]


def test_a_committed_baseline_is_read_at_the_base(hub, project, pushed):
    project.write("baseline.json", forged(pushed, "trusted")["result.json"])
    project.commit()
    project.write("baseline.json", forged(pushed, "proposed")["result.json"])
    job = hub.pull_job(hub.propose())
    assert job.run(0, baseline="baseline.json").result["comparison"]["commit"] == "trusted"
    assert "no such file" in job.run(3, baseline="other.json").summary


def test_only_the_merge_of_all_shards_decides_and_comments(hub, pushed):
    hub.add_run(pushed.result["run"]["commit"], pushed.artifact)
    job = hub.pull_job(hub.propose())
    for shard in (1, 2):
        job.run(0, shard=f"{shard}/2", out=f".gate-shards/part.{shard}")
    assert job.outputs["verdict"] == "inconclusive" and not hub.comments
    assert job.run(0, mode="merge").result["comparison"]["compared"] == 2
    assert "passed" in hub.comment
    shutil.rmtree(job.workspace.root / ".gate-shards/part.2")
    job.run(3, mode="merge")
    assert "shard 2 of 2 is missing" in hub.comment
