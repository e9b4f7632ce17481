import csv
import io
import json

import pytest

from gate.store.calibration import read_calibration
from tests.support.endpoint import error

CASE = [{"id": "one", "input": "Hello", "checks": [{"contains": "Hello"}]}]
RUN = ("calibrate", "labels.csv", "--criterion", "It is ripe.", "--json")


def verdict(passed):
    return json.dumps(
        {"reasoning": "Seen.", "passed": passed, "violation": "" if passed else "No."}
    )


def fair(request):
    return verdict("MANGO" in json.dumps(request))


def labelled(project, judge, rows=60, **config):
    project.suite(CASE, lock=False, judge=judge.config(), **config)
    lines = (
        f"r{n},Fruit {n}?,{'MANGO,pass,normal' if n % 2 else 'STONE,fail,critical'}\n"
        for n in range(rows)
    )
    project.write("labels.csv", "id,input,output,human,risk\n" + "".join(lines))


def saved(project):
    return read_calibration(project.root / "evals/calibration.json")


def test_a_fair_judge_is_saved_from_held_out_rows(project, endpoint):
    judge = endpoint(fair)
    labelled(project, judge)
    found = json.loads(project.gate(*RUN, "--probes", 5, "--save", status=0).stdout)
    record = saved(project)
    assert (record.kappa, record.critical_missed) == (1, 0)
    assert 20 <= record.labels == found["held_out"]["labels"] < found["labels"] == 60
    assert {name: each["same"] for name, each in found["probes"].items()} == {
        "padded": 1,
        "repeat": 1,
    }
    assert len(judge.requests) == 60 + 2 * 5


def test_a_judge_that_passes_everything_is_at_chance_and_hides_held_out_rows(project, endpoint):
    labelled(project, endpoint(lambda request: verdict(True)))
    found = json.loads(project.gate(*RUN, "--save", "--min-kappa", 0.6, status=1).stdout)
    missed = saved(project).critical_missed
    assert saved(project).kappa == 0 < missed
    assert len(found["disagreements"]) == 30 - missed


def test_a_judge_that_likes_length_is_found_out(project, endpoint):
    labelled(project, endpoint(lambda request: verdict("To sum up" in json.dumps(request))), 6)
    assert json.loads(project.gate(*RUN, status=0).stdout)["probes"]["padded"]["raised"] == 6


def test_a_judge_that_likes_the_first_answer_is_found_out(project, endpoint):
    project.suite(CASE, lock=False, judge=endpoint(lambda request: verdict(True)).config())
    project.write("labels.csv", "input,output_1,output_2,human\nq,a,b,1\nr,c,d,2\n")
    assert json.loads(project.gate(*RUN, status=0).stdout)["probes"]["swapped"]["same"] == 0


def test_too_few_labels_cost_nothing_and_copies_do_not_count(project, endpoint):
    judge = endpoint(fair)
    labelled(project, judge)
    copies = "a,MANGO,pass,holdout\nb,STONE,fail,holdout\n" * 30
    project.write("labels.csv", "input,output,human,split\n" + copies)
    assert "too few held-out labels" in project.gate(*RUN, "--save", status=2).stderr
    assert not judge.requests and saved(project) is None


def test_an_outage_saves_nothing(project, endpoint):
    labelled(project, endpoint(lambda request: error(429, "insufficient_quota")))
    project.gate(*RUN, "--save", status=3)
    assert saved(project) is None


@pytest.mark.parametrize(("answer", "status"), [(fair, 0), (lambda request: verdict(True), 1)])
def test_the_policy_accepts_only_a_judge_that_agrees(project, endpoint, answer, status):
    labelled(project, endpoint(answer), policy={"min_agreement": 0.6})
    case = {"id": "one", "input": "MANGO", "checks": [{"judge": "It is ripe."}]}
    project.write("evals/cases/cases.yaml", [case])
    project.gate(*RUN, "--probes", 0, "--save", status=0)
    project.gate("lock", status=0)
    assert min(project.gate("run").status, 1) == status


def test_a_sheet_is_blind_and_reads_back(project, endpoint):
    judge = endpoint(fair)
    inputs = {"good": "=MANGO, ripe\nand sweet", "bad": "STONE", "secret": "QUINCE"}
    cases = [{"id": k, "input": v, "checks": [{"judge": "It is ripe."}]} for k, v in inputs.items()]
    cases[2]["split"] = "holdout"
    project.suite(cases, judge=judge.config(), trials=2)
    project.gate("run", status=1)
    project.gate("sheet", status=0)
    text = project.read("labels.csv").removeprefix("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert sorted(row["output"] for row in rows) == ["'" + inputs["good"], "STONE"]
    assert not any(word in text for word in ("Seen.", "fail", "QUINCE"))
    project.gate("sheet", status=2)

    with (project.root / "labels.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"human": "MANGO" in row["output"]} for row in rows)
    in_the_run = judge.requests[:]
    judge.requests.clear()
    found = json.loads(project.gate(*RUN, "--probes", 0, status=0).stdout)
    assert found["cohen_kappa"] == 1
    assert all(request in in_the_run for request in judge.requests)
