import json

import pytest
import yaml

from gate.importers.promptfoo.nunjucks import as_variable, render
from gate.importers.promptfoo.source import NoEquivalent
from gate.importers.promptfoo.suite import CASES, DRAFTS
from gate.model.errors import Mistake
from tests.support.project import Project, statuses

CHECKED = {"assert": [{"type": "contains", "value": "a"}]}
PLAIN = {"prompts": ["{{q}}"], "providers": ["echo"], "defaultTest": CHECKED}


def test_values_keep_their_spelling(move):
    cases, _ = move("""
        prompts: ['Say {{q}}']
        providers: [echo]
        tests:
          - vars: {q: [Yes, 007, '1.10', 12:30, 2024-01-05, '{# x']}
            assert: [{type: contains, value: '{{q}}'}]
          - vars: {q: 1.10}
            assert: [{type: equals, value: 1.10}]
    """)
    spelt = ["Yes", "007", "1.10", "12:30", "2024-01-05", "{# x", "1.10"]
    assert [case["input"] for case in cases] == [f"Say {text}" for text in spelt]
    assert [next(iter(case["checks"][0].values())) for case in cases] == spelt
    assert len({case["id"] for case in cases}) == 7


def test_scenarios_defaults_references_and_files(move, project):
    project.write("docs/a.md", "Doc A\n")
    project.write("docs/b.md", "Doc B\n")
    project.write("more.jsonl", '{"vars": {"q": "line"}}\n')
    cases, leftovers = move("""
        prompts: ['{{tone}} {{q}}']
        providers: [echo]
        assertionTemplates:
          polite: {type: icontains, value: '{{tone}}'}
        defaultTest:
          vars: {tone: calm}
          assert: [{$ref: '#/assertionTemplates/polite'}]
        tests:
          - file://more.jsonl
          - vars: {q: 'file://docs/*.md'}
        scenarios:
          - config: [{vars: {tone: glad}}, {vars: {tone: sad}}]
            tests: [{vars: {q: 'so {{tone}}'}}]
    """)
    inputs = ["calm line", "calm Doc A", "calm Doc B", "glad so glad", "sad so sad"]
    assert ([case["input"] for case in cases], leftovers) == (inputs, [])
    assert cases[-1]["checks"] == [{"icontains": "sad"}]


@pytest.mark.parametrize(
    "sheet",
    [
        b"userName,__expected1,__expected2\n007,icontains: no,Note: hi\n",
        b"\xef\xbb\xbfTests\r\n\r\nuserName;__expected1;__expected2\r\n007;icontains: no;Note: hi",
        b"USERNAME\t__EXPECTED1\t__EXPECTED2\n\n007\ticontains: no\tNote: hi\n",
    ],
)
def test_a_sheet_as_people_save_it(move, project, sheet):
    project.write("t.csv", sheet)
    [case], _ = move({"prompts": ["{{userName}}"], "providers": ["echo"], "tests": "file://t.csv"})
    assert case["input"] == "007"
    assert case["checks"][:2] == [{"icontains": "no"}, {"equals": "Note: hi"}]


def test_a_lost_assertion_in_a_sheet_has_its_row(move, project):
    project.write("t.csv", "q,__expected\na,a\nb,similar(0.8):b\n")
    _, [leftover] = move(PLAIN | {"tests": "t.csv"})
    assert (leftover.file[-5:], leftover.line, leftover.what) == ("t.csv", 3, "assertion 'similar'")


def test_a_chat_prompt_survives_quotes_in_a_value(move, project):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{q}}"}]
    project.write("chat.json", json.dumps(messages))
    chat = {"prompts": "file://chat.json", "providers": ["openai:m"]}
    [case], _ = move(PLAIN | chat | {"tests": [{"vars": {"q": 'a "b"\nc'}}]})
    assert case["input"] == [messages[0], {"role": "user", "content": 'a "b"\nc'}]


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ yes }} {{ nothing }}{{ a.b.c }} {{ list }} {{ list.length }}", "true  1,2 2"),
        ("{% for k, v in map %}{{ k }}={{ v | dump }}{% endfor %}", 'items="<é>"'),
        ("{{ map.items }} {{ (json | load).n }}\n", "<é> 1\n"),
        ("{% if no %}a{% elseif empty %}b{% endif %}", "b"),
    ],
)
def test_templates_print_as_nunjucks_does(template, text):
    values = {"yes": True, "no": False, "nothing": None, "list": [1, 2], "empty": []}
    values |= {"map": {"items": "<é>"}, "json": '{"n": 1}'}
    assert render(template, as_variable(values)) == text


