import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from gate.model.values import typed
from gate.store.case_files import write_cases
from gate.suite.yaml_reader import parse_yaml

TRICKY = ["no", "y", "007", "1.10", "1e3", "12:30", "2024-01-05", "~", "<<", "=", "a\n\n", "- a\n"]
TEXTS = st.sampled_from(TRICKY) | st.text() | st.text(" \n\r\t#:-|'\"a\x85\ufeff")
VALUES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("ab1 :"), inner),
    max_leaves=8,
)


@given(st.lists(st.fixed_dictionaries({"state": VALUES, "input": TEXTS}), max_size=4), TEXTS)
@example([{"input": text} for text in TRICKY], "a\x85b: c")
def test_both_readers_get_back_what_was_written(tmp_path_factory, cases, header):
    path = tmp_path_factory.getbasetemp() / "cases.yaml"
    write_cases(path, cases, header)
    text = path.read_text(encoding="utf-8")
    assert typed(parse_yaml(text, "cases").value) == cases
    assert yaml.safe_load(text) == cases


def test_it_is_easy_to_read(tmp_path):
    checks = [{"contains": "no"}]
    cases = [{"id": "a", "input": "Grüße\nzwei", "checks": checks}, {"id": "b", "checks": checks}]
    write_cases(tmp_path / "c.yaml", cases, "Drafts")
    assert (tmp_path / "c.yaml").read_text(encoding="utf-8") == (
        "# Drafts\n- id: a\n  input: |-\n    Grüße\n    zwei\n  checks:\n    - contains: 'no'\n"
        "\n- id: b\n  checks:\n    - contains: 'no'\n"
    )
