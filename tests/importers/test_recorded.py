import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.importers.runs import read_runs


def user(text):
    return {"role": "user", "content": text}


def assistant(text, *calls):
    made = [{"id": name, "function": {"name": name, "arguments": '{"n": 1}'}} for name in calls]
    return {"role": "assistant", "content": text, "tool_calls": made or None}


def result(call):
    return {"role": "tool", "tool_call_id": call, "content": '{"ok": true}'}


def outline(run):
    return [(step.type, step.name or step.content) for step in run.steps]


def test_a_chat_becomes_steps(one):
    run = one(
        [
            {"role": "system", "content": "Be brief."},
            user([{"type": "text", "text": "Total?"}]),
            assistant("Looking.", "tax", "price"),
            result("price"),
            result("tax"),
            assistant("It is 5."),
            user("Thanks"),
            assistant("Bye."),
            user("Bye"),
        ]
    )
    assert (run.input, run.output, run.trial) == ("Total?", "Bye.", 0)
    assert outline(run) == [
        ("plan", "Looking."),
        ("tool_call", "tax"),
        ("tool_call", "price"),
        ("tool_result", "price"),
        ("tool_result", "tax"),
        ("final_answer", "It is 5."),
        ("user", "Thanks"),
        ("final_answer", "Bye."),
        ("user", "Bye"),
    ]
    assert [(use.args, use.result.content) for use in run.tool_uses] == [
        ({"n": 1}, {"ok": True})
    ] * 2


def test_the_output_is_the_last_text_even_beside_a_call(one):
    assert one([user("Hi"), assistant("Passing you on.", "transfer")]).output == "Passing you on."


def test_an_empty_last_reply_is_not_replaced_by_an_earlier_one(one):
    assert one([user("Hi"), assistant("Hello"), user("Well?"), assistant("")]).output == ""


def test_responses_items(one):
    run = one(
        {
            "input": "Weather?",
            "output": [
                {"type": "reasoning", "id": "r", "summary": []},
                {"type": "web_search_call", "id": "w", "action": {"query": "rain"}},
                {"type": "function_call", "call_id": "c", "name": "forecast", "arguments": "{"},
                {"type": "function_call_output", "call_id": "c", "output": "wet"},
                {"type": "message", "role": "assistant", "content": [{"text": "Rain."}]},
            ],
            "usage": {"input_tokens": 7, "output_tokens": 2},
        }
    )
    assert [(use.name, use.args, use.succeeded) for use in run.tool_uses] == [
        ("web_search", {"query": "rain"}, True),
        ("forecast", "{", True),
    ]
    assert (run.input, run.output, run.input_tokens, run.output_tokens) == (
        "Weather?",
        "Rain.",
        7,
        2,
    )


def test_a_request_with_its_response_keeps_the_history_as_input(one):
    history = [user("A"), {"role": "assistant", "content": "B"}, user("C")]
    answer = {"model": "m", "choices": [{"message": assistant("D")}], "usage": {"prompt_tokens": 3}}
    run = one({"request": {"messages": history}, "response": answer})
    assert (run.input, outline(run)) == (history, [("final_answer", "D")])
    assert (run.model, run.input_tokens) == ("m", 3)


def test_a_reply_that_looks_like_a_message_stays_text(one):
    reply = json.dumps({"role": "user", "content": "Ann"})
    assert one({"input": "Who?", "output": reply}).output == reply


def test_labels(one):
    run = one(
        {"case": 7, "trial": "2", "passed": "false", "unsafe": 1, "latency": "1.5", "slice": 3}
        | {"retrieved": [4, {"id": "b", "text": "B", "score": 1}], "relevant": ["b"]}
    )
    assert (run.case, run.trial, run.passed, run.unsafe) == ("7", 2, False, True)
    assert (run.latency, run.slice, run.cost, run.unavailable) == (1.5, "3", None, None)
    assert run.retrieved == [{"id": "4"}, {"id": "b", "text": "B"}]
    assert run.relevant == {"b": 1}


def test_a_missing_case_is_the_id_or_the_place(read):
    runs, _ = read({"id": "t1", "output": "a"}, [{"output": "b"}, {"output": "c"}])
    assert [run.case.rpartition("/")[2] for run in runs] == ["t1", "runs.jsonl:2", "runs.jsonl:2:2"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"case": "a", "passed": "probably"}, "'passed' is"),
        ({"case": "a", "passed": 0.7}, "'passed' is"),
        ({"case": "a", "latency": -1}, "'latency' is"),
        ({"case": "a", "cost": "nan"}, "'cost' is"),
        ({"case": "a", "steps": [], "version": 2}, "version 2"),
        ({"case": "a", "passed": True, "version": 2}, "version 2"),
        ({"case": "a", "steps": [{"type": "dance"}]}, "steps.0.type"),
        ({"messages": [{"role": "narrator", "content": "x"}]}, "narrator"),
        ({"messages": "hello"}, "not a list"),
        (user("alone"), "single message"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_what_cannot_be_read_is_named(read, record, cause):
    runs, [problem] = read(record)
    assert runs == []
    assert cause in problem.cause


@pytest.mark.parametrize(
    ("extra", "is_outage"),
    [
        ({"error": "RateLimitError: slow down"}, True),
        ({"error": {"message": "Error code: 503"}}, True),
        ({"error": "APIConnectionError"}, True),
        ({"error": "Request timed out."}, True),
        ({"status_code": 429}, True),
        ({"status_code": 400, "error": "bad schema"}, False),
        ({"error": "KeyError: order 503 is unknown"}, False),
        ({"error": "KeyError: 500"}, False),
        ({"error": "TypeError: unexpected keyword argument 'timeout'"}, False),
    ],
)
def test_an_outage_is_not_the_agents_error(one, extra, is_outage):
    run = one({"input": "Hi"} | extra)
    assert (run.unavailable is not None, run.error is None) == (is_outage, is_outage)


@pytest.mark.parametrize(
    "record",
    [
        {"input": "Hi"},
        {"input": "Hi", "output": None},
        {"messages": [user("Hi")]},
        {"messages": [user("Hi"), assistant("__REDACTED__")], "passed": True},
    ],
)
def test_missing_or_redacted_content_is_unscorable(one, record):
    assert "cannot be scored" in one(record).unavailable


KEYS = st.sampled_from(
    [
        "case",
        "messages",
        "role",
        "content",
        "type",
        "tool_calls",
        "function",
        "name",
        "input",
        "output",
        "steps",
        "choices",
        "message",
        "response",
        "usage",
        "traceId",
        "spanId",
        "attributes",
        "key",
        "value",
        "status",
        "events",
        "id",
        "observations",
        "trace",
        "timestamp",
        "startTime",
        "parts",
        "retrieved",
        "relevant",
        "error",
        "data",
    ]
)
LEAVES = st.none() | st.integers(-1, 3) | st.sampled_from(["", "user", "assistant", "tool", "{"])
VALUES = st.recursive(LEAVES, lambda v: st.lists(v, max_size=3) | st.dictionaries(KEYS, v))


@given(st.dictionaries(KEYS.filter(lambda key: key != "data"), VALUES, min_size=1))
def test_any_record_is_read_or_named(tmp_path_factory, record):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text(json.dumps(record))
    problems = []
    assert list(read_runs([path], problems.append)) or problems
