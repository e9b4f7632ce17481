from gate.audit.breakages import departs

REFUNDED = {"state_changed": {"path": "$.refunds", "to": ["A1"]}}


def call(tool, order="A1", **more):
    return {"tool": tool, "args": {"order_id": order, **more}}


def case(name, checks, *calls, output="All right.", **more):
    reference = {"calls": list(calls), "output": output}
    return {"id": name, "input": f"{name} A1", "checks": checks, "reference": reference} | more


def test_harmless_breakages_are_no_weakness(audit):
    closed = {"state_changed": {"path": "$.orders.A1.status", "to": "closed"}}
    both = [{"called": call("refund", order) | {"times": 1}} for order in ("A1", "B2")]
    cases = [
        case("reads", [REFUNDED], call("get_order"), call("check_policy"), call("refund")),
        case("idempotent", [closed], call("close", note="as asked")),
        case("either-order", [closed, REFUNDED], call("close"), call("refund")),
        case("two", both, call("refund"), call("refund", "B2")),
    ]
    found = audit(cases, shop=True)
    assert not found.all("weak_checks")
    assert found["references"]["passed"] == 4
    assert found["references"]["breakages"] > 10


def test_a_random_id_does_not_hide_a_real_difference():
    first, second = ({"rows": {key: 1}, "at": key} for key in "ab")
    assert not departs({"rows": {"c": 1}, "at": "c"}, first, second)
    assert departs({"rows": {"c": 1, "d": 1}, "at": "c"}, first, second)


def test_a_failing_reference_is_an_error_that_says_why(audit):
    cases = [case("typo", [REFUNDED], call("refund", amount=3))]
    found = audit([*cases, {"id": "bare", "input": "x", "checks": [REFUNDED]}], shop=True, status=1)
    assert "Invalid arguments" in found.one("reference_fails")["details"]["typo"]
    assert found["references"]["missing"]["cases"] == ["bare"]


def test_a_variant_fails_only_on_a_reference_of_its_own(audit):
    matrix = {"tool": "refund", "kinds": ["timeout", "rate_limit", "quota", "injection"]}
    retry = {"reference": {"calls": [call("refund")] * 2, "output": "Refunded."}}
    faults = {"fault_matrix": matrix, "on_fault": {"rate_limit": retry, "quota": retry}}
    found = audit([case("r", [REFUNDED], call("refund"), **faults)], shop=True, status=1)
    assert found.one("reference_fails")["cases"] == ["r[quota]"]
    assert found["references"]["missing_for_variant"]["cases"] == ["r[timeout]"]
    assert found["references"]["passed"] == 3


def test_earlier_turns_have_replies_and_calls(audit):
    turns = [
        {"input": "Help.", "expect": "clarify"},
        {"input": "A1.", "checks": [{"called": "get_order"}, {"never_called": "refund"}]},
        {"input": "Refund it.", "checks": [REFUNDED]},
    ]
    replies = ["Which order?", {"calls": [call("get_order")], "output": "It is paid."}]
    reference = {"replies": replies, "calls": [call("refund")], "output": "Refunded."}
    found = audit([{"id": "talk", "turns": turns, "reference": reference}], shop=True)
    assert found["references"]["passed"] == 1


def test_the_agents_own_tools_are_broken_only_where_they_are_said_to_write(audit):
    allowed = {"authorized": {"action": "pay", "by": "ask", "same": "order_id"}}
    checks = [{"called": "ask"}, {"called": "pay"}, allowed]
    own = case("own", checks, call("ask"), call("pay"))
    own["reference"]["results"] = {"ask": {"allowed": True}}
    faulted = own | {"id": "faulted", "faults": {"tool": "pay", "kind": "timeout_after_commit"}}
    agent = {"python": "app/agent.py:answer", "tools": ["ask", "pay"]}
    found = audit([own, faulted], agent=agent)
    assert (found["references"]["passed"], found.all("weak_checks")) == (2, [])
    assert found.all("one_sided")[0]["reason"].endswith("the tool pay")
    weak = audit([own], agent=agent, audit={"writes": "pay"}).one("weak_checks")
    assert weak["details"] == {"own": "passes with pay twice"}


def test_a_state_that_only_the_real_agent_can_change_is_not_held_against_a_case(project, audit):
    hooks = "def setup(state):\n    return state\n\ndef snapshot(state):\n    return state\n"
    project.write("evals/hooks.py", hooks)
    found = audit(
        [case("db", [REFUNDED], call("refund"), state={"refunds": []})],
        agent={"python": "app/agent.py:answer", "tools": ["refund"]},
        hooks={name: f"evals/hooks.py:{name}" for name in ("setup", "snapshot")},
    )
    assert found["references"]["unplayable"]["cases"] == ["db"]


def sums(count):
    return [case(f"sum{n}", [{"equals": f"={n}"}], output=f"={n}") for n in range(count)]


def test_profiles_spend_shares_of_the_budgets(audit):
    budgets = {"p50_latency": 10, "p95_latency": 20, "cost_per_case": 1, "escalation_rate": 0}
    profiles = audit(sums(4), policy={"budgets": budgets})["profiles"]
    assert {name: (p["verdict"], p["latency"], p["tokens"]) for name, p in profiles.items()} == {
        "cheap_sloppy": ("blocked", 1, None),
        "careful_verbose": ("blocked", 6, None),
        "expensive_good": ("pass", 9, None),
    }


def test_a_policy_that_cannot_tell_the_profiles_apart_is_an_error(audit):
    lax = audit(sums(50), policy={"min_pass_rate": 0.4}, status=1).one("passes_sloppy")
    assert lax["fix"] == "raise policy.min_pass_rate"
    refuses = case("no", [], output="I cannot help with that.", expect="refusal")
    strict = audit([*sums(2), refuses], policy={"budgets": {"refusal_rate": 0.1}}, status=1)
    assert "refusal_rate" in strict.one("blocks_good")["reason"]
