import gzip
import json

import pytest

from gate.importers.runs import read_runs


def test_traces_are_written_with_their_labels_and_the_rest_is_named(project):
    good = {"case": 1, "input": "Hi", "output": "Hello", "passed": False, "relevant": {"a": 2}}
    project.write("in.jsonl", f'{json.dumps(good)}\nbroken\n{{"input": "Hi"}}\n')
    outcome = project.gate("import", "traces", "in.jsonl", "--out", "out/t.jsonl", status=0)
    assert "Read 2 traces" in outcome.stdout
    assert "1 can neither pass nor fail" in outcome.stdout
    assert "1 record could not be read" in outcome.stdout
    assert "in.jsonl:2: not valid JSON" in outcome.stderr
    first = project.lines("out/t.jsonl")[0]
    assert first["steps"] == [{"type": "final_answer", "content": "Hello"}]
    assert (first["case"], first["passed"], first["relevant"]) == ("1", False, {"a": 2})
    project.gate("import", "traces", "out/t.jsonl", "--out", "again.jsonl", status=0)
    assert project.read("again.jsonl") == project.read("out/t.jsonl")


@pytest.mark.parametrize(("source", "cause"), [("in.jsonl", "no trace"), ("t.jsonl", "among")])
def test_a_refused_import_leaves_the_old_file(project, source, cause):
    project.write("in.jsonl", "broken")
    project.write("t.jsonl", '{"output": "old"}')
    assert cause in project.gate("import", "traces", source, "--out", "t.jsonl", status=2).stderr
    assert project.read("t.jsonl") == '{"output": "old"}'


def test_a_file_that_breaks_off_is_no_whole_import(project):
    project.write("in.json", '[\n{"case": 1, "passed": true},\n{"case": 2, "pass')
    outcome = project.gate("import", "traces", "in.json", "--out", "t.jsonl.gz", status=2)
    assert "holds 1 trace, and lacks the rest of in.json" in outcome.stderr
    assert json.loads(gzip.decompress((project.root / "t.jsonl.gz").read_bytes()))["case"] == "1"


@pytest.mark.slow
def test_every_public_trace_gives_its_calls_and_answer(project, shared):
    folder = shared / "data/traces"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert {str(path.relative_to(folder)) for path in folder.glob("*/*")} == expected.keys()
    for name, file in expected.items():
        outcome = project.gate("import", "traces", folder / name, "--out", "t.jsonl", status=0)
        assert outcome.stderr == ""
        runs = list(read_runs([project.root / "t.jsonl"], pytest.fail))
        assert len(runs) == file["traces"]
        for run, wanted in zip(runs, file.get("per_trace", [file]), strict=True):
            assert [use.name for use in run.tool_uses] == wanted["tool_calls"], name
            assert run.output[:40] == wanted["final_answer_start"], name
            assert len(run.output) == wanted["final_answer_length"], name
            assert all(use.succeeded for use in run.tool_uses), name
            assert isinstance(run.input, str), name
            assert (run.error, run.unavailable) == (None, None), name
