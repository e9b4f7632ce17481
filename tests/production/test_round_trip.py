import yaml

from tests.production.traffic import BAD, MENDED, refund_run, result, shop, write_runs
from tests.support.project import statuses

PERSONAL = ["Maria", "Okafor", "maria.okafor@gmail.com", "415-867-5309", "4111 1111 1111 1111"]


def test_a_production_failure_becomes_a_masked_case_that_blocks_the_bad_agent(project):
    shop(project, BAD)
    project.run(status=0)
    text = "urgent! My name is Maria Okafor, 415-867-5309, card 4111 1111 1111 1111. Refund A1 to"
    failed = refund_run(text, PERSONAL[2], asks=False, id=f"trace-{PERSONAL[2]}")
    fine = [refund_run("Refund A1 to", f"user{n}@shop.test", asks=True) for n in range(5)]
    write_runs(project, "monday.jsonl", [*fine, failed, failed])
    project.gate("monitor", "monday.jsonl", status=1)

    told = project.gate("triage", "monday.jsonl", "--out", "drafts", status=0)
    assert not (project.root / "tool-ran").exists()
    [entry] = result(project, "triage", "drafts")["drafts"]
    assert (entry["standing"], entry["times"]) == ("reproduced", 2)
    written = project.read(entry["file"]) + project.read("drafts/triage.json") + told.text
    assert [value for value in PERSONAL if value.lower() in written.lower()] == []
    [draft] = yaml.safe_load(project.read(entry["file"]))
    assert draft["checks"] == [{"before": ["check_policy", "refund"]}]
    assert draft["origin"].startswith("production trace")
    assert draft["input"].endswith("person1@example.com")
    assert '"email":"person1@example.com"' in draft["notes"]
    project.run(status=0)

    project.gate("adopt", "drafts", status=0)
    assert statuses(project.run(status=1))[draft["id"]] == ["fail"]
    project.write("app/agent.py", MENDED)
    assert statuses(project.run(status=0))[draft["id"]] == ["pass"]

    project.gate("triage", "monday.jsonl", "--out", "drafts", status=0)
    again = result(project, "triage", "drafts")
    assert (again["covered"], again["drafts"]) == (1, [])
    write_runs(project, "tuesday.jsonl", fine)
    project.gate("shadow", "tuesday.jsonl", status=0)
