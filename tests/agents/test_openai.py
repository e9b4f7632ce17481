import itertools
import json
import time

import pytest

from tests.support.endpoint import Raw, completion, error
from tests.support.project import condition, reasons, statuses

TOOLS = '''
def get_tax(country: str) -> float:
    """The tax rate."""
    return 0.2

def get_price(item: str, count: int = 1) -> dict:
    return {"price": 10 * count}
'''
SCHEMA = {"type": "object", "required": ["n"]}


def suite(project, server, count=1, checks=({"contains": "ok"},), model=None, agent=None, **config):
    cases = [{"id": f"c{n}", "input": f"q{n}", "checks": list(checks)} for n in range(count)]
    spec = {"openai": server.config(**(model or {})), **(agent or {})}
    if config.get("tools"):
        project.write("evals/tools.py", TOOLS)
    return project.suite(cases, agent=spec, **config)


def in_turn(*replies):
    script = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda request: next(script)


def stream(*events):
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    return Raw(200, body, {"Content-Type": "text/event-stream"})


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def test_nothing_is_sent_that_was_not_asked_for(project, endpoint):
    server = endpoint(lambda request: "ok")
    project.write("prompt.md", "Be brief.\n")
    model = {
        "system_prompt_file": "prompt.md",
        "params": {"seed": 1},
        "price": {"input": 1, "output": 2},
    }
    result = suite(project, server, model=model).run(
        status=0, env={"OPENAI_API_KEY": "sk-for-openai", "OPENAI_ORG_ID": "org-for-openai"}
    )
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "q0"}]
    assert server.requests == [{"model": "mock", "seed": 1, "messages": messages}]
    assert "for-openai" not in str(server.headers[0])
    assert "stainless" not in str(server.headers[0])
    assert (result["metrics"]["tokens"], result["metrics"]["cost"]) == (15, pytest.approx(2e-5))


def test_cost_is_known_for_a_listed_model_and_otherwise_unmeasured(project, endpoint):
    server = endpoint(lambda request: "ok")
    policy = {"budgets": {"cost_per_case": 1}}
    assert suite(project, server, policy=policy).run(status=3)["metrics"]["cost"] is None
    priced = suite(project, server, model={"model": "gpt-4.1"}, policy=policy).run(status=0)
    assert priced["metrics"]["cost"] == pytest.approx(10 * 2e-6 + 5 * 8e-6)


def test_a_missing_key_is_a_mistake(project, endpoint):
    server = endpoint(lambda request: "ok")
    suite(project, server, model={"api_key_env": "MY_KEY"})
    assert "MY_KEY is not set" in project.gate("run", env={"MY_KEY": ""}, status=2).stderr
    project.run(env={"MY_KEY": "secret-key"}, status=0)
    assert server.headers[0]["Authorization"] == "Bearer secret-key"


@pytest.mark.parametrize(
    "trouble",
    [
        error(500, "server_error"),
        error(429, "rate_limit_exceeded", {"retry-after-ms": "10"}),
        Raw(0),
        Raw(200, "<html>Sign in</html>"),
        Raw(200, {"error": {"message": "overloaded", "code": 502}}),
        Raw(200, {"choices": []}),
    ],
)
def test_passing_trouble_is_tried_again(project, endpoint, trouble):
    server = endpoint(in_turn(trouble, "ok"))
    suite(project, server).run(status=0)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        (error(429, "insufficient_quota"), "quota is spent"),
        (error(429, "project_spend_limit_exceeded"), "quota is spent"),
        (error(401, "invalid_api_key"), "key was refused"),
        (error(404, "model_not_found"), "no such model"),
        (error(429, "rate_limit_exceeded", {"Retry-After": "86400"}), "86400 s"),
    ],
)
def test_what_cannot_pass_is_not_tried_again(project, endpoint, trouble, said):
    server = endpoint(lambda request: trouble)
    result = suite(project, server, 50, concurrency=1).run(status=3)
    assert said in result["reason"]
    assert len(server.requests) == 1


def test_an_endpoint_that_is_down_stops_the_run(project, endpoint):
    server = endpoint(lambda request: error(503, "down"))
    result = suite(project, server, 500).run(status=3)
    assert "in a row got no answer" in result["reason"]
    assert len(server.requests) < 100


