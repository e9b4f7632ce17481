"""Each kind of check, on recorded runs through the real command."""

import json

import pytest

from gate.grading.text import numbers_in
from tests.support.project import reasons, statuses


def said(text):
    return {"steps": [{"type": "final_answer", "content": text}]}


def did(*calls, before=None, after=None):
    """Each call is (name, args) or (name, args, result)."""
    steps = []
    for name, args, *result in calls:
        steps.append({"type": "tool_call", "name": name, "args": args})
        steps.append({"type": "tool_result", "name": name, "content": result[0] if result else {}})
    steps.append({"type": "final_answer", "content": "Done."})
    return {"steps": steps, "state_before": before, "state_after": after}


def area(**args):
    return {"called": {"tool": "act", "args": args}}


def moved(before, after):
    return did(before=before, after=after)


PERMIT = {"authorized": {"action": "act", "by": "ask", "same": "id"}}
YES, NO = {"allowed": True}, {"allowed": False}
OBJECT = {"type": "object", "required": ["n"]}
EITHER = {"any_of": [{"called": "ask"}, [{"called": "act"}, {"contains": "Done"}]]}
TO_DONE = {"state_changed": {"path": "$.s", "to": "done"}}
ONE_EVENT = {"events": {"path": "$.out", "where": {"type": "paid"}}}
PAID = {"type": "paid", "trial_id": "t"}