@pytest.mark.parametrize(
    "template", ["{{ range.__globals__.get('x') }}", "{{ q.trim() }}", "{{ q | own }}", "{% if"]
)
def test_a_template_that_cannot_be_rendered_is_refused(template):
    with pytest.raises(NoEquivalent):
        render(template, {"q": "a"})


def test_further_prompts_and_providers_and_unknown_settings_are_listed(move):
    _, leftovers = move("""
        prompts:
          - One
          - Two
        providers:
          - python:own.py
          - openai:gpt-4.1
          - openai:gpt-4.1-mini
        extensions: [file://hooks.js:all]
        tests:
          - file://make.py
          - assert: [{type: contains, value: a}]
    """)
    assert [(each.line, each.what) for each in leftovers] == [
        (3, "further prompt"),
        (5, "provider 'python:own.py'"),
        (7, "further provider 'openai:gpt-4.1-mini'"),
        (8, "setting 'extensions'"),
        (10, "tests"),
    ]


@pytest.mark.parametrize(
    ("provider", "agent"),
    [
        (
            {"id": "openai:chat:ft:m", "config": {"apiKey": "sk-private", "temperature": 0}},
            {"openai": {"model": "ft:m", "api": "chat", "params": {"temperature": 0}}},
        ),
        (
            {
                "id": "https://agent.example/chat",
                "config": {
                    "headers": {"Authorization": "Bearer sk-private", "X-Org": "{{env.ORG}}"},
                    "body": {"q": "{{ prompt }}"},
                    "transformResponse": "json.choices[0]?.text",
                },
            },
            {
                "http": {
                    "url": "https://agent.example/chat",
                    "method": "POST",
                    "headers": {"Authorization": "${AGENT_AUTHORIZATION}", "X-Org": "${ORG}"},
                    "body": {"q": "{{input}}"},
                    "output": "$.choices[0].text",
                }
            },
        ),
    ],
)
def test_a_provider_moves_without_its_key(move, project, provider, agent):
    _, [leftover] = move(PLAIN | {"providers": [provider], "tests": [{"vars": {"q": "a"}}]})
    assert yaml.safe_load(project.read("evals/gate.yaml"))["agent"] == agent
    assert "not copied" in leftover.reason
    assert not any("sk-private" in path.read_text() for path in project.root.glob("evals/**/*.*"))


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (PLAIN | {"tests": "file://gone.csv"}, "no file at 'gone.csv'"),
        (PLAIN | {"tests": [{"assert": [{"$ref": "#/gone"}]}]}, "leads nowhere"),
        (PLAIN | {"tests": [{"$ref": "#/tests/0"}]}, "back to itself"),
        (PLAIN | {"tests": [{"vars": {"q": "a"}, "assert": ["contains"]}]}, "no type"),
        (PLAIN | {"providers": [{"id": "openai:m", "config": "hot"}]}, "mapping"),
        ({"version": 1}, "not a promptfoo config"),
    ],
)
def test_a_mistake_in_the_config_writes_nothing(move, project, config, cause):
    with pytest.raises(Mistake, match=cause):
        move(config)
    assert not (project.root / "evals").exists()


def test_a_suite_is_never_overwritten(project):
    project.write("p.yaml", PLAIN)
    project.write("evals/gate.yaml", "mine")
    assert "never overwritten" in project.gate("import", "promptfoo", "p.yaml", status=2).stderr
    assert [path.name for path in (project.root / "evals").iterdir()] == ["gate.yaml"]
    assert project.read("evals/gate.yaml") == "mine"


