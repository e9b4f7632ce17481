from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.report.junit import junit
from tests.report.samples import HOSTILE, case, decision, everything, saying


def parsed(run):
    return ElementTree.fromstring(junit(run).encode())


def outcomes(run):
    """Each test that is not plainly green, with the element that says so."""
    tests = parsed(run).iter("testcase")
    return {t.get("name"): each.tag for t in tests for each in t if each.tag != "system-out"}


def test_every_case_canary_and_condition_is_a_test():
    root = parsed(everything())
    sizes = {suite.get("name"): len(suite) for suite in root}
    assert sizes == {"conditions": 5, "cases": 68, "canaries": 4}
    for node in (root, *root):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            assert int(node.get(count)) == len(node.findall(f".//{tag}"))


def test_a_blocked_run_is_red_where_it_failed():
    assert outcomes(everything()) == {
        **dict.fromkeys(["verdict", "critical", "canary", "leak-1"], "failure"),
        **dict.fromkeys(["refund-once", "refund[stale]", "wording"], "failure"),
        **dict.fromkeys(["offline", "pii-2"], "error"),
        **dict.fromkeys(["old-bug", "stretch"], "skipped"),
    }


def test_a_failure_has_its_place_values_and_command():
    test = parsed(everything()).find(".//testcase[@name='refund-once']")
    assert (test.get("file"), test.get("line")) == ("evals/cases/refunds.yaml", "14")
    assert 'expected: ["A1"]\n  actual: ["A1","A1"]' in test[0].text
    assert "agent-eval-gate try refund-once" in test[0].text


@pytest.mark.parametrize(("verdict", "tag"), [("blocked", "failure"), ("inconclusive", "error")])
def test_only_a_pass_looks_green(verdict, tag):
    assert outcomes(decision(verdict, [case("a", "pass")], conditions=[])) == {"verdict": tag}


def test_a_passing_run_is_not_red_and_says_what_it_tolerated():
    run = decision("pass", [case("a", "fail"), case("b", "pass", "fail"), case("c", "unknown")])
    assert outcomes(run) == dict.fromkeys("abc", "skipped")
    assert "the policy tolerates it" in parsed(run).find(".//skipped").get("message")


@given(st.sampled_from([*HOSTILE, "\ud800"]) | st.text(st.characters(exclude_categories=())))
def test_any_text_makes_valid_xml(text):
    assert [len(suite) for suite in parsed(saying(text))] == [2, 2, 2]


def test_markup_in_a_name_survives():
    assert "<a b='c'>&\"大\"" in outcomes(decision("blocked", [case("<a b='c'>&\"大\"", "fail")]))
