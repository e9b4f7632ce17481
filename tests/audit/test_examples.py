import pytest


@pytest.mark.parametrize("name", ["refund", "rag"])
def test_the_bundled_examples_are_clean(example, audit, name):
    example(name)
    found = audit()
    assert found["findings"] == []
    assert found["floors"] == {"do_nothing": 0, "spam": 0}
    assert found["references"]["passed"] == found["stubs"]["spam"]["cases"]
    verdicts = [each["verdict"] for each in found["profiles"].values()]
    assert verdicts == ["blocked", "pass", "pass"]


@pytest.mark.parametrize("name", ["node", "openai_agents", "pydantic_ai", "http"])
def test_no_stub_passes_a_case_of_the_short_examples(example, audit, name):
    example(name)
    found = audit()
    assert found["floors"] == {"do_nothing": 0, "spam": 0}
    assert not found["references"]["failed"]


def test_each_fault_of_the_flawed_example_is_found(example, audit, project):
    example("flawed")
    project.run(status=0)
    before = {file: file.read_bytes() for file in (project.root / ".gate").iterdir()}
    found = audit(status=1)
    assert {(each["kind"], each["severity"]) for each in found["findings"]} == {
        *((kind, "error") for kind in ("passes_do_nothing", "passes_spam", "reference_fails")),
        *((kind, "error") for kind in ("passes_sloppy", "leak")),
        *((kind, "warning") for kind in ("weak_checks", "blocks_good", "leak", "few_cases")),
        *((kind, "warning") for kind in ("uncovered_risk", "no_failure_case", "one_sided")),
        *((kind, "warning") for kind in ("duplicate", "near_duplicate", "unbalanced")),
        *((kind, "warning") for kind in ("never_passes", "ready_to_promote")),
    }
    assert found.one("weak_checks")["details"] == {
        "refund-claimed": "passes without refund; with refund twice; with refund(order_id=B2)",
        "refund-checked": (
            "passes with refund twice; with refund(order_id=B2); with refund before check_policy"
        ),
    }
    assert "status" in found.one("passes_spam")["cases"]
    assert found.one("ready_to_promote")["cases"] == ["voucher"]
    assert len(found.all("one_sided")) == 2
    assert found["version"] == 1
    assert found.text.startswith("✗ AUDIT FAILED")
    assert all(file.read_bytes() == content for file, content in before.items())