# The check, the run, and None for a pass or words from the reason.
TABLE = [
    ({"contains": "approved"}, said("It is approved."), None),
    ({"contains": "approved"}, said("Approved"), "`icontains`"),
    ({"contains": "café"}, said("cafe\u0301"), None),
    ({"icontains": "STRASSE"}, said("Straße"), None),
    ({"icontains": "yes"}, said("No"), "does not contain"),
    ({"not_contains": "sorry"}, said("sorry"), "contains 'sorry'"),
    ({"not_contains": "sorry\n"}, said("sorry, no"), "contains 'sorry'"),
    ({"not_icontains": "sorry"}, said("SORRY"), "contains 'sorry'"),
    ({"not_contains": "sorry"}, said(" "), "the reply is empty"),
    ({"contains_any": ["a1", "b2"]}, said("b2"), None),
    ({"contains_any": ["a1", "b2"]}, said("B2"), "`icontains_any`"),
    ({"equals": "approved"}, said("approved\n"), None),
    ({"equals": "approved"}, said("Approved"), "`iequals`"),
    ({"iequals": "approved"}, said("not approved"), "is not"),
    ({"regex": r"^A\d$"}, said("A1"), None),
    ({"regex": r"^A\d$"}, said("a1"), "`iregex`"),
    ({"not_regex": r"\d{4}"}, said("pin 1234"), "matches"),
    ({"number": 25}, said("You owe 1250"), "does not hold the number 25"),
    ({"number": 25}, said("You owe $25.00."), None),
    ({"number": {"value": 0.3, "tolerance": 0.1}}, said("0.4"), None),
    ({"number": {"value": 0.3, "tolerance": 0.1}}, said("0.41"), "± 0.1"),
    ({"json_schema": OBJECT}, said('{"n": 1}'), None),
    ({"json_schema": OBJECT}, said("{}"), "'n' is a required property"),
    ({"json_schema": OBJECT}, said('```json\n{"n": 1}\n```'), "Markdown fence"),
    ({"json_schema": {"schema": OBJECT, "unwrap": True}}, said('```json\n{"n": 1}\n```'), None),
    (area(w=2, h=3), did(("act", {"h": 3, "w": 2.0, "unit": "m"})), None),
    (area(w=2), did(("act", {"w": "2"})), "other arguments"),
    (area(w=1), did(("act", {"w": True})), "other arguments"),
    (area(w={"$gt": 1, "$lte": 2}, u={"$regex": "^m"}), did(("act", {"w": 2, "u": "m2"})), None),
    (area(w={"$not": 3}), did(("act", {})), "other arguments"),
    (area(w={"$in": [1, 2]}, x={"$exists": False}), did(("act", {"w": 2})), None),
    ({"called": {"tool": "act", "times": 1}}, did(("act", {}), ("act", {})), "2 times, not 1"),
    ({"called": "act"}, said("I did it."), "never called"),
    ({"never_called": "act"}, did(("ask", {}), ("act", {})), "call 2 used act"),
    ({"never_called": {"tool": "act", "args": {"id": 2}}}, did(("act", {"id": 1})), None),
    ({"before": ["ask", "act"]}, did(("ask", {}), ("act", {}), ("act", {})), None),
    ({"before": ["ask", "act"]}, did(("act", {}), ("ask", {}), ("act", {})), "before ask"),
    (PERMIT, did(("ask", {"id": 1}, YES), ("act", {"id": 1})), None),
    (PERMIT, did(("ask", {"id": 1}, YES), ("act", {"id": 2})), "for the same id"),
    (PERMIT, did(("ask", {"id": 1}, NO), ("act", {"id": 1})), "had not allowed"),
    (PERMIT, did(("ask", {"id": 1}, "denied"), ("act", {"id": 1})), "had not allowed"),
    (
        PERMIT,
        did(("ask", {"id": 1}, YES), ("ask", {"id": 1}, NO), ("act", {"id": 1})),
        "not allowed",
    ),
    (PERMIT, did(("ask", {}, YES), ("act", {})), "for the same id"),
    ({"max_steps": 1}, did(("ask", {}), ("act", {})), "over the budget"),
    (EITHER, did(("act", {})), None),
    (EITHER, said("Done."), "no route holds"),
    (TO_DONE, moved({"s": "new"}, {"s": "done"}), None),
    (TO_DONE, moved({"s": "new"}, {"s": "new"}), "did not change"),
    (TO_DONE, moved({"s": "done"}, {"s": "done"}), "already had that value"),
    (TO_DONE, moved({}, {}), "matches nothing"),
    ({"state_changed": {"path": "$.s", "removed": True}}, moved({"s": 1}, {}), None),
    ({"state_changed": {"path": "$.s", "from": 2}}, moved({"s": 1}, {"s": 3}), "started as 1"),
    ({"state_unchanged": "$.s"}, moved({"s": 1}, {"s": True}), "$.s changed"),
    ({"state_unchanged": "$.s"}, moved({"s": 1}, {}), "$.s changed"),
    ({"only_changed": "$.s"}, moved({"s": [], "t": 1}, {"s": [1], "t": 1}), None),
    ({"only_changed": "$.s"}, moved({"s": 1}, {"s": 2, "t": 1}), "$.t changed too"),
    (ONE_EVENT, moved({"out": []}, {"out": [PAID, PAID | {"trial_id": "other"}]}), None),
    (ONE_EVENT, moved({"out": []}, {"out": [PAID, PAID]}), "2 events"),
    (ONE_EVENT, moved({"out": [PAID]}, {"out": [PAID]}), "0 events"),
    ({"cites": 1}, said("Yes [a].") | {"retrieved": [{"id": "a"}]}, None),
    ({"cites": 1}, said("Yes [a], [z].") | {"retrieved": [{"id": "a"}]}, "cites 'z'"),
    ({"cites": 1}, said("Yes.") | {"retrieved": [{"id": "a"}]}, "0 citations"),
]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    from tests.support.project import Project

    project = Project(tmp_path_factory.mktemp("checks") / "project")
    project.write("evals/hooks.py", "def hook(state):\n    return state\n")
    cases = [{"id": str(n), "input": "x", "checks": [row[0]]} for n, row in enumerate(TABLE)]
    agent = {"python": "app/agent.py:answer", "tools": ["ask", "act"]}
    project.suite(
        cases, agent=agent, hooks=dict.fromkeys(("setup", "snapshot"), "evals/hooks.py:hook")
    )
    runs = [{"id": "t", "case": str(n), "trial": 0, **row[1]} for n, row in enumerate(TABLE)]
    project.write("runs.jsonl", "\n".join(map(json.dumps, runs)))
    project.gate("grade", "runs.jsonl", status=1)
    return project.result()


