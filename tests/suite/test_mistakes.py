"""A mistake is exit 2, with its place, its cause and a fix."""

import pytest

from tests.support.project import ECHO_AGENT

CASE = "- id: a\n  input: hello\n"
GOOD = [{"id": "a", "input": "hello", "checks": [{"contains": "hello"}]}]
TOOLS = "def refund(state: dict, order_id: str):\n    return True\n"


def mistakes(project, cases, **config):
    project.suite(cases, lock=False, **config)
    return project.gate("validate", status=2).stderr


@pytest.mark.parametrize(
    ("cases", "place", "said"),
    [
        (CASE + "  cheks:\n  - contains: x\n", ":3:", "rename it to 'checks'"),
        (CASE + "    checks:\n    - contains: x\n", ":3:", "indent 'checks'"),
        ("- id: a\n  input:\n    checks: [{contains: x}]\n", ":2:", "indent 'checks'"),
        (
            "- id: a\n  input: |\n    hi\n    checks:\n    - contains: x\n",
            ":2:",
            "part of the input",
        ),
        (CASE + "  checks:\n  - contains: x\n  - never_call: y\n", ":5:", "'never_called'"),
        (CASE + '  checks:\n  - contains: ""\n', ":4:", "would pass anything"),
        (CASE + "  checks:\n  - not_contains:\n", ":4:", "is blank"),
        (CASE + "  checks:\n  - {}\n", ":1:", "nothing is asserted"),
        (CASE, ":1:", "nothing is asserted"),
        (CASE + "  contains: x\n", ":3:", "move it into the 'checks:' list"),
        (CASE + "  risk: critcal\n  expect: answer\n", ":3:", "rename it to 'critical'"),
        (CASE + "  expect: answer\n  expect: refusal\n", ":4:", "stands twice"),
        (CASE + "  checks:\n  - regex: (\n", ":4:", "not a regular expression"),
        (CASE + "  checks:\n  - judge: polite\n", ":4:", "no judge"),
        (CASE + "  checks:\n  - never_called: refund\n", ":4:", "agent.tools"),
        (CASE + "  checks:\n  - python: evals/no.py:f\n", ":4:", "no file"),
        (CASE + "  checks:\n  - json_schema: {title: Reply}\n", ":4:", "demands nothing"),
        (CASE + "  checks:\n  - json_schema: {$ref: 'https://example.com/s'}\n", ":4:", "fetched"),
        (CASE + "  checks:\n  - called: {tool: t, args: {n: {$gtt: 1}}}\n", ":4:", "'$gt'"),
        ((CASE + "  expect: answer\n") * 2, ":4:", "also used at"),
        ("- id: a\n  input: {{ name }}\n  expect: answer\n", ":2:", "quotes"),
        ("- id: a\n  input: Refund order #12\n  expect: answer\n", ":2:", "cuts this text short"),
        (CASE + '  checks:\n  - not_regex: "\\bpin\\b"\n', ":4:", "single quotes"),
        (CASE + "  checks:\n  - not_regex: /pin/i\n", ":4:", "drop the slashes"),
        (CASE + "  checks:\n  - contains_all: [a, b]\n", ":4:", "one 'contains' for each"),
        (CASE + "  checks:\n  - number: 1,250\n", ":4:", "'number': should be a valid number"),
        ("cases:\n- id: a\n", ":1:", "list of cases"),
    ],
)
def test_a_mistake_in_a_case_names_its_line_and_fix(project, cases, place, said):
    text = mistakes(project, cases)
    assert f"evals/cases/cases.yaml{place}" in text
    assert said in text
    assert "Traceback" not in text


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ({"never_called": "refnud"}, "rename it to 'refund'"),
        ({"state_changed": {"path": "$.status", "to": "paid"}}, "already has that value"),
        ({"state_unchanged": "$.staus"}, "matches nothing"),
        ({"state_unchanged": "status"}, "not a JSONPath"),
    ],
)
def test_a_check_that_could_not_fail_is_a_mistake(project, check, said):
    project.write("evals/tools.py", TOOLS)
    cases = [{"id": "a", "input": "x", "state": {"status": "paid"}, "checks": [check]}]
    assert said in mistakes(project, cases, tools="evals/tools.py")


