def case(number, **more):
    return {"id": f"c{number}", "input": f"q{number}", "checks": [{"equals": "=1"}]} | more


def test_a_rounded_suite_has_no_findings(audit):
    cases = [case(number, slice="orders") for number in range(16)]
    cases += [case(number, kind="adversarial", covers="Fraud") for number in (16, 17)]
    cases += [
        case(18, kind="edge", slice="orders", checks=[{"called": "refund"}]),
        case(19, expect="refusal", checks=[{"never_called": "refund"}]),
        case(20, checks=[{"called": "get_order"}, {"equals": "=1"}]),
    ]
    found = audit(cases, shop=True, audit={"risk_classes": ["fraud"]})
    assert found["findings"] == []
    assert found.text.startswith("✓ AUDIT PASSED: no findings")


def test_a_mix_far_from_the_aim_is_named(audit):
    found = audit([case(number, kind="golden" if number else "edge") for number in range(20)])
    assert found.one("unbalanced")["reason"] == "the mix has 0% adversarial against 15%"


def test_history_counts_each_trial_once_and_only_under_todays_case(project, audit):
    cases = [case(0, input="=1"), case(1), case(2, input="=1", suite="capability")]
    project.suite(cases)
    project.gate("run", "--out", "one", "--record-baseline", status=1)
    project.gate("run", "--out", "two", status=1)
    assert not audit(None, "--history", "two", "two", "two/result.json").all("never_passes")
    found = audit(None, "--history", "one", "two")
    assert found.one("never_passes")["details"] == {"c1": "0 of 6 trials passed"}
    assert found.one("ready_to_promote")["cases"] == ["c2"]
    project.write(".gate/result.json", "{")
    mended = audit([cases[0], case(1, input="mended")], "--history", "one")
    assert not mended.all("never_passes")
    assert "left out" in mended.text
