import json

from tests.support.github import refusal
from tests.support.github_jobs import RUN_ID
from tests.support.project import condition

REVIEW = "pull_request_review"


def lock_of(job):
    return condition(job.result, "lock")["reason"]


def test_an_approval_turns_the_check_green_and_its_dismissal_red(hub, weaken):
    weaken()
    merge = hub.propose()
    job = hub.pull_job(merge).run(1)
    assert "awaiting an approving review" in hub.comment and job.result["cases"]
    head = hub.pulls[7]["head"]["sha"]
    first = hub.add_run(head, job.artifact, event="pull_request", conclusion="failure")
    hub.review("ben")
    hub.review("ben", "COMMENTED")
    job = hub.pull_job(merge, REVIEW).run(0)
    assert "approved by ben" in hub.comment and hub.reruns == [first["id"]]
    first["conclusion"] = "success"
    hub.add_run(head, job.artifact, event=REVIEW)
    hub.reviews[0][1]["state"] = "DISMISSED"
    job.run(1)
    assert hub.reruns == [first["id"]] * 2


def test_whose_approval_does_not_count(hub, weaken):
    weaken()
    job = hub.pull_job(hub.propose())
    hub.review("Ana", access="admin")
    hub.review("reader", access="read")
    hub.review("helper[bot]", type="Bot")
    hub.review("ben")
    for _ in range(120):
        hub.review("cy", "COMMENTED")
    hub.review("ben", "CHANGES_REQUESTED")
    hub.reviews.append((7, {"user": None, "state": "APPROVED", "commit_id": None}))
    assert "(reader has no write access)" in lock_of(job.run(1))
    hub.review("dee", access="admin")
    for unreadable in ("reviews", "permission"):
        hub.broken = {unreadable: refusal(403)}
        job.run(3)


def test_an_approval_lasts_while_the_amended_content_does(hub, project, weaken):
    weaken()
    hub.propose()
    hub.review("ben")
    project.write("README.md", "unrelated")
    assert "approved by ben" in lock_of(hub.pull_job(hub.propose()).run(0))
    [record] = (project.root / "evals/amendments").iterdir()
    record.write_text(record.read_text().replace("too strict", "another story"))
    project.gate("lock", status=0)
    job = hub.pull_job(hub.propose())
    hub.review("cy", commit="f" * 40)
    assert "ben approved other content, cy approved other" in lock_of(job.run(1))


def test_a_remark_repeats_the_verdict_on_the_same_merge_only(hub, project):
    project.write("app/agent.py", "def answer(task):\n    open('ran', 'w')\n    return 'no'\n")
    merge = hub.propose()
    head = hub.pulls[7]["head"]["sha"]
    job = hub.pull_job(merge).run(1)
    assert (job.workspace.root / "ran").exists()
    hub.add_run(head, job.artifact, event="pull_request", conclusion="failure")
    job = hub.pull_job(merge, REVIEW).run(1)
    assert not (job.workspace.root / "ran").exists() and "Re-run the job" in hub.comment
    project.git("checkout", "-q", "main")
    job = hub.pull_job(hub.merge(project.commit("moved on"), head), REVIEW).run(1)
    assert (job.workspace.root / "ran").exists() and not hub.reruns


def test_the_merge_queue_asks_for_the_queued_pull_requests_approval(hub, project, weaken):
    weaken()
    merge, base = hub.propose(), project.git("rev-parse", "main")

    def queued(number):
        ref = f"refs/heads/gh-readonly-queue/main/pr-{number}-{base}"
        return hub.job("merge_group", merge, ref, merge_group={"base_sha": base, "head_ref": ref})

    job = queued(7)
    assert "awaiting" in lock_of(job.run(1))
    hub.review("ben")
    job.run(0)
    hub.branch("innocent")
    hub.propose(8)
    hub.review("ben", number=8)
    assert "does not hold all" in lock_of(queued(8).run(1))
    assert not hub.comments


def test_another_branch_is_held_to_the_default_branch(hub, project, weaken):
    weaken()
    hub.propose()
    pull = hub.pulls.pop(7)
    project.git("checkout", "-q", "main")
    project.commit("moved on")
    job = hub.job("push", pull["head"]["sha"], "refs/heads/topic")
    assert "awaiting a pull request" in lock_of(job.run(1))
    assert "1 commit behind main" in job.summary and not job.result["run"]["deep"]
    hub.pulls[7] = pull
    hub.review("ben")
    job.run(0, {"GITHUB_EVENT_NAME": "workflow_dispatch"})


def test_a_tag_on_the_default_branch_needs_no_base(hub, project, weaken):
    tagged = project.git("rev-parse", "main")
    weaken()
    project.commit()
    run = hub.job("push", tagged, "refs/tags/v2").run(0, release="true").result["run"]
    assert run["release"] and not run["deep"]


def test_a_new_title_repeats_the_run_that_started_last(hub):
    merge = hub.propose()
    head = hub.pulls[7]["head"]["sha"]
    green = hub.pull_job(merge).run(0)
    red = {"result.json": json.dumps(green.result | {"verdict": "blocked"})}
    rerun = {"conclusion": "failure", "run_started_at": "2027-01-02T12:00:00Z"}
    hub.add_run(head, red, event="pull_request", **rerun)
    hub.add_run(head, green.artifact, event=REVIEW, run_started_at="2027-01-02T11:00:00Z")
    hub.pull_job(merge, action="edited").run(1)


def test_a_verdict_without_the_sealed_cases_does_not_stand_for_a_release(hub):
    merge = hub.propose()
    job = hub.pull_job(merge).run(0)
    hub.add_run(hub.pulls[7]["head"]["sha"], job.artifact, event="pull_request")
    assert hub.pull_job(merge, REVIEW).run(0, release="true").result["run"]["release"]


def test_a_run_that_begins_between_shards_and_merge_turns_nothing_red(hub):
    merge = hub.propose()
    head = hub.pulls[7]["head"]["sha"]
    hub.add_run(head, hub.pull_job(merge).run(0).artifact, event="pull_request")
    job = hub.pull_job(merge, REVIEW).run(0, shard="1/1", out=".gate-shards/part.1")
    hub.add_run(head, event="pull_request", conclusion=None, id=RUN_ID + 1)
    job.run(0, mode="merge")


def test_repeating_the_merge_job_alone_does_not_revive_a_dismissed_approval(hub, weaken):
    weaken()
    job = hub.pull_job(hub.propose())
    hub.review("ben")
    job.run(0, shard="1/1", out=".gate-shards/part.1").run(0, mode="merge")
    hub.reviews[0][1]["state"] = "DISMISSED"
    hub.attempts = {(RUN_ID, 1): "success"}
    assert "awaiting" in lock_of(job.run(1, {"GITHUB_RUN_ATTEMPT": "2"}, mode="merge"))
