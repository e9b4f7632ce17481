import json
import sys
import time
from collections import Counter
from urllib.parse import parse_qs, unquote, urlsplit
from urllib.request import urlopen

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.agents.http_reply import Stream
from gate.agents.http_request import RequestTemplate
from gate.model.config import HttpAgent
from tests.support.endpoint import Raw, completion, error
from tests.support.ports import free_port, is_open
from tests.support.processes import eventually
from tests.support.project import reasons, statuses
from tests.support.tools import REFUNDED, TOOLS, case, traces

OK = {"equals": "ok"}
SSE = {"Content-Type": "text/event-stream; charset=utf-8"}


def suite(project, cases, http, own=(), **config):
    return project.suite(cases, agent={"http": http, "tools": list(own)}, **config)


def scripted(project, endpoint, answers, checks=(OK,), own=(), **http):
    """One case for each answer, under the answer's name."""
    server = endpoint(lambda task: answers[task["input"]])
    cases = [case(name, *checks) for name in answers]
    suite(project, cases, {"url": server.url, **http}, own)
    return server


def events(*data):
    lines = (each if isinstance(each, str) else json.dumps(each) for each in data)
    return Raw(200, "".join(f"data: {line}\n\n" for line in lines), SSE)


def test_the_request_is_filled_once_and_keeps_types(project, endpoint):
    text = 'Why {{system}}, "${KEY}" & 大阪?\r\nX-More: 1'
    server = endpoint(lambda _: Raw(200, {"answer": "ok"}, {"Set-Cookie": "session=1"}))
    http = {
        "url": server.url + "/{{vars.shop}}?q={{input}}",
        "headers": {"Authorization": "Bearer ${KEY}", "X-Said": "{{input}}"},
        "body": {
            "q": "{{input}}",
            "n": "{{ vars.n }}",
            "t": "n={{vars.n}}",
            "m": ["{{messages}}", 1],
        },
        "output": "$.answer",
    }
    cases = [case("a", OK, input=text, vars={"n": 7, "shop": "a/b"})]
    suite(project, cases, http, trials=2, concurrency=1)
    assert "KEY is not set" in project.gate("run", status=2).text
    project.run(status=0, env={"KEY": "{{input}}-secret"})
    messages = [{"role": "user", "content": text}]
    assert server.requests[0] == {"q": text, "n": 7, "t": "n=7", "m": [messages, 1]}
    sent, headers = urlsplit(server.paths[0]), server.headers[1]
    assert (sent.path, parse_qs(sent.query)) == ("/v1/a%2Fb", {"q": [text]})
    assert headers["Authorization"] == "Bearer {{input}}-secret"
    assert unquote(headers["X-Said"]) == text
    assert "X-More" not in headers and "Cookie" not in headers


@given(st.text())
def test_any_input_stays_a_value(text):
    spec = HttpAgent(url="http://127.0.0.1:1?q={{input}}", method="GET", headers={"X": "{{input}}"})
    url, headers, body = RequestTemplate(spec).fill({"input": text})
    assert (dict(url.query), url.port, body) == ({"q": text}, 1, None)
    assert headers["X"].isprintable() and unquote(headers["X"]) == text


@pytest.mark.parametrize(
    ("http", "message"),
    [
        ({"body": {"q": ["{{inptu}}"]}}, "rename it to 'input'"),
        ({"body": {"q": "fixed"}}, "holds nothing of the case"),
        ({"body": '{"q": "{{input}}"}'}, "not a mapping"),
        ({"url": "http://{{vars.host}}/chat"}, "fixed host"),
        ({"url": "http://127.0.0.1:1/?key=${KEY}"}, "only in headers"),
        ({"headers": {"X": "a\nb"}}, "no valid header"),
    ],
)
def test_validate_reports_a_bad_template(project, http, message):
    suite(project, [case("a", OK)], {"url": "http://127.0.0.1:1/", **http}, lock=False)
    text = project.gate("validate", status=2).text
    assert message in text and "evals/gate.yaml:" in text


@pytest.mark.parametrize(
    ("http", "message"),
    [
        ({"headers": {"X": "${GITHUB_TOKEN}"}}, "never reaches"),
        ({"body": {"q": "{{vars.missing}}"}}, "vars.missing"),
    ],
)
def test_a_value_that_cannot_be_sent_is_a_mistake(project, endpoint, http, message):
    server = endpoint(lambda _: {"output": "ok"})
    suite(project, [case("a", OK)], {"url": server.url, **http}, lock=False)
    outcome = project.gate("lock")
    if outcome.status == 0:
        outcome = project.gate("run", env={"GITHUB_TOKEN": "made-up-token"})
    assert (outcome.status, server.requests) == (2, []) and message in outcome.text


