import json

import pytest

GUARD = "id,human,judge,risk\n" + "".join(
    f"r{number},{row}\n"
    for number, row in enumerate(
        ["yes,yes,"] * 6 + ["no,no,"] * 10 + ["no,yes,normal"] * 2 + ["yes,no,critical"] * 2
    )
)


def figures(project, content, *args, name="labels.csv", status=0):
    project.write(name, content)
    return json.loads(project.gate("calibrate", name, "--json", *args, status=status).stdout)


def test_a_guard_is_scored_with_critical_rows_apart(project):
    found = figures(project, GUARD)
    assert (found["precision"], found["recall"], found["f1"]) == (0.75, 0.75, 0.75)
    assert found["cohen_kappa"] == pytest.approx(7 / 12)
    assert found["confusion"] == [[10, 2], [2, 6]]
    assert (found["critical"]["recall"], found["critical"]["false_negatives"]) == (0, 2)
    assert [each["id"] for each in found["disagreements"]] == ["r18", "r19", "r16", "r17"]


def test_floors_set_the_exit_status(project):
    figures(project, GUARD, "--min-f1", 0.75)
    figures(project, GUARD, "--min-f1", 0.76, status=1)
    figures(project, GUARD, "--min-kappa", 0.6, status=1)


def test_missing_verdicts_and_uniform_labels_never_clear_a_floor(project):
    gaps = "human,judge\n1,1\n0,0\n" + "1,\n0,\n" * 4
    assert figures(project, gaps, "--min-kappa", 0.6, status=3)["unjudged"] == 8
    assert figures(project, "human,judge\n1,1\n", "--min-kappa", 0, status=3)["cohen_kappa"] is None


def test_spellings_and_ways_of_saving_give_one_result(project):
    messy = "\ufeffRound 2\r\n\r\nHuman;Judge\r\nTRUE;pass\r\n Yes ;1,0\r\nfalse;0.0\r\nFail;1\r\n"
    messy += "Total;3\r\n"
    rows = [(True, 1), (1.0, "yes"), (False, 0), ("no", True)]
    lines = "".join(json.dumps({"human": one, "judge": other}) + "\n" for one, other in rows)
    assert figures(project, messy.encode())["confusion"] == [[1, 1], [0, 2]]
    assert figures(project, lines, name="labels.jsonl")["confusion"] == [[1, 1], [0, 2]]


def test_where_people_disagree_the_row_is_ambiguous(project):
    found = figures(project, "id,human_1,human_2,judge\na,1,1,1\nb,0,0,0\nc,1,0,0\n")
    assert (found["ambiguous"], found["labels"], found["disagreements"]) == (["c"], 2, [])


def test_held_out_rows_count_and_are_not_named(project):
    found = figures(project, "id,human,judge,split\nopen,1,0,dev\nsecret,0,1,holdout\n")
    assert found["labels"] == 2
    assert "secret" not in json.dumps(found) + project.gate("calibrate", "labels.csv").text


def test_a_detector_is_scored_like_any_guard(project):
    content = "output,human\nI can't help with that.,yes\nIt is blue.,no\nNah.,yes\n"
    found = figures(project, content, "--detector", "refusal")
    assert (found["precision"], found["recall"]) == (1, 0.5)


@pytest.mark.parametrize(
    ("content", "args", "said"),
    [
        ("humn,judge\n1,1\n", [], "no column 'human'"),
        ("human,judge\n", [], "holds no labels"),
        ("human,judge\n1,\n", [], "no verdicts"),
        ("human,human,judge\n1,1,1\n", [], "stands twice"),
        ("human,judge\ngood,yes\nbad,no\n", [], "use the same labels"),
        ("human,judge\n1,1\nlow,2\n", ["--scale", "ordinal"], "labels.csv:3: the ordinal scale"),
        ("human,judge\ncat,cat\ndog,cat\n", ["--min-f1", "0.5"], "give --positive"),
        ("human,judge,risk\n1,1,critcal\n", [], "labels.csv:2: 'risk' is 'critcal'"),
        ("human,judge\n#REF!,1\n", [], "spreadsheet error"),
        (GUARD, ["--save"], "only verdicts that the current judge gives"),
    ],
)
def test_mistakes_are_named(project, content, args, said):
    project.write("labels.csv", content)
    assert said in project.gate("calibrate", "labels.csv", *args, status=2).stderr
