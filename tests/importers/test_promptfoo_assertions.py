import re

import pytest

from gate.importers.promptfoo.patterns import python_pattern
from gate.importers.promptfoo.source import NoEquivalent


def config(*assertions, **test):
    tests = [{"vars": {"q": "Hi"}, "assert": list(assertions)} | test]
    return {"prompts": ["{{q}}"], "providers": ["echo"], "tests": tests}


def has(text, **extra):
    return {"type": "contains", "value": text} | extra


@pytest.mark.parametrize(
    ("kind", "value", "checks"),
    [
        ("contains", "{{q}}!", [{"contains": "Hi!"}]),
        ("not-icontains", 7, [{"not_icontains": "7"}]),
        ("contains-all", ["a", "b"], [{"contains": "a"}, {"contains": "b"}]),
        ("icontains-any", 'a, "b, c"', [{"icontains_any": ["a", "b, c"]}]),
        ("not-contains-any", ["a", "b"], [{"not_contains": "a"}, {"not_contains": "b"}]),
        ("not-contains-all", "a,b", [{"any_of": [{"not_contains": "a"}, {"not_contains": "b"}]}]),
        ("equals", {"a": 1}, [{"json_schema": {"schema": {"const": {"a": 1}}}}]),
        ("equals", "a", [{"equals": "a"}, {"not_regex": r"\A\s|\s\Z"}]),
        ("not-equals", "a.b", [{"not_regex": r"\Aa\.b\Z"}]),
        ("starts-with", "1+", [{"regex": r"\A1\+"}]),
        ("regex", r"^\d+$", [{"regex": r"^[0-9]+\Z"}]),
        ("llm-rubric", "Greets with {{q}}", [{"judge": "Greets with Hi"}]),
    ],
)
def test_an_assertion_with_an_equivalent(move, kind, value, checks):
    [case], leftovers = move(config({"type": kind, "value": value}))
    assert (case["checks"], leftovers) == (checks, [])


@pytest.mark.parametrize(
    "assertion",
    [
        {"type": "similar", "value": "Hello"},
        {"type": "javascript", "value": "output.length < 9"},
        {"type": "latency", "threshold": 100},
        {"type": "not-is-json"},
        {"type": "is-json", "value": {"type": "thing"}},
        {"type": "regex", "value": "("},
        {"type": "llm-rubric", "value": "Kind", "rubricPrompt": "Be harsh"},
        has("a", transform="output.slice(3)"),
        has("{{misspelt}}"),
        has("{{env.SECRET}}"),
        has("file://expected.py"),
    ],
)
def test_a_lost_assertion_is_listed_and_leaves_a_check_that_cannot_pass(move, project, assertion):
    [case], [leftover] = move(config(has("Hi"), assertion))
    assert leftover.what == f"assertion '{assertion['type']}'"
    assert assertion["type"] in project.read("promptfooconfig.yaml").split("\n")[leftover.line - 1]
    file, _, function = case["checks"][1]["python"].partition(":")
    exec(project.read(file), names := {})
    with pytest.raises(NotImplementedError, match=f"promptfooconfig.yaml:{leftover.line}"):
        names[function](None)


def test_a_test_with_no_check_left_is_kept_outside_the_suite(move, project):
    cases, leftovers = move(config(has("a"), options={"transform": "output.trim()"}))
    assert cases == []
    assert [each.what for each in leftovers] == ["test 'test-1'", "assertion 'contains'"]
    assert "input: Hi" in project.read("evals/without-checks.yaml")


def test_weights_and_a_threshold_become_routes(move):
    [case], leftovers = move(config(has("a", weight=2), has("b"), has("c"), threshold=0.5))
    routes = [[{"contains": "a"}], [{"contains": "b"}, {"contains": "c"}]]
    assert (case["checks"], leftovers) == ([{"any_of": routes}], [])


def test_a_set_has_its_own_threshold_and_weight_0_is_listed(move):
    either = {"type": "assert-set", "threshold": 0.5, "assert": [has("a"), has("b")]}
    [case], [leftover] = move(config(either, has("c", weight=0)))
    assert case["checks"] == [{"any_of": [[{"contains": "a"}], [{"contains": "b"}]]}]
    assert "weight 0" in leftover.reason


def test_a_threshold_over_a_judge_is_stricter_and_says_so(move):
    rubric = {"type": "llm-rubric", "value": "Kind", "threshold": 0.6}
    [case], [leftover] = move(config(has("a"), rubric, threshold=0.8))
    assert case["checks"][0] == {"contains": "a"}
    assert "score of 0.8 or more" in case["checks"][1]["judge"]
    assert "stricter" in leftover.reason


@pytest.mark.parametrize(
    ("pattern", "matches", "misses"),
    [
        (r"^ok$", "ok", "ok\n"),
        (r"\d", "7", "٧"),
        (r"^[\w-]+$", "a-b", "é"),
        (r"[^\W]", "a", "é"),
        (r"\bcaf\b", "café", "cafe"),
        (r"a.b", "a b", "a\rb"),
        (r"a[^]b", "a\nb", "ab"),
        (r"(?<x>a)\k<x>", "aa", "ab"),
        (r"\Ax", "Ax", "x"),
        (r"^a{,2}$", "a{,2}", "aa"),
        (r"^[$.]{2}$", "$.", "ab"),
    ],
)
def test_a_pattern_matches_what_it_matches_in_javascript(pattern, matches, misses):
    assert re.search(python_pattern(pattern), matches)
    assert not re.search(python_pattern(pattern), misses)


@pytest.mark.parametrize("pattern", ["(?i)a", "a++", "(?P<x>a)", r"\p{L}"])
def test_a_pattern_that_only_python_reads_is_refused(pattern):
    with pytest.raises(NoEquivalent):
        python_pattern(pattern)


def test_two_lost_assertions_on_one_line_stay_two(move, project):
    project.write("t.csv", "q,__expected1,__expected2,__expected3\nHi,Hi,fn:short,fn:kind\n")
    [case], leftovers = move(config() | {"tests": "t.csv"})
    assert len(leftovers) == len({check["python"] for check in case["checks"][2:]}) == 2
    assert case["constraints"] == {"q": "Hi"}
