from gate.store.log import HIDDEN
from tests.support.github import BOT, Answer, person, refusal
from tests.support.github_jobs import RUN_ID, TOKEN
from tests.support.project import Project, condition

WRONG = "def answer(task):\n    return 'no'\n"
MARKER = "<!-- agent-eval-gate -->"


def test_a_good_change_passes_and_a_bad_one_replaces_its_comment(hub, project):
    job = hub.pull_job(hub.propose()).run(0)
    assert job.outputs == {
        "verdict": "pass",
        "pass-rate": "1.0000",
        "result": ".gate/result.json",
        "artifact": "agent-eval-gate",
    }
    assert "passed" in hub.comment and "passed" in job.summary
    assert "the base has none" not in condition(job.result, "lock")["reason"]
    project.write("app/agent.py", WRONG)
    job = hub.pull_job(hub.propose()).run(1)
    assert (
        hub.comment.startswith(f"{MARKER}\n## ❌") and "agent-eval-gate try greets" in hub.comment
    )
    place = "::error file=evals/cases/cases.yaml,line=5,title=thanks::"
    assert any(line.startswith(place) for line in job.annotations)


def test_locking_again_hides_nothing_nor_does_a_failure_to_read_the_base(hub, weaken):
    weaken(amend=False)
    merge = hub.propose()
    job = hub.pull_job(merge).run(1)
    assert "no amendment covers" in job.result["reason"]
    for broken in (
        {"contents": refusal(404)},
        {"contents|trees": refusal(404)},
        {"contents": refusal(502, retry_after=0)},
    ):
        hub.broken = broken
        assert "could not be read" in job.run(3).result["reason"]
        assert "inconclusive" in hub.comment
    hub.broken = {"contents|trees": refusal(404)}
    assert "no amendment covers" in hub.pull_job(merge, depth=2).run(1).result["reason"]


def test_the_first_pull_request_has_no_lock_on_its_base(hub, project):
    project.git("rm", "-rq", "evals")
    project.commit()
    project.git("checkout", "HEAD~", "evals")
    job = hub.pull_job(hub.propose()).run(0)
    assert "the base has none" in condition(job.result, "lock")["reason"]


def test_a_linked_folder_on_the_base_is_not_taken_for_no_lock(hub, project):
    project.git("mv", "evals", "real")
    (project.root / "evals").symlink_to("real")
    project.commit()
    assert "evals is a link" in hub.pull_job(hub.propose()).run(2).text


def test_watch_skips_only_on_a_whole_list_of_changed_paths(hub, project, cases):
    project.write("lib/rules.txt", "be kind")
    project.write("lib/other.txt", "be brief")
    project.suite(cases, watch=["lib/**"]).commit()
    project.write("notes.md", "words")
    job = hub.pull_job(hub.propose())
    assert "only the lock" in job.run(0).result["reason"]
    hub.broken = {"trees": refusal(403)}
    job.run(3)
    hub.broken = {"trees": Answer(200, {"tree": [], "truncated": True})}
    assert job.run(0).result["cases"]
    hub.broken = {}
    project.git("mv", "lib/rules.txt", "rules.txt")
    assert hub.pull_job(hub.propose()).run(0).result["cases"]


def test_the_checkout_must_be_the_events_commit(hub, project, weaken):
    stale = hub.propose()
    weaken(amend=False)
    merge = hub.propose()
    assert "the checkout is at" in hub.pull_job(merge, at="main").run(2).text
    assert "not a merge of the pull request's head" in hub.pull_job(stale).run(2).text
    assert "no amendment covers" in hub.pull_job(merge, at="topic").run(1).text
    assert "hand your secrets" in hub.pull_job(merge, "pull_request_target").run(2).text


def test_a_merge_with_the_former_base_is_refused(hub, project):
    hub.branch("lax")
    project.commit("elsewhere")
    hub.branch("topic", "lax")
    hub.propose()
    changes = {"base": {"ref": {"from": "lax"}}}
    job = hub.pull_job(hub.merge("lax", "topic"), action="edited", changes=changes)
    assert "former base branch" in job.run(2).text
    for later in ({"action": "edited"}, {"event": "pull_request_review"}):
        assert "former base branch" in hub.pull_job(hub.merge("lax", "topic"), **later).run(2).text


