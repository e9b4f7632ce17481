import gzip
import json
import tracemalloc

import pytest

from gate.importers import records
from gate.importers.runs import read_runs

RUNS = [{"case": f"c{n}", "input": "Grüße", "output": "大阪", "cost": 0.5} for n in range(3)]
LINES = "\n".join(json.dumps(run, ensure_ascii=False) for run in RUNS).encode()


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
        gzip.compress(LINES, mtime=0),
        json.dumps(RUNS).encode(),
        b"\xef\xbb\xbf" + json.dumps(RUNS, indent=2).encode(),
        b"[" + LINES.replace(b"\n", b",\n") + b"]",
        b"[" + LINES.replace(b"\n", b"\n,") + b"]",
        json.dumps({"data": RUNS, "meta": {"page": 1}}).encode(),
        json.dumps({"meta": {"page": 1}, "data": RUNS}, indent=1).encode(),
        "\n".join(json.dumps(run, indent=2) for run in RUNS).encode(),
    ],
)
@pytest.mark.parametrize("chunk", [records.CHUNK, 100])
def test_every_way_to_save_them_gives_the_same_runs(read, monkeypatch, content, chunk):
    monkeypatch.setattr(records, "CHUNK", chunk)
    runs, problems = read(content, name="any.name")
    assert problems == []
    assert [(run.case, run.input, run.output, run.cost) for run in runs] == [
        (f"c{n}", "Grüße", "大阪", 0.5) for n in range(3)
    ]


@pytest.mark.parametrize("bad", [b'{"case": "x", "outp', b'{"output": "\xff"}', b"7", b"Export"])
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_bad_line_is_named_and_the_rest_are_read(read, bad, place):
    runs, [problem] = read(*RUNS[:place], bad, *RUNS[place:])
    assert len(runs) == 3
    assert problem.line == place + 1
    assert problem.file.endswith("runs.jsonl")


def test_a_cut_off_array_keeps_what_came_before(read):
    runs, [problem] = read(json.dumps(RUNS, indent=2).encode()[:-30])
    assert [run.case for run in runs] == ["c0", "c1"]
    assert "not valid JSON" in problem.cause


def test_a_bad_record_in_an_array_has_its_line(read):
    text = json.dumps([RUNS[0], {"case": "b", "passed": "maybe"}], indent=2)
    _, [problem] = read(text.encode())
    assert problem.line == 8


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(LINES, mtime=0)[:-12], "cannot be read to its end"),
        (LINES.decode().encode("utf-16"), "UTF-16"),
        (b"[\n" * 5000, "nested deeper"),
        (b"", "holds no record"),
    ],
)
def test_a_damaged_file_is_named(read, content, cause):
    _, [problem] = read(content)
    assert cause in problem.cause


def test_a_folder_is_read_in_order_and_a_results_folder_by_its_traces(project):
    project.write("in/b/2.jsonl", '{"case": "b", "passed": true}')
    project.write("in/a.json", '{"case": "a", "passed": true}')
    project.write("in/run/traces.jsonl", '{"case": "c", "steps": []}')
    project.write("in/run/grades.jsonl", '{"case": "c", "number": 0}')
    assert [run.case for run in read_runs([project.root / "in"], pytest.fail)] == ["a", "b", "c"]


def spans(count):
    for n in range(count):
        attributes = {"gen_ai.operation.name": "chat", "gen_ai.completion.0.content": "x" * 2000}
        yield {"traceId": f"{n:032x}", "spanId": "ab", "attributes": attributes}


@pytest.mark.parametrize(
    "shape", [lambda n: [{"output": "x" * 2000}] * n, lambda n: {"spans": list(spans(n))}]
)
def test_memory_does_not_grow_with_a_file_that_is_one_line(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(records, "CHUNK", 2**15)
    peaks = []
    for count in (200, 2000):
        (path := tmp_path / "big.json").write_text(json.dumps(shape(count)))
        tracemalloc.start()
        assert sum(1 for _ in read_runs([path], pytest.fail)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 200_000
