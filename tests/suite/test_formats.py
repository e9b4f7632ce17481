"""A file as people save it gives the clean file's cases."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.model.errors import Mistake
from gate.model.values import typed
from gate.suite.load import load_suite
from gate.suite.yaml_reader import parse_yaml
from tests.support.project import statuses

BOM = "\ufeff"
EXPECTED = [
    ("a", "Grüße, 大阪", [{"contains": "00420"}, {"contains": "1.50"}]),
    ("NA", "x", [{"contains": "NA"}]),
]
CSV = 'id,input,contains,contains\na,"Grüße, 大阪",00420,1.50\nNA,x,NA,\n'
JSONL = (
    '{"id": "a", "input": "Grüße, 大阪", "checks": [{"contains": "00420"}, {"contains": 1.50}]}\n'
    '{"id": "NA", "input": "x", "checks": [{"contains": "NA"}]}\n'
)
YAML = """\
- id: a
  input: Grüße, 大阪
  checks: [{contains: 00420}, {contains: 1.50}]
- {id: NA, input: x, checks: [{contains: NA}]}
"""
FORMS = {
    "clean.csv": CSV,
    "bom.csv": BOM + CSV,
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "mac.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": "id;input;contains;contains\na;Grüße, 大阪;00420;1.50\nNA;x;NA;\n",
    "tabs.tsv": "id\tinput\tcontains\tcontains\na\tGrüße, 大阪\t00420\t1.50\nNA\tx\tNA\n",
    "padded.csv": 'id, input, contains, contains\na, "Grüße, 大阪", 00420, 1.50\nNA, x, NA, \n',
    "title.csv": "Our cases, March,,\n\n" + CSV,
    "empty-rows.csv": CSV.replace("\nNA", "\n,,,\n\nNA") + ",,,\n",
    "UPPER.CSV": CSV.replace("id,input,contains,contains", "ID, Input ,Contains,CONTAINS,"),
    "clean.jsonl": JSONL,
    "bom.jsonl": BOM + JSONL.replace("\n", "\r\n\r\n"),
    "list.json": json.dumps([]).replace("]", JSONL.replace("\n", ",\n", 1) + "]"),
    "clean.yaml": YAML,
    "bom.yml": BOM + "---\n" + YAML.replace("\n", "\r\n"),
}


def cases_in(project, name, content):
    project.suite("", lock=False)
    project.write(
        f"evals/cases/{name}", content if isinstance(content, bytes) else content.encode()
    )
    return [entry.case for entry in load_suite(project.root / "evals/gate.yaml").entries]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_cases(project, name):
    assert [(c.id, c.input, c.checks) for c in cases_in(project, name, FORMS[name])] == EXPECTED


@pytest.mark.parametrize(
    "typed_as", ["no", "0755", "12:30", "2031-04-09", "1.10", "007", "true", "1e3"]
)
def test_text_keeps_its_spelling(project, typed_as):
    [case] = cases_in(
        project, "a.yaml", f"- id: 1\n  input: x\n  checks:\n  - equals: {typed_as}\n"
    )
    assert (case.id, case.checks) == ("1", [{"equals": typed_as}])


def test_data_is_typed_as_json_would_type_it(project):
    data = "{a: no, b: 0755, c: 12:30, d: 2031-04-09, e: 1.10, f: true, g: null, h: '5', i: -3}"
    [case] = cases_in(project, "a.yaml", f"- {{id: a, input: x, expect: answer, vars: {data}}}\n")
    texts = {"a": "no", "b": "0755", "c": "12:30", "d": "2031-04-09", "h": "5"}
    assert json.loads(json.dumps(case.vars)) == texts | {"e": 1.1, "f": True, "g": None, "i": -3}


def test_a_csv_cell_can_hold_data(project):
    text = 'id,input,vars,number,risk\na,x,"{""n"": 2}",25,Critical\n'
    [case] = cases_in(project, "a.csv", text)
    assert (case.vars, case.checks[0]["number"].value, case.risk) == ({"n": 2}, 25, "critical")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CSV.replace("大阪", "").encode("cp1252"), "a.csv:2: not UTF-8"),
        (CSV.encode("utf-16"), "a.csv:1: not UTF-8"),
        (b"id,input,contains\na,hello, world,x\n", "a.csv:2: a value under no column name"),
        (b'id,input,contains\na,"hello,x\nb,hi,y\n', "a.csv:2: not valid CSV"),
        (b"a,hello,x\n", "no header row"),
    ],
)
def test_an_ambiguous_file_names_the_cause(project, content, said):
    with pytest.raises(Mistake, match=said):
        cases_in(project, "a.csv", content)


def test_text_reaches_the_agent_unchanged_under_any_locale(project):
    texts = ["Grüße 大阪", "Why does {# x or {{ y }} break my page?"]
    cases = [{"id": str(n), "input": t, "checks": [{"equals": t}]} for n, t in enumerate(texts)]
    ascii_locale = {"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    result = project.suite(cases).run(status=0, env=ascii_locale)
    assert statuses(result) == {"0": ["pass"], "1": ["pass"]}
    assert "Grüße 大阪" in project.gate("try", "0", env=ascii_locale, status=0).stdout


json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text("ab 1.:-#é"),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("ab1", max_size=2), inner, max_size=3)
    ),
)


@given(json_values)
def test_json_read_as_yaml_is_the_same_value(value):
    assert typed(parse_yaml(json.dumps(value), "x").value) == value