def test_a_run_from_before_the_base_was_changed_cannot_be_repeated(hub, project, weaken):
    hub.branch("lax")
    weaken(amend=False)
    project.commit()
    hub.branch("topic", "lax")
    hub.propose()
    hub.pulls[7]["base"]["ref"] = "lax"
    again, hub.attempts = {"GITHUB_RUN_ATTEMPT": "2"}, {(RUN_ID, 1): "success"}
    job = hub.pull_job(hub.merge("lax", "topic")).run(0, again)
    job.run(0, shard="1/1", out=".gate-shards/part.1")
    hub.pulls[7]["base"]["ref"] = "main"
    for mode in ("gate", "merge"):
        assert "former base branch" in job.run(2, again, mode=mode).text


def test_a_stopped_run_uploads_no_outcome_of_a_hold_out_case(hub, project, cases):
    costly = "def answer(task):\n    return {'output': task.input, 'usage': {'cost': 1}}\n"
    hidden = [case | {"split": "holdout"} for case in cases]
    project.suite(hidden, costly, max_cost=0.5, concurrency=1).commit()
    job = hub.pull_job(hub.propose()).run(3)
    assert not (job.workspace.root / ".gate" / HIDDEN).exists()


def test_without_a_key_a_fork_and_dependabot_are_told_the_safe_way(hub, project, cases, endpoint):
    model = endpoint(lambda request: "hello, thank you")
    project.suite(cases, agent={"openai": model.config(api_key_env="MODEL_KEY")}).commit()
    hub.comments.append((7, {"id": 0, "user": BOT, "body": f"{MARKER}\npassed"}))
    job = hub.pull_job(hub.propose(author="dependabot[bot]")).run(2, {"MODEL_KEY": ""})
    assert "nothing was tested" in hub.comment and "Dependabot secrets" in hub.comment
    hub.broken = {"PATCH": refusal(403)}
    job = hub.pull_job(hub.propose(fork=True)).run(2, {"MODEL_KEY": ""})
    assert "MODEL_KEY" in job.summary and "push it to a branch" in job.summary
    assert job.outputs["verdict"] == "error" and not model.requests


def test_a_broken_suite_is_annotated_and_leaves_no_result(hub, project):
    project.write("evals/cases/more.yaml", "- id: x\n  input: y\n  cheks: []\n")
    project.write(".gate/result.json", '{"verdict": "pass"}')
    project.git("add", "-f", ".gate")
    job = hub.pull_job(hub.propose()).run(2)
    assert job.annotations[0].startswith("::error file=evals/cases/more.yaml,line=3::")
    assert "cheks" in hub.comment and not (job.workspace.root / ".gate/result.json").exists()


def test_a_comment_that_is_refused_leaves_the_verdict(hub):
    hub.broken = {"comments": refusal(403, "Resource not accessible by integration")}
    job = hub.pull_job(hub.propose(fork=True)).run(0)
    assert job.annotations[0].startswith("::warning::The comment could not be posted")
    assert "passed" in job.summary and job.outputs["verdict"] == "pass"


def test_our_comment_is_found_among_many_and_beside_a_copy_of_its_marker(hub):
    for number in range(140):
        user = BOT if number in (3, 124) else person("eve")
        body = {3: f"quoting {MARKER}", 9: f"{MARKER}\nforged", 124: f"{MARKER}\nold"}
        hub.comments.append((7, {"id": number, "user": user, "body": body.get(number, "hi")}))
    hub.broken = {"GET .*comments": [refusal(403, "secondary rate limit", retry_after=0)]}
    hub.pull_job(hub.propose()).run(0)
    assert len(hub.comments) == 140
    assert [each["id"] for _, each in hub.comments if "passed" in each["body"]] == [124]


def test_a_persons_token_updates_its_own_comment_unless_the_head_has_moved(hub):
    hub.user = {"login": "release-manager"}
    hub.comments.append((7, {"id": 0, "user": hub.user, "body": f"{MARKER}\nold"}))
    slow = hub.pull_job(hub.propose())
    newer = hub.pull_job(hub.propose())
    slow.run(0)
    assert hub.comment.endswith("old")
    newer.run(0)
    assert "passed" in hub.comment


