import base64
import json
import random

import pytest

from gate.importers.runs import read_runs

TRACE = "0af7651916cd43dd8448eb211c80319c"


def span(number, start, end, attributes, parent=1, **extra):
    def typed(value):
        if isinstance(value, int):
            return {"intValue": str(value)}
        if isinstance(value, float):
            return {"doubleValue": value}
        return {"stringValue": value if isinstance(value, str) else json.dumps(value)}

    return {
        "traceId": TRACE,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if number != parent else "",
        "startTimeUnixNano": str((100 + start) * 10**9),
        "endTimeUnixNano": (100 + end) * 10**9,
        "attributes": [{"key": key, "value": typed(value)} for key, value in attributes.items()],
    } | extra


def export(*spans):
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": list(spans)}]}]}


def chat(*parts, given=None):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "m",
        "gen_ai.usage.input_tokens": 10,
        "gen_ai.usage.output_tokens": 2,
        "gen_ai.input.messages": given or [{"role": "user", "parts": [text("Total?")]}],
        "gen_ai.output.messages": [{"role": "assistant", "parts": list(parts)}],
    }


def text(content):
    return {"type": "text", "content": content}


def call(name):
    return {"type": "tool_call", "id": name, "name": name, "arguments": {"n": 1}}


def tool(name):
    return {"gen_ai.tool.name": name, "gen_ai.tool.call.id": name, "gen_ai.tool.call.result": "ok"}


def failed(message):
    return {"status": {"code": 2, "message": message}}


AGENT = {"gen_ai.operation.name": "invoke_agent"}
SPANS = [
    span(1, 0, 9, AGENT | {"gate.slice": "billing"}),
    span(2, 1, 2, chat(call("tax"), call("price")) | {"gen_ai.response.time_to_first_chunk": 0.5}),
    span(3, 3, 4, tool("tax")),
    span(4, 5, 6, tool("price"), **failed("no such item")),
    span(5, 7, 8, chat(text("It is 5."))),
]


def test_a_trace_of_spans(one):
    run = one(export(*SPANS))
    assert [(step.type, step.name) for step in run.steps] == [
        ("tool_call", "tax"),
        ("tool_call", "price"),
        ("tool_result", "tax"),
        ("tool_result", "price"),
        ("final_answer", None),
    ]
    assert [use.succeeded for use in run.tool_uses] == [True, False]
    assert (run.case, run.input, run.output, run.slice) == (TRACE, "Total?", "It is 5.", "billing")
    assert (run.latency, run.ttft, run.input_tokens, run.output_tokens) == (9, 1.5, 20, 4)
    assert (run.cost, run.error, run.unavailable) == (None, None, None)


@pytest.mark.parametrize("seed", range(5))
def test_order_repeats_and_files_do_not_matter(one, tmp_path, seed):
    spans = random.Random(seed).sample(SPANS * 2, 10)
    paths = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    for path, part in zip(paths, (spans[:4], spans[4:]), strict=True):
        path.write_text("\n".join(json.dumps(export(each)) for each in part))
    assert list(read_runs(paths, pytest.fail)) == [one(export(*SPANS))]


def test_ids_in_base64_and_in_capitals(one):
    def spelt(each, spell):
        return each | {key: spell(each[key]) for key in ("traceId", "spanId", "parentSpanId")}

    spans = [spelt(s, lambda h: base64.b64encode(bytes.fromhex(h)).decode()) for s in SPANS[:3]]
    assert one(export(*spans, *(spelt(s, str.upper) for s in SPANS[3:]))) == one(export(*SPANS))


def test_the_sdks_console_output_with_events(one):
    events = [
        {"name": "gen_ai.user.message", "attributes": {"content": "Hi"}},
        {"name": "gen_ai.choice", "attributes": {"message": '{"content": "Hello"}'}},
    ]
    record = {
        "context": {"trace_id": f"0x{TRACE}", "span_id": "0x01"},
        "parent_id": None,
        "start_time": "2026-01-01T00:00:00.000000Z",
        "end_time": "2026-01-01T00:00:01.250000Z",
        "status": {"status_code": "UNSET"},
        "attributes": {"gen_ai.request.model": "m", "gen_ai.usage.prompt_tokens": 4},
        "events": events,
    }
    run = one(json.dumps(record, indent=4).encode())
    assert (run.id, run.input, run.output) == (TRACE, "Hi", "Hello")
    assert (run.latency, run.input_tokens) == (1.25, 4)


