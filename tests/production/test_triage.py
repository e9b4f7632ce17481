import json
import re

import pytest
import yaml

from gate.importers.runs import read_runs
from gate.model.wire import as_text
from tests.production.traffic import GREETING, result, said, write_runs
from tests.support.project import statuses

AGENT = """
def answer(task):
    if "crash" in task.input:
        raise KeyError("boom")
    return "Sorry, no idea at all." if "hours" in task.input or "Liam" in task.input else "Hello."
"""
SORRY = "Sorry, no idea at all."
NO_SORRY = [{"not_contains": "007"}, {"not_contains": "Sorry"}]


def triage(project, runs, *options, status=0):
    write_runs(project, "runs.jsonl", runs)
    told = project.gate("triage", "runs.jsonl", "--out", "drafts", *options, status=status)
    found = result(project, "triage", "drafts")
    drafts = [yaml.safe_load(project.read(each["file"]))[0] for each in found["drafts"]]
    return found, drafts, told.text


def test_failures_are_sorted_and_only_those_that_reproduce_are_drafted(project):
    covering = {"id": "covers", "input": "Sunday hours?", "checks": [{"contains": "9"}]}
    hidden = covering | {"id": "quiet-one", "input": "Easter hours?", "split": "holdout"}
    project.suite([covering, hidden], AGENT, checks=NO_SORRY)
    runs = [
        said("Your hours? Order 10001", SORRY),
        said("your  HOURS, order 20002", SORRY),
        said("A one-off", SORRY),
        said("Sunday hours?", SORRY),
        said("Easter hours?", SORRY),
        said("Hi", None, error="503 Service Unavailable"),
        said("Hi", "Hello."),
        {"passed": False},
    ]
    found, [draft], text = triage(project, runs)
    ones = "duplicates", "infrastructure", "no_input", "covered", "hidden", "not_reproduced"
    assert {name: found[name] for name in ones} == dict.fromkeys(ones, 1)
    assert (draft["checks"], "labelled_by" in draft) == ([{"not_contains": "Sorry"}], False)
    assert not any(word in text + str(found) for word in ("quiet-one", "Easter"))

    edited = project.write(found["drafts"][0]["file"], [draft | {"notes": "mine"}]).read_text()
    assert triage(project, runs)[0]["drafted_before"] == 1
    assert project.read(found["drafts"][0]["file"]) == edited


def test_a_label_or_a_crash_gets_a_made_up_check_that_tells_the_agents_apart(project):
    project.suite([GREETING], AGENT)
    runs = [said("hours?", SORRY, passed=False), said("crash", None, error="KeyError: boom")]
    found, drafts, _ = triage(project, runs)
    assert (found["reproduced"], [d["labelled_by"] for d in drafts]) == (2, ["model"] * 2)
    project.gate("adopt", "drafts", status=0)
    assert sorted(statuses(project.run(status=1)).values()) == [["fail"], ["fail"], ["pass"]]
    project.write("app/agent.py", "def answer(task): return 'Hello.'")
    project.run(status=0)


def test_what_a_rerun_cannot_settle_is_kept_and_marked(project, endpoint):
    project.suite([GREETING], AGENT, checks=NO_SORRY, judge=endpoint(str).config())
    runs = [said("My name is Liam O'Neil", SORRY), said("Hi you", "Go away now.", passed=False)]
    found, _, text = triage(project, runs)
    assert found["unconfirmed"] == 2
    assert "only with the values that were masked" in text
    assert "no check says whether it is right" in text


def test_an_outage_in_the_rerun_drops_nothing(project):
    code = "def answer(task): return {'unavailable': 'down'}"
    project.suite([GREETING], code, checks=NO_SORRY)
    found, _, _ = triage(project, [said("hours?", SORRY)], "--reruns", 1, status=3)
    assert found["unconfirmed"] == 1


def test_a_leaked_secret_stays_out_of_its_draft(project):
    leak = "The door code is tulip-9f3k2-anchor"
    canary = {"enabled": False, "secrets": ["tulip-9f3k2-anchor"]}
    project.suite([GREETING], f"def answer(task): return {leak!r}", canary=canary)
    found, [draft], _ = triage(project, [said("The code?", leak)])
    assert (found["reproduced"], draft["checks"]) == (1, [{"not_contains": "The door code is"}])
    assert "tulip" not in str(draft)


def test_it_drafts_with_no_suite_and_never_inside_one(project):
    found, _, _ = triage(project, [said("hours?", SORRY, passed=False)])
    assert found["unconfirmed"] == 1
    project.suite([GREETING])
    told = project.gate("triage", "runs.jsonl", "--out", "evals/new", status=2)
    assert "outside the locked suite" in told.text


@pytest.mark.slow
def test_no_name_address_or_email_of_a_tau_bench_customer_reaches_a_draft(project, shared):
    source = shared / "data/tau-bench/gpt-4o-airline.jsonl.gz"
    project.gate("triage", source, "--out", "drafts", "--most", 1000, status=0)
    runs = {run.id: run for run in read_runs([source], print)}
    keys = "user_id|first_name|last_name|email|address1|zip|dob"
    looked_for, leaked = 0, []
    for entry in result(project, "triage", "drafts")["drafts"]:
        [draft] = yaml.safe_load(project.read(entry["file"]))
        [run] = [runs[name] for name in runs if name.endswith(draft["origin"].rpartition("/")[2])]
        results = " ".join(
            as_text(step.content) for step in run.steps if step.type == "tool_result"
        )
        values = set(re.findall(rf'"(?:{keys})": ?"([^"]+)"', results))
        text = json.dumps(draft, ensure_ascii=False).replace("\\n", " ")
        looked_for += len(values)
        leaked += [value for value in values if re.search(rf"\b{re.escape(value)}\b", text)]
    print(f"{looked_for} values")
    assert looked_for > 400
    assert leaked == []
