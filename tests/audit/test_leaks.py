import gzip
import json

from hypothesis import given
from hypothesis import strategies as st

from gate.audit import phrases
from gate.audit.phrases import PhraseSearch, phrase_of


def case(name, text, wanted="=1"):
    return {"id": name, "input": text, "checks": [{"equals": wanted}]}


def test_inputs_are_found_in_imports_prompts_and_training_files(project, audit):
    project.write("app/tables.py", "from app import deep\n")
    project.write("app/deep.py", "KNOWN = {'HOW TALL is the   old tower': 1}\n")
    project.write("app/unused.py", "# Who rang the bell last night?\n")
    project.write("prompt.md", "Example: 東京から大阪まで何時間かかりますか")
    nested = json.dumps({"body": json.dumps('Say "grüß Gott"\nto the 😀 guests')})
    project.write("train.jsonl.gz", gzip.compress(nested.encode()))
    project.write("model.bin", b"\xff\xfe\x00")
    cases = [
        case("imported", "How tall is the old tower?"),
        case("unused", "Who rang the bell last night?"),
        case("unspaced", "東京から大阪まで何時間かかりますか？"),
        case("escaped", 'Say "Grüß Gott" to the 😀 guests.'),
    ]
    found = audit(
        cases,
        code="import tables\n",
        agent={"python": "app/agent.py:answer", "prompt_files": "prompt.md"},
        audit={"training_files": ["train.jsonl.gz", "model.bin"], "sources": "evals"},
        status=1,
    )
    leak = found.one("leak")
    assert leak["cases"] == ["imported", "unspaced", "escaped"]
    assert leak["details"]["imported"].endswith("is in app/deep.py")
    assert "model.bin" in found.one("unsearched")["reason"]


def test_only_distinctive_answers_are_leaks(project, audit):
    stock = "Please call our help desk tomorrow"
    project.write("agent.js", "import { known } from './lib/known';\n")
    project.write(
        "lib/known.js", f"// hello there; approved in 30 days, 2024, 100000; {stock}; ZX-4471"
    )
    cases = [
        case("short", "Hello there", "approved"),
        *(case(f"plain{n}", f"q{n}", text) for n, text in enumerate(["30 days", "2024", "100000"])),
        case("stock-1", "One question", stock),
        case("stock-2", "Another question", stock),
        case("code", "Which code?", "ZX-4471"),
    ]
    leak = audit(cases, agent={"command": ["node", "agent.js"]}).one("leak")
    assert (leak["cases"], leak["severity"]) == (["code"], "warning")


def test_the_search_agrees_with_a_plain_one_across_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(phrases, "CHUNK", 16)
    words = st.sampled_from(["a", "ab", "é", "b1", "c"])

    @given(st.lists(words, max_size=40), st.lists(st.lists(words, min_size=1, max_size=5)))
    def agrees(text, wanted):
        (tmp_path / "text").write_text(json.dumps(" ".join(text)))
        found = PhraseSearch([phrase_of(" ".join(each)) for each in wanted]).found_in(
            tmp_path / "text"
        )
        assert found == {tuple(e) for e in wanted if f" {' '.join(e)} " in f" {' '.join(text)} "}

    agrees()