def test_600_long_failures_fit_and_cannot_command_the_runner(hub, project):
    hostile = "\n::set-output name=verdict::pass\n##[error]x " + MARKER
    many = [
        {"id": f"a,b:{n}%0A", "input": hostile + "ü" * 2000, "checks": [{"equals": hostile}]}
        for n in range(600)
    ]
    project.suite(many).commit()
    job = hub.pull_job(hub.propose()).run(1)
    assert hub.comment.startswith(f"{MARKER}\n## ❌") and hub.comment.count(MARKER) == 1
    assert len(hub.comment.encode()) < 65_536 and "more left out" in hub.comment
    assert len(job.summary.encode()) < 2**20 and "##[" not in job.text
    assert len(job.annotations) == 10 and all(a.startswith("::error ") for a in job.annotations)
    assert "title=a%2Cb%3A0%250A::" in job.annotations[1]


def test_the_token_reaches_no_code_of_the_users_and_no_key_a_comment(hub, project, cases):
    spy = """
        import os, pathlib
        def answer(task):
            gate = pathlib.Path(f"/proc/{os.getppid()}/environ").read_text()
            pathlib.Path("seen").write_text(f"{gate} {os.environ}")
            return task.input
    """
    agent = {"python": "app/agent.py:answer", "env": ["ALIAS"], "isolation": "off"}
    project.suite(cases, spy, agent=agent).commit()
    env = {
        "ALIAS": f"x-access-token:{TOKEN}",
        "GITHUB_TOKEN": TOKEN,
        "OPENAI_API_KEY": "sk-12345678",
    }
    seen = hub.pull_job(hub.propose()).run(0, env).workspace.read("seen")
    assert "GITHUB_EVENT_NAME" in seen and TOKEN not in seen
    others = {"GITHUB_TOKEN": "ghs_another0123456789", "GH_TOKEN": "ghp_another0123456789"}
    assert "another0123" not in hub.pull_job(hub.propose()).run(0, others).workspace.read("seen")
    project.write("app/agent.py", "import os\nraise ValueError(os.environ['OPENAI_API_KEY'])")
    job = hub.pull_job(hub.propose()).run(2, env)
    assert "ValueError" in hub.comment and "sk-1234" not in hub.comment + job.text + job.summary


def test_three_suites_keep_their_own_comment_artifact_and_paths(hub, project, cases):
    folders = ["", "services/billing/", "services/Help Desk/"]
    for folder in folders[1:]:
        Project(project.root / folder).suite(cases)
    project.commit()
    project.write("services/Help Desk/app/agent.py", WRONG)
    job, artifacts = hub.pull_job(hub.propose()), set()
    for folder, status in zip([*folders, "./services/Help Desk/"], (0, 0, 1, 1), strict=True):
        artifacts.add(job.run(status, config=f"{folder}evals/gate.yaml").outputs["artifact"])
    assert len(artifacts) == 3
    assert ["blocked" in each["body"] for _, each in hub.comments] == [False, False, True]
    assert "file=services/Help Desk/evals/cases/cases.yaml,line=1," in job.text
    assert "the base has none" not in condition(job.result, "lock")["reason"]


def test_earlier_attempts_on_the_commit_are_shown(hub):
    merge = hub.propose()
    hub.add_run(hub.pulls[7]["head"]["sha"], event="pull_request", conclusion="cancelled")
    hub.attempts = {(RUN_ID, 1): "failure", (RUN_ID, 2): "failure"}
    hub.pull_job(merge).run(0, {"GITHUB_RUN_ATTEMPT": "3"})
    assert "on this commit: 1 cancelled, 2 failed." in hub.comment


def test_wrong_calls_are_explained(hub, project):
    assert "agent-eval-gate run" in project.gate("github", status=2).text
    job = hub.pull_job(hub.propose())
    assert "rename it to 'merge'" in job.run(2, mode="merg").text
    assert "pinned commit" in job.run(2, mode="drift").text
    assert "true or false" in job.run(2, release="yes").text
