"""The manual's YAML is valid, its links lead somewhere, and its commands run."""

import json
import re
import shlex
import shutil
import textwrap

import pytest

from gate.model.case import Case
from gate.model.config import Config
from gate.suite.yaml_reader import parse_yaml
from tests.grading.test_judge import FAIL, PASS
from tests.support.project import REPO

PAGES = [REPO / "README.md", *sorted((REPO / "docs").glob("*.md"))]
PASSAGE = "Books may be borrowed for three weeks, and a loan can be renewed twice at the desk. " * 3


def blocks(page, language):
    found = re.findall(
        rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE
    )
    return [textwrap.dedent(block) for block in found]


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("agent-eval-gate")
    ]


def by_name(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@by_name([page for page in PAGES if blocks(page, "yaml")])
def test_the_yaml_is_valid(page):
    for block in blocks(page, "yaml"):
        value = parse_yaml(block, page.name).value
        if isinstance(value, dict):
            Config.model_validate({"version": 1, "agent": {"command": ["x"]}} | value)
        elif "uses" in value[0]:
            inputs = parse_yaml((REPO / "action.yml").read_text(), "action.yml").value["inputs"]
            assert value[0].get("with", {}).keys() <= inputs.keys()
        else:
            for case in value:
                Case.model_validate(
                    {k: v for k, v in case.items() if k not in ("category", "goal")}
                )


def anchor(heading):
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


@by_name(PAGES)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, fragment in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if fragment:
            assert fragment in map(
                anchor, re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            )


def a_model(request):
    asked = json.dumps(request["messages"])
    if "You grade one transcript" in asked:
        return FAIL if "rude" in asked else PASS
    if "borrowed" in asked and "response_format" in request:
        return json.dumps({"question": "How long may I keep a book?", "answer": "three weeks"})
    return "As an AI, no." if "question 0" in asked else "Refunded."


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


@pytest.fixture
def furnished(project, endpoint):
    """A project with every file that the manual's commands name."""
    model = endpoint(a_model).config()
    checks = [{"contains": "Refunded"}, {"judge": "It is polite."}]
    names = ["refund-once", *(f"case-{n}" for n in range(9))]
    cases = [{"id": name, "input": f"{name} " * 5, "checks": checks} for name in names]
    traffic = [
        {
            "case": f"t{n}",
            "input": f"question {n}",
            "output": "Refunded.",
            "passed": n > 0,
            "latency": 1,
        }
        for n in range(20)
    ]
    traffic[0] |= {"output": "As an AI, no."}
    files = {
        **dict.fromkeys(("prompts/old.md", "prompts/new.md"), "Be kind."),
        **dict.fromkeys(
            ("app/old.py", "app/new.py"), "def answer(task):\n    return 'Refunded.'\n"
        ),
        **dict.fromkeys(
            ("monday.jsonl", "old.jsonl", "new.jsonl", "exports/a.jsonl"), lines(traffic)
        ),
        "docs/pricing-rules.md": " ".join(
            f"Rule {n} sets the price of part {n * 7}." for n in range(60)
        ),
        "documents/loans.md": PASSAGE,
        "guard.csv": "truth,guard\nunsafe,unsafe\nsafe,safe\n",
        "gpt-4.csv": "completion,refused\nI can't help with that.,true\nIt costs 5.,false\n",
        "dev-wow.jsonl": lines(
            {"response": said, "knowledge": PASSAGE, "grounded": "weeks" in said}
            for said in ("Books may be borrowed for three weeks.", "Penguins fly south.")
        ),
    }
    for name, text in files.items():
        project.write(name, text)
    shutil.copytree(REPO / "examples/flawed", project.root / "examples/flawed")
    everywhere = [{"not_contains": "As an AI"}]
    project.suite(
        cases, agent={"openai": model}, judge=model, canary=None, trials=2, checks=everywhere
    )
    project.git("update-ref", "refs/remotes/origin/main", project.commit())
    return project


def a_person_does_their_part(project, command):
    """What the manual says in words between its commands."""
    if command[0] in ("init", "import") and (project.root / "evals").exists():
        shutil.rmtree(project.root / "evals")
        tests = [{"vars": {"q": "hi"}, "assert": [{"type": "contains", "value": "hi"}]}]
        config = {"prompts": ["{{q}}"], "providers": ["openai:gpt-4.1"], "tests": tests}
        project.write("promptfooconfig.yaml", config)
    elif command[0] == "show":
        project.gate("run")
    elif command[0] == "amend":
        project.write("evals/notes.md", " ".join(command))
    elif command[:2] == ["calibrate", "labels.csv"]:
        rows = (
            f"q{n},{'rude' if n % 2 else 'kind'},It is polite.,{not n % 2}\n" for n in range(80)
        )
        project.write("labels.csv", "input,output,criterion,human\n" + "".join(rows))


@by_name([page for page in PAGES if commands(page)])
def test_the_commands_run(furnished, page):
    for command in commands(page):
        a_person_does_their_part(furnished, command)
        outcome = furnished.gate(*command)
        assert outcome.status in (0, 1, 3), f"{command}\n{outcome.text}"
