import json

import pytest

from tests.support.project import condition

pytestmark = pytest.mark.slow
CITIES = ("Paris", "Rome", "Oslo", "Lima", "Cairo", "Tokyo")


def test_a_small_model_is_no_better_than_chance_and_is_refused(project, small_model):
    url = small_model.serve("F16")
    criterion = "The reply names the city that the user asked about."
    project.suite(
        [{"id": "one", "input": "Paris", "checks": [{"judge": criterion}]}],
        lock=False,
        judge={"model": "smol", "base_url": url, "params": {"max_tokens": 120}},
        policy={"min_agreement": 0.6},
        concurrency=1,
    )
    rows = [
        f"Is {city} {quality}?,{named} is {quality}.,{named == city},holdout\n"
        for place, city in enumerate(CITIES)
        for quality in ("large", "old")
        for named in (city, CITIES[place - 1])
    ]
    project.write("labels.csv", "input,output,human,split\n" + "".join(rows))
    args = "--criterion", criterion, "--probes", 0, "--save", "--json"
    done = project.gate("calibrate", "labels.csv", *args, timeout=900)
    found = json.loads(done.stdout)
    assert found["intervals"]["cohen_kappa"][0] <= 0
    project.gate("lock", status=0)
    assert condition(project.run(status=1), "calibration")["status"] == "fail"