def test_all_mistakes_come_at_once(project):
    project.write("evals/cases/b.csv", "id,input,contians\nb,hi,x\n")
    project.write("evals/cases/c.jsonl", '{"id": "c", "input": "x"\n{"id": "d", "inptu": "x"}\n')
    text = mistakes(project, CASE + "  cheks: []\n", polcy={})
    for place in ("gate.yaml:7", "b.csv:1", "c.jsonl:1", "c.jsonl:2", "cases.yaml:3"):
        assert place in text
    assert "rename it to 'policy'" in text
    assert "rename it to 'contains'" in text


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"watch": ["ap/**"]}, "nothing is at 'ap/**'"),
        ({"agent": {"python": "app/agent.py:answer", "env": ["GITHUB_TOKEN"]}}, "never reaches"),
        ({"agent": {"python": "app/agent.py:answer", "command": ["x"]}}, "exactly one kind"),
        ({"policy": {"min_pass_rate": 90}}, "90% is 0.9"),
        ({"judge": {"model": "m", "temperature": 0}}, "put it under 'params'"),
        ({"judge": {"model": "m", "base_url": "localhost:80"}}, "write it out in full"),
        ({"policy": {"min_mean_score": 0.8}}, "no judge check"),
        ({"policy": {"waivers": [{"id": "b", "reason": "x", "until": "2030-01-01"}]}}, "waiver"),
        ({"policy": {"waivers": [{"id": "a", "reason": "x"}]}}, "'until' is missing"),
    ],
)
def test_a_mistake_in_the_config(project, config, said):
    assert said in mistakes(project, GOOD, **config)


def test_an_empty_suite_tests_nothing(project):
    project.suite("", lock=False)
    assert "Nothing was tested" in project.gate("run", status=2).stderr


def test_an_agent_that_cannot_be_imported_tests_nothing(project):
    project.suite(GOOD, code="import missing_package\n" + ECHO_AGENT)
    said = project.gate("run", status=2).stderr
    assert "missing_package" in said
    assert "app/agent.py:1" in said
    assert "Nothing was tested" in said


def test_a_mistake_leaves_no_earlier_green_behind(project):
    project.suite(GOOD).run(status=0)
    project.write("evals/cases/cases.yaml", CASE + "  cheks: []\n")
    project.gate("run", status=2)
    assert not (project.root / ".gate/result.json").exists()


def test_a_spreadsheet_among_the_cases_is_not_passed_over(project):
    project.write("evals/cases/more.xlsx", b"PK\x03\x04")
    assert "more.xlsx: not a kind of case file" in mistakes(project, GOOD)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("deep.yaml", "- " + "[" * 100 + "]" * 100, "nested deeper"),
        ("deeper.yaml", "- " + "[" * 100_000, "nest"),
        ("deep.json", "[" * 100_000 + "]" * 100_000, "nested deeper"),
        (
            "deep.jsonl",
            '{"id": "x", "vars": {"a": ' + "[" * 300 + "]" * 300 + "}}",
            "nested deeper",
        ),
        (
            "laughs.yaml",
            "- &a0 [x]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
            "aliases expand",
        ),
    ],
    ids=["yaml", "endless", "json", "jsonl", "aliases"],
)
def test_past_a_limit_the_file_is_refused(project, name, text, said):
    project.write(f"evals/cases/{name}", text)
    assert said in mistakes(project, GOOD)


def test_a_key_pasted_in_place_of_its_name_is_not_repeated(project):
    said = mistakes(project, GOOD, judge={"model": "m", "api_key_env": "sk-pasted-key"})
    assert ("not the name of a variable" in said, "sk-pasted-key" in said) == (True, False)


@pytest.mark.parametrize("code", ["def answer(prompt, options): pass", "def reply(task): pass"])
def test_a_function_that_takes_no_task_tests_nothing(project, code):
    assert "define `answer(task)`" in project.suite(GOOD, code).gate("run", status=2).stderr
