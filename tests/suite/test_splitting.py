import json
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.model.case import Case
from gate.suite.load import load_suite
from gate.suite.similarity import near_duplicates
from gate.suite.splitting import assign

SHARES = {"holdout": 0.2, "sealed": 0.1}
FILES = {
    "block.yaml": """\
# Über the cases
- id: zq-0   # first
  input: 大阪 0
  checks: [{equals: 007}]

# about the next
-
  input: |
    one
    # part of the input
  id: "zq-1"
  checks:
  - equals: no
- {id: zq-2, input: 'two', checks: [{equals: 1.10}]}
- checks: [{equals: x}]
  input: three
  id: zq-3""",
    "flow.yml": "[\n"
    + "".join(f"  {{id: zq-{n}, input: é{n}, expect: answer}},  # c{n}\n" for n in range(4))
    + "]\n",
    "list.json": json.dumps(
        [{"id": f"zq-{n}", "input": f"{{{n}}}", "checks": [{"number": 1.5}]} for n in range(4)],
        indent="\t",
    ),
    "lines.jsonl": "".join(
        f'{{"id": "zq-{n}", "input": "\\u00e9 {n}", "checks": [{{"equals": 1.10}}]}}\n\n'
        for n in range(4)
    ),
    "sheet.csv": 'Our cases\n\nID;Input;equals;notes\nzq-0;"a;""b""\nc";007;n\nzq-1;b;1\n;;;\n'
    'ID;Input;equals;notes\nzq-2;c;2;\n"zq-3";d;3;x',
}
ADDED = r'\r?\n *split: \w+|, split: \w+|"split": "\w+",\s+|;+(split|dev|holdout|sealed)\b'


def case(number, **more):
    return Case(id=f"c{number}", **{"input": f"question {number}"} | more)


def saved(project, name, windows=False):
    project.suite([], lock=False)
    text = "\ufeff" + FILES[name].replace("\n", "\r\n") if windows else FILES[name]
    return project.write(f"evals/cases/{name}", text.encode()), text


def loaded(project):
    return {e.case.id: e.case for e in load_suite(project.root / "evals/gate.yaml").entries}


def without_splits(cases):
    return {name: each.model_dump(exclude={"split"}) for name, each in cases.items()}


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_only_the_split_is_added_to_a_file(project, name, windows):
    file, text = saved(project, name, windows)
    before = loaded(project)
    told = project.gate("split", "--holdout", 0.5, status=0).text
    after, written = loaded(project), file.read_bytes().decode()
    assert Counter(each.split for each in after.values()) == {"dev": 2, "holdout": 2}
    assert without_splits(after) == without_splits(before)
    assert re.sub(ADDED, "", written) == text.replace("2;\r", "2\r").replace("2;\n", "2\n")
    assert written.count("\r") == written.count("\n") * windows
    assert "zq" not in told
    assert "amend" in told


@pytest.mark.parametrize("name", FILES)
def test_hidden_cases_move_out_with_their_comments(project, name):
    file, text = saved(project, name, windows=True)
    before = loaded(project)
    project.gate("split", "--holdout", 0.5, "--sealed", 0.25, "--to", "../kept", status=0)
    after = loaded(project)
    assert without_splits(after) == without_splits(before)
    assert Counter(each.split for each in after.values()) == {"dev": 1, "holdout": 2, "sealed": 1}
    assert file.read_text().count("zq-") == 1
    everything = [file, *project.root.parent.glob("kept/*/*")]
    for comment in re.findall("#[^\r]*", text):
        assert any(comment in each.read_text() for each in everything)


def test_a_second_split_takes_only_the_new_cases(project):
    def rows(numbers):
        return "id,split,input,expect\n" + "".join(f"c{n},,ask {n},answer\n" for n in numbers)

    project.suite([], lock=False).write("evals/cases/a.csv", rows(range(10)))
    project.gate("lock", status=0)
    project.gate("split", "--holdout", 0.2, "--to", "kept", status=0)
    first = {name: each.split for name, each in loaded(project).items()}
    project.gate("amend", "--why", "Set a hold-out aside.", status=0)
    assert "Nothing changed" in project.gate("split", "--holdout", 0.5, status=0).text
    project.write("evals/cases/b.csv", rows(range(10, 20)))
    assert "are kept at" in project.gate("split", "--holdout", 0.2, "--to", "else", status=2).text
    project.gate("split", "--holdout", 0.2, "--sealed", 0.1, "--to", "kept", status=0)
    second = {name: each.split for name, each in loaded(project).items()}
    assert first.items() <= second.items()
    assert Counter(second.values()) == {"dev": 14, "holdout": 4, "sealed": 2}


def test_cases_that_share_an_anchor_are_marked_but_not_parted(project):
    text = "- &base\n  id: a\n  input: one\n  expect: answer\n- <<: *base\n  id: b\n  input: two\n"
    project.suite(text, lock=False)
    assert "anchor" in project.gate("split", "--holdout", 0.5, "--to", "kept", status=2).text
    assert "no dev case" in project.gate("split", "--holdout", 0.5, "--sealed", 0.5, status=2).text
    assert project.read("evals/cases/cases.yaml") == text
    assert not (project.root / "kept").exists()
    project.gate("split", "--holdout", 0.5, status=0)
    assert {each.split for each in loaded(project).values()} == {"dev", "holdout"}


@given(st.lists(st.integers(1, 30), min_size=1, max_size=5), st.randoms())
def test_each_slice_gets_its_share_whatever_the_order(sizes, random):
    cases = [case(f"{s}x{n}", slice=f"s{s}") for s, size in enumerate(sizes) for n in range(size)]
    splits = dict(zip((each.id for each in cases), assign(cases, SHARES, set()), strict=True))
    counts = Counter((each.slice, splits[each.id]) for each in cases)
    for number, size in enumerate(sizes):
        assert counts[f"s{number}", "dev"]
        assert all(abs(counts[f"s{number}", s] - size * SHARES[s]) <= 2 for s in SHARES)
    random.shuffle(cases)
    assert assign(cases, SHARES, set()) == [splits[each.id] for each in cases]


def test_small_slices_share_the_rounding():
    cases = [case(number, slice=f"s{number // 2}") for number in range(40)]
    assert Counter(assign(cases, SHARES, set())) == {"dev": 28, "holdout": 8, "sealed": 4}


def test_twins_stay_together_and_named_cases_stay_in_sight():
    texts = [f"w{n} x{n} y{n} z{n} and so on" for n in range(20)]
    cases = [case(n, input=text) for n, text in enumerate(texts)]
    cases += [case(f"{n}b", input=f"{text.upper()}, please") for n, text in enumerate(texts)]
    cases[0] = case(0, input=texts[0], split="sealed")
    cases += [case("able", suite="capability"), case("waived")]
    splits = assign(cases, {"holdout": 0.9}, {"cwaived"})
    assert splits[:20] == splits[20:40]
    assert (splits[20], splits[40:]) == ("sealed", ["dev", "dev"])


def test_a_shared_template_makes_no_twins():
    preamble = " ".join(f"rule{number}" for number in range(60))
    cases = [case(n, input=f"{preamble} Is a{n} near b{n} or c{n}?") for n in range(200)]
    cases.append(case("twin", input=f"{preamble} Is a7 near b7 or c7, then?"))
    assert [group for group in near_duplicates(cases) if len(group) > 1] == [[7, 200]]