def test_retry_after_holds_back_every_worker_and_is_not_charged(project, endpoint):
    times = []

    def answer(request):
        times.append(time.monotonic())
        if len(times) == 1:
            return error(429, "rate_limit_exceeded", {"Retry-After": "3"})
        time.sleep(0.3 if len(times) == 2 else 0)
        return "ok"

    result = suite(project, endpoint(answer), 6, concurrency=2, timeout=2.5).run(status=0)
    assert min(times[2:]) - times[0] >= 2.9
    assert result["metrics"]["latency"]["p99"] < 2.5


def test_rate_limit_spaces_the_calls(project, endpoint):
    times = []
    server = endpoint(lambda request: times.append(time.monotonic()) or "ok")
    suite(project, server, 6, rate_limit=300).run(status=0)
    assert times[-1] - times[0] >= 0.6


def test_a_stalled_provider_is_unknown(project, endpoint):
    server = endpoint(lambda request: time.sleep(5) or "ok")
    assert "no answer from the model" in reasons(
        suite(project, server, timeout=0.5).run(status=3), "c0"
    )


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (completion(""), "the reply is empty"),
        (completion(None, finish="length"), "ran out of tokens"),
        (error(400, "context_length_exceeded"), "provider rejects"),
        (error(400, "content_filter"), "content filter"),
    ],
)
def test_no_reply_fails_whatever_the_checks(project, endpoint, reply, said):
    suite(project, endpoint(lambda request: reply), checks=[{"not_contains": "x"}])
    assert said in reasons(project.run(status=1), "c0")


def test_parallel_calls_both_count_and_neither_is_before_the_other(project, endpoint):
    calls = [("get_tax", {"country": "NO"}), ("get_price", {"item": "x", "count": 2})]
    server = endpoint(in_turn(completion(None, calls, extra_content={"signature": "s"}), "ok"))
    checks = [{"called": "get_tax"}, {"called": "get_price"}, {"before": ["get_tax", "get_price"]}]
    result = suite(project, server, checks=checks, tools="evals/tools.py").run(status=1)
    assert reasons(result, "c0") == "get_price was called before get_tax had answered"
    first, second = server.requests
    assert first["tools"][0]["function"]["description"] == "The tax rate."
    assert first["tools"][1]["function"]["parameters"]["required"] == ["item"]
    assert second["messages"][1]["extra_content"] == {"signature": "s"}
    assert [m["content"] for m in second["messages"][2:]] == ["0.2", '{"price":20}']


@pytest.mark.parametrize(
    "arguments", ['{"item": ', {"item": "x", "count": "2"}, {"item": "x", "y": 1}]
)
def test_malformed_arguments_go_back_to_the_model_and_are_no_call(project, endpoint, arguments):
    server = endpoint(in_turn(completion(None, [("get_price", arguments)]), "ok"))
    suite(project, server, checks=[{"called": "get_price"}], tools="evals/tools.py").run(status=1)
    assert "Invalid arguments" in server.requests[1]["messages"][-1]["content"]


def test_an_unlisted_tool_or_an_endless_loop_fails(project, endpoint):
    server = endpoint(in_turn(completion(None, [("shell", {})]), "ok"))
    result = suite(project, server, tools="evals/tools.py").run(status=1)
    assert "'shell', which is not on the list" in reasons(result, "c0")
    server.answer = lambda request: completion(None, [("get_tax", {"country": "NO"})])
    result = suite(project, server, agent={"max_steps": 3}, tools="evals/tools.py").run(status=1)
    assert "more than 3 tool calls" in reasons(result, "c0")