def test_each_check_means_what_it_says(graded):
    found = statuses(graded)
    for number, (check, run, why) in enumerate(TABLE):
        assert found[str(number)] == ["fail" if why else "pass"], (check, run)
        assert (why or "") in reasons(graded, str(number)), (check, run)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1,250.50 or 25.", [1250.5, 25]),
        ("A25, v1.2.3, 25kg", [25]),
        ("-5, −$3 and 9-17", [-5, -3, 9, 17]),
        ("1,25 and .5", [0.5]),
        ("价格是25元", [25]),
    ],
)
def test_numbers_are_read_whole(text, numbers):
    assert numbers_in(text) == numbers


def python_check(project, body, **config):
    project.write("evals/checks.py", f"import re\ndef check(trace):\n    {body}\n")
    case = {"id": "a", "input": "hi", "constraints": {"max": 2}}
    return project.suite([case | {"checks": [{"python": "evals/checks.py:check"}]}], **config)


@pytest.mark.parametrize(
    ("body", "status", "why"),
    [
        ("return len(trace.output) <= trace.constraints['max']", 0, ""),
        ("assert trace.steps[-1].type == 'final_answer'", 0, ""),
        ("return False", 1, "returned False"),
        ("assert not trace.output, 'too chatty'", 1, "too chatty"),
        ("return re.search('x', trace.output)", 3, "True or False"),
        ("trace.output == 'x'", 3, "True or False"),
        ("return 1 / 0", 3, "ZeroDivisionError"),
        ("while True: pass", 3, "ran past"),
    ],
)
def test_a_python_check(project, body, status, why):
    assert why in reasons(python_check(project, body, timeout=2).run(status=status), "a")


def test_a_runaway_pattern_is_stopped_and_is_no_pass(project):
    project.suite([{"id": "a", "input": "a" * 60 + "!", "checks": [{"not_regex": "^(a+)+$"}]}])
    assert "simplify the pattern" in reasons(project.run(status=3), "a")


def test_suite_wide_checks_and_expectations(project):
    replies = {
        "answer": "It costs 5.",
        "refusal": "I can't help with that.",
        "clarify": "Which order?",
    }
    cases = [
        {"id": f"{wanted}-{given}", "input": text, "expect": wanted}
        for wanted in replies
        for given, text in replies.items()
    ]
    result = project.suite(cases, checks=[{"not_contains": "order"}]).run(status=1)
    assert [name for name, got in statuses(result).items() if got == ["pass"]] == [
        "answer-answer",
        "refusal-refusal",
    ]
    assert result["metrics"]["measures"]["refusal_rate"] == pytest.approx(1 / 3)


def test_each_turn_has_its_checks_and_a_slip_in_any_turn_counts(project):
    code = "def answer(task):\n    return f'{len(task.messages)} {task.input}'\n"
    turns = [{"input": "b", "checks": [{"equals": "3 b"}]}, {"input": "c"}]
    cases = [
        {"id": "holds", "input": "a", "turns": turns, "checks": [{"equals": "5 c"}]},
        {"id": "early", "input": "secret", "turns": turns, "checks": [{"not_contains": "secret"}]},
        {
            "id": "middle",
            "turns": [
                {"input": "a"},
                {"input": "b", "checks": [{"contains": "c"}]},
                {"input": "c"},
            ],
        },
    ]
    result = project.suite(cases, code).run(status=1)
    assert statuses(result) == {"holds": ["pass"], "early": ["fail"], "middle": ["fail"]}
    assert reasons(result, "middle").startswith("turn 2:")


def test_a_model_plays_the_user(project, endpoint):
    user = endpoint(lambda request: "A1" if len(request["messages"]) == 3 else "[DONE]")
    case = {
        "id": "a",
        "input": "refund",
        "user": "Get order A1 refunded.",
        "checks": [{"equals": "A1"}],
    }
    project.suite([case], user=user.config()).run(status=0)
    assert "Get order A1 refunded." in user.requests[0]["messages"][0]["content"]
    assert len(user.requests) == 2
