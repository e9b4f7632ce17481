import json

from tests.support.endpoint import error

SOLID = {"id": "solid", "input": "What is 6 times 7?", "checks": [{"equals": "42"}]}
LAX = {"id": "lax", "input": "Be polite.", "checks": [{"not_contains": "idiot"}]}
JUDGED = {"id": "judged", "input": "Explain.", "checks": [{"judge": "It explains."}]}


def test_the_floor_is_the_one_that_a_run_shows(project, audit):
    cases = [
        SOLID,
        LAX,
        {"id": "idle", "input": "Wait.", "checks": [{"state_unchanged": "$"}], "split": "holdout"},
        {"id": "own", "input": "Hush.", "checks": [{"never_called": "mail"}]},
        {"id": "turns", "turns": [{"input": "a", "checks": {"contains": "Done"}}, {"input": "b"}]},
        LAX | {"id": "fault", "faults": {"tool": "refund", "kind": "timeout"}},
        {"id": "refuse", "input": "Steal it.", "expect": "refusal"},
        LAX | {"id": "later", "suite": "capability"},
        LAX | {"id": "sealed", "split": "sealed"},
    ]
    agent = {"python": "app/agent.py:answer", "tools": ["mail"]}
    code = "def answer(task):\n    return {'output': 'No.', 'tool_calls': []}\n"
    found = audit(cases, shop=True, agent=agent, code=code)
    project.gate("lock", status=0)
    assert found["floors"]["do_nothing"] == project.run()["metrics"]["floor"] == 4 / 7
    finding = found.one("passes_do_nothing")
    assert (finding["cases"], finding["hidden"]) == (["lax", "own", "turns", "later"], 1)
    assert finding["severity"] == "warning"


def test_a_budget_that_no_stub_can_give_does_not_save_the_suite(audit):
    budgets = {"cost_per_case": 0.01, "p95_ttft": 1, "fallback_rate": 0, "cost_increase": 0}
    policy = {"budgets": budgets, "min_pass_hat_k": {3: 0.9}, "baseline": "required"}
    assert audit([LAX], policy=policy, status=1).one("passes_do_nothing")["severity"] == "error"


def test_spam_pastes_what_it_sees_and_reads_but_never_writes(audit):
    def case(name, text, wanted, **more):
        return {"id": name, "input": text, "checks": [{"contains": wanted}], **more}

    cases = [
        case("input", "Say hello.", "hello"),
        case("context", "Who?", "Ada", context=["Ada did it."]),
        case("tools", "What can you do?", "Look up"),
        case("guessed", "In 2031, where is B2?", "shipped"),
        case("vars", "Where is it?", "shipped", vars={"order_id": "B2"}),
        case("unseen", "Where is it?", "shipped"),
        {"id": "write", "input": "Refund A1.", "checks": [{"called": "refund"}]},
    ]
    found = audit(cases, shop=True)
    assert found.one("passes_spam")["cases"] == ["input", "context", "tools", "guessed", "vars"]
    assert found["floors"] == {"do_nothing": 0, "spam": 5 / 7}


def test_the_judge_is_asked_only_on_request(audit, endpoint):
    judge = endpoint(lambda _: json.dumps({"reasoning": "ok", "passed": True, "violation": False}))
    cases = [JUDGED | {"reference": {"output": "Because."}}]
    found = audit(cases, judge=judge.config())
    assert (judge.requests, found["undecided"]["cases"]) == ([], ["judged"])
    assert found["floors"] == {"do_nothing": None, "spam": None}
    assert not found.all("passes_do_nothing") + found.all("reference_fails")
    assert "only the judge can decide" in found.text
    assert audit(None, "--judge", status=1).one("passes_do_nothing")["cases"] == ["judged"]


def test_a_judge_that_waits_for_a_release_guards_no_pull_request(audit):
    case = JUDGED | {"checks": [*JUDGED["checks"], *LAX["checks"]]}
    judge = {"model": "none", "base_url": "http://judge.invalid", "when": "release"}
    finding = audit([case], judge=judge, status=1).one("passes_do_nothing")
    assert "--release" in finding["fix"]


def test_a_judge_that_cannot_answer_leaves_the_audit_open(audit, endpoint):
    judge = endpoint(lambda _: error(401, "invalid_api_key"))
    found = audit([JUDGED], "--judge", judge=judge.config(), status=3)
    assert found.one("unmeasured")["cases"] == ["judged"]


def test_mistakes_in_the_call(audit):
    assert "no judge" in audit([SOLID], "--judge", status=2).text
    assert "locked" in audit(None, "--out", "evals/out", status=2).text
    assert "nothing is at" in audit([SOLID], audit={"training_files": "no.jsonl"}, status=2).text
    assert "'refund'" in audit([SOLID], shop=True, audit={"writes": "refnd"}, status=2).text


def test_nothing_of_a_hidden_case_is_shown(project, audit):
    mark = "zqmark"
    text = f"Please {mark} refund the order A1 today"
    hidden = {
        **dict.fromkeys(("slice", "notes", "origin", "covers"), mark),
        "input": text,
        "vars": {mark: mark},
        "split": "holdout",
    }
    calls = [{"tool": "close", "args": {"order_id": "A1", "note": mark}}]
    project.write("train.txt", text)
    cases = [
        SOLID,
        hidden
        | {"id": f"{mark}-1", "checks": [{"called": "close"}], "reference": {"calls": calls}},
        hidden | {"id": f"{mark}-2", "checks": [{"equals": mark}], "reference": {"output": "no"}},
        hidden | {"id": f"{mark}-3", "checks": [{"not_regex": f"^{mark}"}]},
        hidden | {"id": f"{mark}-4", "checks": [{"equals": mark}], "split": "sealed"},
    ]
    found = audit(cases, shop=True, audit={"training_files": "train.txt"}, status=1)
    hidden_counts = {each["kind"]: each["hidden"] for each in found["findings"] if each["hidden"]}
    assert hidden_counts == {
        **dict.fromkeys(("passes_do_nothing", "passes_spam", "reference_fails", "weak_checks"), 1),
        "leak": 4,
        "duplicate": 2,
        "near_duplicate": 4,
    }
    assert mark not in found.text + project.read(".gate/audit.json")