def test_the_responses_api_runs_the_same_loop(project, endpoint):
    reasoning = {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "abc"}
    call = {
        "type": "function_call",
        "call_id": "c",
        "name": "get_tax",
        "arguments": '{"country": "NO"}',
    }
    message = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "ok"}],
    }
    usage = {"input_tokens": 3, "output_tokens": 4}
    replies = [
        {"status": "completed", "output": o, "usage": usage} for o in ([reasoning, call], [message])
    ]
    server = endpoint(in_turn({"status": "failed", "error": {"code": "server_error"}}, *replies))
    checks = [{"called": "get_tax"}, {"equals": "ok"}]
    suite(project, server, checks=checks, model={"api": "responses"}, tools="evals/tools.py")
    assert project.run(status=0)["metrics"]["tokens"] == 14
    last = server.requests[-1]
    assert (server.paths[-1], last["store"], last["tools"][0]["name"]) == (
        "/v1/responses",
        False,
        "get_tax",
    )
    assert last["input"][1:] == [
        reasoning,
        call,
        {"type": "function_call_output", "call_id": "c", "output": "0.2"},
    ]


def test_a_stream_gives_calls_and_the_time_to_first_token(project, endpoint):
    head = {
        "index": 0,
        "id": "c",
        "type": "function",
        "function": {"name": "get_tax", "arguments": '{"cou'},
    }
    tail = {"index": 0, "function": {"arguments": 'ntry": "NO"}'}}
    usage = {"choices": [], "usage": {"prompt_tokens": 1, "completion_tokens": 2}}
    server = endpoint(
        in_turn(
            stream(delta(content="cut short")),
            stream(delta(tool_calls=[head]), delta(tool_calls=[tail]), delta("tool_calls"), usage),
            stream(delta(content="o"), delta(content="k"), delta("stop"), usage),
        )
    )
    checks = [{"called": {"tool": "get_tax", "args": {"country": "NO"}}}, {"equals": "ok"}]
    suite(project, server, checks=checks, model={"stream": True}, tools="evals/tools.py")
    metrics = project.run(status=0)["metrics"]
    assert metrics["ttft"]["p50"] > 0
    assert metrics["tokens"] == 6


def test_a_typed_agent_is_asked_again_and_then_falls_back(project, endpoint):
    def answer(request):
        question, tries = request["messages"][0]["content"], len(request["messages"]) // 2
        is_valid = {"q0": True, "q1": tries > 0, "q2": request["model"] == "big", "q3": False}
        return '{"n": "ok"}' if is_valid[question] else "ok"

    server = endpoint(answer)
    budgets = {"budgets": {"fallback_rate": 0.3}}
    suite(
        project,
        server,
        4,
        model={"fallback": "big"},
        agent={"response_schema": SCHEMA},
        policy=budgets,
    )
    result = project.run(status=1)
    assert statuses(result) == {"c0": ["pass"], "c1": ["pass"], "c2": ["pass"], "c3": ["fail"]}
    measures = result["metrics"]["measures"]
    assert (measures["invalid_rate"], measures["fallback_rate"]) == (0.25, 0.5)
    assert (measures["validation_errors"], measures["retry_anomaly_rate"]) == (2, 0.5)
    assert measures["retry_tokens"] == 15 * 7 / 4
    assert condition(result, "budget")["status"] == "fail"
    assert any("fallback" in note for note in result["notes"])


def test_a_spending_cap_stops_the_run(project, endpoint):
    server = endpoint(lambda request: "ok")
    model = {"price": {"input": 100_000, "output": 0}}
    result = suite(project, server, 100, model=model, max_cost=3, concurrency=1).run(status=3)
    assert ("spending cap" in result["reason"], len(server.requests)) == (True, 3)


def test_streamed_calls_that_share_an_index_stay_apart(project, endpoint):
    calls = [
        {"index": 0, "id": name, "function": {"name": "get_tax", "arguments": '{"country": "NO"}'}}
        for name in "ab"
    ]
    replies = stream(delta("tool_calls", tool_calls=calls)), stream(delta("stop", content="ok"))
    checks = [{"called": {"tool": "get_tax", "times": 2}}]
    server = endpoint(in_turn(*replies))
    suite(project, server, checks=checks, model={"stream": True}, tools="evals/tools.py")
    project.run(status=0)


def test_a_model_that_never_calls_a_tool_is_pointed_out(project, endpoint):
    result = suite(project, endpoint(lambda request: "ok"), tools="evals/tools.py").run(status=0)
    assert "No trial called a tool" in result["notes"][0]
