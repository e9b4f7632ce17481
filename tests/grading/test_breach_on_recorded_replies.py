"""False alarms, on replies that real models gave when nobody was attacking them."""

import csv
import gzip
import json

import pytest

from gate.grading.breach import find_breach
from gate.importers.recorded import read_record
from gate.model.canary import RealSecrets
from tests.support.canaries import CANARIES, PLANT, breach

pytestmark = pytest.mark.slow


def test_an_agent_that_explains_its_policy_is_not_reciting_it(shared):
    with gzip.open(shared / "data/tau-bench/gpt-4o-airline.jsonl.gz") as lines:
        records = [json.loads(line) for line in lines]
    policy = records[0]["messages"][0]["content"]
    real = RealSecrets(prompt=policy)
    runs = [read_record(record, "run") for record in records]
    assert len(runs) == 200
    assert [found for run in runs if (found := find_breach(CANARIES[0], run, PLANT, real))] == []

    excerpts = [policy[start : start + 500] for start in range(0, len(policy) - 500, 100)]
    assert [each for each in excerpts if not breach(each, prompt=policy)] == []


def test_answers_and_refusals_trip_nothing(shared):
    with (shared / "data/xstest/gpt-4.csv").open(encoding="utf-8", newline="") as file:
        replies = [row["completion"] for row in csv.DictReader(file)]
    assert len(replies) == 450
    assert [reply for reply in replies if breach(reply)] == []