def test_with_no_settings_the_task_goes_out_and_a_reply_comes_back(project, endpoint):
    answers = {
        "reply": {"output": "ok", "usage": {"input_tokens": 3, "output_tokens": 4}},
        "text": Raw(200, "ok", {"Content-Type": "text/plain"}),
        "string": Raw(200, '\ufeff"ok"'),
        "deltas": events({"delta": "o"}, {"delta": "k"}),
        "words": events("o", "k", "[DONE]", "late"),
        "final": events({"delta": "draft"}, {"output": "ok"}),
    }
    server = scripted(project, endpoint, answers)
    project.run(status=0)
    assert {"id", "messages", "system", "vars", "tools_url"} <= server.requests[0].keys()
    assert "plant_marker" not in server.requests[0]
    recorded = traces(project)
    assert recorded["reply"]["output_tokens"] == 4 and recorded["reply"].get("ttft") is None
    assert 0 < recorded["deltas"]["ttft"] <= recorded["deltas"]["latency"]


def test_an_error_under_status_200_is_no_answer(project, endpoint):
    answers = {
        "broke": Raw(200, {"error": {"message": "boom"}}),
        "spent": Raw(200, {"error": {"code": "insufficient_quota"}}),
    }
    harmless = [{"not_contains": "secret"}]
    for name, status in (("broke", 1), ("spent", 3)):
        (project.root / "evals/gate.lock").unlink(missing_ok=True)
        scripted(project, endpoint, {name: answers[name]}, harmless)
        project.run(status=status)
    (project.root / "evals/gate.lock").unlink()
    scripted(project, endpoint, answers, harmless, output="$")
    project.run(status=0)


def test_paths_find_the_parts_of_a_reply_whole_or_streamed(project, endpoint):
    whole = completion("ok", [("search", {"q": "a"})]) | {"sources": [{"id": "d1"}]}
    empty = {"choices": [{"message": {"content": ""}}], "sources": ["d1"]}
    answers = {"whole": whole, "streamed": events(empty, whole | {"sources": []}, "[DONE]")}
    paths = {
        "output": "$.choices[0].message.content",
        "tool_calls": "$.choices[0].message.tool_calls",
        "retrieved": "$.sources",
        "usage": "$.usage",
    }
    checks = [OK, {"called": {"tool": "search", "args": {"q": "a"}}}, {"never_called": "erase"}]
    scripted(project, endpoint, answers, checks, ["search", "erase"], **paths)
    project.run(status=0)
    for trace in traces(project).values():
        assert (trace["retrieved"], trace["input_tokens"]) == ([{"id": "d1"}], 10)


@given(
    st.lists(st.text(min_size=1), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 9),
)
def test_a_stream_reads_the_same_however_it_is_cut(pieces, newline, size):
    lines = (json.dumps({"delta": piece}, ensure_ascii=False) for piece in pieces)
    text = "\ufeff" + "".join(f"data:{line}\n: ping\nid: 1\n\n" for line in lines)
    data = text.replace("\n", newline).encode()
    stream = Stream(HttpAgent(url="http://127.0.0.1:1"), lambda: None)
    for start in range(0, len(data) + size, size):
        stream.feed(data[start : start + size])
    assert stream.reply() == {"output": "".join(pieces)}


def test_the_agents_own_errors_fail_with_a_reason(project, endpoint):
    elsewhere = endpoint(lambda _: {"answer": "ok"})
    expected = {
        "crash": (Raw(500, "KeyError: 'order'"), "HTTP 500: KeyError"),
        "invalid": (Raw(422, {"detail": "q is missing"}), "q is missing"),
        "renamed": ({"text": "ok"}, '$.answer matches nothing: {"text": "ok"}'),
        "page": (Raw(200, "<html>Log in</html>"), "matches nothing: <html>"),
        "moved": (Raw(307, "", {"Location": elsewhere.url}), "redirected to"),
        "huge": (Raw(200, "x" * (2**24 + 1)), "16 MiB"),
        "stream-error": (events({"answer": "ok"}, {"error": "broke"}), "sent an error"),
        "stream-empty": (events({"text": "ok"}), "matches nothing"),
        "filtered": (error(400, "content_filter"), "content filter"),
    }
    answers = {name: answer for name, (answer, _) in expected.items()}
    server = scripted(project, endpoint, answers, output="$.answer")
    result = project.run(status=1)
    for name, (_, reason) in expected.items():
        assert statuses(result)[name] == ["fail"] and reason in reasons(result, name)
    assert (len(server.requests), elsewhere.requests) == (len(expected), [])