def test_import_lock_and_run(project, endpoint):
    model = endpoint(lambda request: "Bonjour")
    provider = {"id": "openai:mock", "config": {"apiBaseUrl": model.url, "temperature": 0}}
    french = {"type": "icontains", "value": "bonjour"}
    tests = [
        {"description": "whole", "assert": [french, {"type": "regex", "value": r"^\w+$"}]},
        {"description": "holed", "assert": [french, {"type": "similar", "value": "Salut"}]},
    ]
    project.write("p.yaml", {"prompts": ["Greet me"], "providers": [provider], "tests": tests})
    printed = json.loads(project.gate("import", "promptfoo", "p.yaml", "--json", status=0).stdout)
    assert (printed["tests"], printed["cases"], len(printed["unsupported"])) == (2, 2, 1)
    project.gate("lock", status=0)
    result = project.run(status=3)
    assert {name: set(each) for name, each in statuses(result).items()} == {
        "whole": {"pass"},
        "holed": {"unknown"},
    }
    assert model.requests[0]["messages"][-1] == {"role": "user", "content": "Greet me"}
    assert model.requests[0]["temperature"] == 0
    model.answer = lambda request: "Hello"
    project.run(status=1)


@pytest.mark.slow
def test_every_public_config_gives_its_tests_and_loses_no_assertion_silently(shared, tmp_path):
    folder = shared / "data/promptfoo"
    expected = json.loads((folder / "expected.json").read_text())
    assert len(expected) == len(list(folder.glob("*/promptfooconfig*")))
    becomes = {"contains-any": "contains_any", "is-json": "json_schema", "not-equals": "not_regex"}
    becomes |= dict.fromkeys(
        ("llm-rubric", "g-eval", "factuality", "model-graded-closedqa"), "judge"
    )
    for number, (name, wanted) in enumerate(expected.items()):
        project = Project(tmp_path / str(number))
        outcome = project.gate("import", "promptfoo", folder / name, "--json", status=0)
        printed = json.loads(outcome.stdout)
        assert printed["tests"] == wanted["tests"], name
        written, drafts = (
            yaml.safe_load(path.read_bytes()) if path.exists() else []
            for path in map((project.root / "evals").joinpath, (CASES, DRAFTS))
        )
        listed = printed["unsupported"]
        refused = [
            e for e in listed if e["what"].startswith("test ") and "not written" in e["reason"]
        ]
        assert len(written) == printed["cases"], name
        assert len(written + drafts + refused) == wanted["tests_after_var_expansion"], name
        kinds = {kind for case in written for check in case["checks"] for kind in check}
        for kind in wanted["assertion_types"]:
            is_listed = any(each["what"] == f"assertion '{kind}'" for each in listed)
            assert is_listed or becomes.get(kind, kind) in kinds - {"python"}, (name, kind)
        project.gate("validate", status=0 if written else 2)


def test_a_variable_without_a_value_is_listed(move):
    [case], [leftover] = move(PLAIN | {"prompts": ["Say {{q}}"], "tests": [{"vars": {"Q": "a"}}]})
    assert (case["input"], leftover.what) == ("Say ", "variable 'q'")


def test_an_http_provider_gets_the_prompt_and_the_variables(project, endpoint):
    server = endpoint(lambda request: {"data": [{"answer": f"{request['q']} in {request['to']}"}]})
    settings = {
        "url": server.url,
        "queryParams": {"user": "{{user}}"},
        "body": {"q": "{{prompt}}", "to": "{{ to }}"},
        "transformResponse": "json.data[0].answer",
    }
    wanted = {"type": "equals", "value": 'Say "hi" in no'}
    test = {"vars": {"q": '"hi"', "to": "no", "user": "007"}, "assert": [wanted]}
    providers = [{"id": "https", "config": settings}]
    project.write("p.yaml", {"prompts": ["Say {{q}}"], "providers": providers, "tests": [test]})
    assert "Left over" not in project.gate("import", "promptfoo", "p.yaml", status=0).stdout
    project.gate("lock", status=0)
    project.run(status=0)
    assert server.paths[0] == "/v1?user=007"
