from tests.support.endpoint import error
from tests.support.github import BOT, refusal


def test_a_night_without_a_reference_says_how_to_make_one(hub, project):
    job = hub.job("schedule", project.git("rev-parse", "main")).run(2)
    assert "--save" in job.summary and "evals/drift.json" in job.summary and not hub.issues


def test_one_issue_follows_the_drift(hub, project, endpoint):
    def steady(request):
        return request["messages"][-1]["content"]

    model = endpoint(steady)
    cases = [
        {"id": f"c{n}", "input": f"say {n}", "checks": [{"contains": "say"}]} for n in range(8)
    ]
    project.suite(cases, agent={"openai": model.config()}).commit()
    project.gate("drift", "--save", "evals/drift.json", status=0)
    project.gate("amend", "--why", "Pin a drift reference", status=0)
    marked = {"user": BOT, "state": "open", "body": "<!-- agent-eval-drift -->\nnot an issue"}
    hub.issues.append({"number": 100, "pull_request": {}, **marked})
    job = hub.job("schedule", project.commit(), depth=0)

    def night(answer, status):
        model.answer = answer
        job.run(status)
        return [issue["state"] for issue in hub.issues[1:]]

    hub.broken = {"POST": [refusal(410, "Issues are disabled")]}
    assert night(lambda request: "no", 1) == [] and "could not be kept" in job.text
    assert night(lambda request: "no", 1) == ["open"]
    assert "drift" in hub.issues[1]["body"].partition("\n")[2]
    assert night(lambda request: error(429, "insufficient_quota"), 3) == ["open"]
    assert night(steady, 0) == ["closed"] and "passed" in hub.comment
    assert night(lambda request: "no", 1) == ["open"]