def test_openinference_sorts_indices_as_numbers(one):
    attributes = {"openinference.span.kind": "LLM", "llm.cost.total": 0.25}
    for n in sorted(range(11), key=str):
        attributes[f"llm.input_messages.{n}.message.role"] = "assistant" if n % 2 else "user"
        attributes[f"llm.input_messages.{n}.message.content"] = str(n)
    attributes["llm.output_messages.0.message.contents.0.message_content.text"] = "Done"
    found = {"openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.id": "d"}
    run = one(export(span(2, 0, 1, found), span(3, 1, 2, attributes)))
    assert [each["content"] for each in run.input] == [str(n) for n in range(11)]
    assert (run.output, run.cost, run.retrieved) == ("Done", 0.25, [{"id": "d"}])


def test_nested_spans_of_one_call_count_once(one):
    run = one(export(span(1, 0, 3, chat(text("Hi"))), span(2, 1, 2, {"gen_ai.request.model": "m"})))
    assert (run.replies, run.input_tokens, run.unavailable) == (["Hi"], 10, None)


def test_results_and_further_turns_come_from_the_next_prompt(one):
    answered = [
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "tax", "result": 2}]}
    ]
    again = [
        {"role": "assistant", "parts": [text("2")]},
        {"role": "user", "parts": [text("Sure?")]},
    ]
    run = one(
        export(
            span(2, 0, 1, chat(call("tax"))),
            span(3, 1, 2, chat(text("2"), given=answered)),
            span(4, 2, 3, chat(text("Yes"), given=again)),
        )
    )
    assert [step.content for step in run.steps] == [None, 2, "2", "Sure?", "Yes"]
    assert run.replies == ["2", "Yes"]


@pytest.mark.parametrize(
    ("last", "reason"),
    [
        (span(5, 7, 8, {"gen_ai.operation.name": "chat"}), "CAPTURE_MESSAGE_CONTENT"),
        (span(5, 7, 8, chat(text("__REDACTED__"))), "redacted"),
        (span(5, 7, 8, chat(text("5")), droppedAttributesCount=3), "ATTRIBUTE_COUNT_LIMIT"),
        (span(5, 7, 8, {"gen_ai.operation.name": "chat"}, **failed("Error code: 429")), "429"),
    ],
)
def test_a_trace_with_a_hole_is_unscorable(one, last, reason):
    run = one(export(*SPANS[:4], last))
    assert reason in run.unavailable
    assert run.error is None


def test_a_trace_whose_last_spans_are_missing_is_unscorable(one):
    assert "ends before" in one(export(*SPANS[1:4])).unavailable


def test_a_retried_call_is_no_failure_but_a_crash_is(one):
    retried = span(6, 0, 1, {"gen_ai.operation.name": "chat"}, **failed("Error code: 429"))
    assert one(export(retried, *SPANS)).unavailable is None
    run = one(export(retried, SPANS[0] | failed("KeyError: 'total'"), *SPANS[1:]))
    assert (run.error, run.unavailable) == ("KeyError: 'total'", None)


def test_a_broken_span_is_named_and_its_trace_is_unscorable(read):
    [run], [problem] = read(export(*SPANS[:3]), export(SPANS[3] | {"attributes": 5}, SPANS[4]))
    assert problem.line == 2
    assert "could not be read" in run.unavailable


def test_a_trace_without_an_agent_is_named(read):
    runs, [problem] = read(export(span(1, 0, 1, {"http.route": "/health"})))
    assert runs == []
    assert TRACE in problem.cause


PAGE = {"id": "t", "timestamp": "2026-01-01T00:00:00Z", "input": '"Hi"', "observations": ["g"]}
GENERATION = {
    "id": "g",
    "trace_id": "t",
    "type": "GENERATION",
    "start_time": "2026-01-01 00:00:00.500000",
    "completion_start_time": "2026-01-01 00:00:01.000000",
    "end_time": "2026-01-01 00:00:02.000000",
    "provided_model_name": "m",
    "output": '"Hello"',
    "usage_details": {"input": 5, "input_cache_read": 20, "output": 2, "total": 27},
    "cost_details": {},
    "total_cost": 0,
}


def test_langfuse_traces_and_observations_are_joined(one):
    run = one({"data": [PAGE | {"metadata": {"slice": "eu"}}], "meta": {}}, GENERATION)
    assert (run.input, run.output, run.slice, run.model) == ("Hi", "Hello", "eu", "m")
    assert (run.latency, run.ttft, run.input_tokens, run.cost) == (2, 1, 25, None)


def test_a_langfuse_trace_without_its_observations_is_unscorable(one):
    assert "observations" in one(PAGE | {"output": "Hello"}).unavailable


def test_a_failed_langfuse_generation(one):
    run = one(GENERATION | {"level": "ERROR", "status_message": "Connection error.", "output": ""})
    assert run.unavailable == "Connection error."