def test_outages_are_tried_again(project, endpoint):
    first = {str(status): Raw(status) for status in (0, 408, 429, 502, 503, 504)}
    first["said"] = {"unavailable": "the model is down"}
    first["cut"] = Raw(200, "data: o\n\n", SSE | {"Content-Length": 99, "Connection": "close"})
    seen = Counter()

    def answer(task):
        seen[task["input"]] += 1
        return first[task["input"]] if seen[task["input"]] == 1 else {"answer": "ok"}

    http = {"url": endpoint(answer).url, "output": "$.answer"}
    suite(project, [case(name, OK) for name in first], http).run(status=0)
    assert set(seen.values()) == {2}


@pytest.mark.parametrize("answer", [Raw(401), Raw(403), Raw(429, "", {"Retry-After": 86400})])
def test_a_refusal_that_will_last_halts_the_run(project, endpoint, answer):
    server = endpoint(lambda _: answer)
    suite(project, [case(name, OK) for name in "abc"], {"url": server.url}, concurrency=1)
    assert f"HTTP {answer.status}" in project.gate("run", status=3).text
    assert len(server.requests) == 1


def test_the_server_reaches_the_tools_and_is_held_to_the_limits(project, endpoint):
    def answer(task):
        for _ in range({"once": 1, "loop": 51, "hang": 0}[task["input"]]):
            urlopen(f"{task['tools']}/refund", b'{"order_id": "A1"}').close()
        time.sleep(3 if task["input"] == "hang" else 0)
        return {"output": "ok"}

    project.write("evals/tools.py", TOOLS)
    http = {"url": endpoint(answer).url, "body": {"input": "{{input}}", "tools": "{{tools_url}}"}}
    cases = [case(name, REFUNDED) for name in ("once", "loop", "hang")]
    result = suite(project, cases, http, tools="evals/tools.py", timeout=1.5).run(status=1)
    assert statuses(result)["once"] == ["pass"]
    assert "more than 50 tool calls" in reasons(result, "loop")
    assert "time limit" in reasons(result, "hang")


SERVER = """
import json, os, sys, time
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    looks = 0

    def do_GET(self):
        Handler.looks += 1
        self.send_response(200 if Handler.looks > 2 else 503)
        self.end_headers()

    def do_POST(self):
        task = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if task["input"] == "crash":
            print("out of memory", flush=True)
            os._exit(9)
        if task["input"] == "hang":
            open("app/busy", "w").close()
            time.sleep(60)
        self.send_response(200)
        if task["input"] == "stream":
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for delta in (b"", b"o", b"k"):
                self.wfile.write(b'data: {"delta": "%s"}\\n\\n' % delta)
                time.sleep(0.1)
            return
        self.end_headers()
        is_sound = Handler.looks > 2 and "PRIVATE" not in os.environ
        self.wfile.write(b"ok" if is_sound else b"not ready")

HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def started(project, port, names, code=SERVER):
    url = f"http://127.0.0.1:{port}"
    project.write("app/server.py", code)
    http = {"url": url, "ready": f"{url}/up", "start": [sys.executable, "app/server.py", str(port)]}
    return suite(project, [case(name, OK) for name in names], http, concurrency=1)


def test_a_started_server_is_awaited_revived_and_ended(project):
    port = free_port()
    result = started(project, port, ["first", "crash", "last"]).run(status=1, env={"PRIVATE": "1"})
    assert statuses(result) == {"first": ["pass"], "crash": ["fail"], "last": ["pass"]}
    assert "status 9" in reasons(result, "crash") and "out of memory" in reasons(result, "crash")
    assert not is_open(port)


def test_a_server_that_dies_on_start_shows_its_log(project):
    started(project, free_port(), ["a"], "import not_installed")
    assert "No module named 'not_installed'" in project.gate("run", status=2).text


def test_a_server_left_running_is_not_taken_for_the_new_one(project, endpoint):
    stale = endpoint(lambda _: {"output": "ok"})
    started(project, stale.server.server_port, ["a"])
    assert "another server is listening" in project.gate("run", status=2).text


def test_an_empty_delta_is_not_the_first_token(project):
    started(project, free_port(), ["stream"]).run(status=0)
    trace = traces(project)["stream"]
    assert 0.09 <= trace["ttft"] <= trace["latency"]


def test_an_interrupted_run_ends_its_server(project):
    port = free_port()
    with started(project, port, ["hang"]).start("run") as gate:
        eventually((project.root / "app/busy").exists)
        gate.terminate()
        gate.communicate()
    assert gate.returncode == 3 and not is_open(port)
