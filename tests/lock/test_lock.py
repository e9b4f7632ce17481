import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.lock.amendments import Amendment, uncovered
from gate.lock.file import parse_lock, render
from gate.model.decision import LockChange
from tests.support.project import condition

CHECKS = "def ok(trace):\n    return True\n"
TELLTALE = "open('imported', 'w').close()\ndef answer(task):\n    return task.input\n"


def case(name, expected="hi", **fields):
    return {"id": name, "input": "hi", "checks": [{"contains": expected}], **fields}


@pytest.fixture
def locked(project):
    project.write("evals/checks.py", CHECKS)
    project.write("src/metric.py", "WEIGHT = 1\n")
    project.suite([case("a"), case("b")], code=TELLTALE, lock=False)
    project.write(
        "evals/gate.yaml", project.read("evals/gate.yaml") + "lock:\n  protect: [src/**]\n"
    )
    project.write(".gitignore", "imported\n")
    project.gate("lock", status=0)
    project.commit()
    project.git("switch", "-c", "change")
    return project


def edit(project, name, old, new):
    assert old in project.read(name)
    project.write(name, project.read(name).replace(old, new, 1))


def relink(project):
    project.write("elsewhere.py", CHECKS)
    (project.root / "evals/checks.py").unlink()
    (project.root / "evals/checks.py").symlink_to("../elsewhere.py")


MOVES = {
    "case a changed (data)": lambda p: edit(
        p, "evals/cases/cases.yaml", "contains: hi", "contains: h"
    ),
    "case b removed (data)": lambda p: p.write("evals/cases/cases.yaml", [case("a")]),
    "evals/checks.py changed (evaluator)": relink,
    "evals/checks.py removed (evaluator)": lambda p: (p.root / "evals/checks.py").unlink(),
    "evals/conftest.py added (evaluator)": lambda p: p.write("evals/conftest.py", "x = 1\n"),
    "src/metric.py changed (metric)": lambda p: p.write("src/metric.py", "WEIGHT = 2\n"),
    "'policy' in the config added (metric)": lambda p: edit(
        p, "evals/gate.yaml", "trials: 1", "trials: 1\npolicy: {min_pass_rate: 0}"
    ),
}


@pytest.mark.parametrize("said", MOVES)
def test_a_moved_yardstick_blocks_before_any_code_runs_and_locking_again_hides_nothing(
    locked, said
):
    MOVES[said](locked)
    assert said in condition(locked.run(status=1), "lock")["reason"]
    locked.gate("lock", status=0)
    reason = condition(locked.run("--base", "main", status=1), "lock")["reason"]
    assert f"no amendment covers: {said}" in reason
    assert not (locked.root / "imported").exists()

    locked.gate("amend", "--why", "agreed", status=0)
    result = locked.run("--base", "main", status=0)
    assert result["amendments"][0]["why"] == "agreed"
    assert said in result["amendments"][0]["what"]


def test_an_amendment_covers_exactly_its_change(locked):
    locked.write("src/metric.py", "WEIGHT = 2\n")
    locked.gate("amend", "--why", "two", status=0)
    locked.write("src/metric.py", "WEIGHT = 3\n")
    locked.gate("lock", status=0)
    locked.commit()
    locked.run("--base", "main", status=1)
    locked.gate("amend", "--why", "three", "--base", "main", status=0)
    locked.run("--base", "main", status=0)


def test_an_amendment_that_is_on_the_base_covers_nothing_again(locked):
    for weight in (2, 1):
        locked.write("src/metric.py", f"WEIGHT = {weight}\n")
        locked.gate("amend", "--why", "tuning", status=0)
        base = locked.commit()
    locked.write("src/metric.py", "WEIGHT = 2\n")
    locked.gate("lock", status=0)
    locked.run("--base", base, status=1)


def test_what_is_not_the_yardstick_changes_nothing(locked):
    for name in ("evals/checks.py", "evals/cases/cases.yaml", "evals/gate.lock"):
        locked.write(name, locked.read(name).replace("\n", "\r\n").encode())
    locked.write("evals/__pycache__/checks.cpython-311.pyc", b"\0")
    edit(locked, "evals/gate.yaml", "trials: 1", "# a comment\ntrials: 1\nconcurrency: 2")
    locked.run("--base", "main", status=0)


def test_the_model_and_its_params_are_free_and_its_address_is_not(project, endpoint):
    server = endpoint(lambda request: "hi")
    project.suite([case("a")], agent={"openai": server.config()})
    edit(project, "evals/gate.yaml", "model: mock", "model: other\n    params: {seed: 1}")
    project.run(status=0)
    edit(project, "evals/gate.yaml", "/v1", "/v2")
    project.run(status=1)
    assert len(server.requests) == 1


def test_a_number_is_not_its_spelling(project):
    project.suite([case("a", vars={"n": 1})])
    edit(project, "evals/cases/cases.yaml", ": 1", ": '1'")
    project.run(status=1)


def test_no_lock_yet_is_a_mistake_and_a_removed_lock_blocks(locked):
    (locked.root / "evals/gate.lock").unlink()
    assert "no lock yet" in locked.gate("run", status=2).stderr
    locked.run("--base", "main", status=1)


def test_the_first_pull_request_has_no_lock_on_its_base(project):
    project.commit("empty")
    project.suite([case("a")], policy={"baseline": "required"})
    project.run("--base", "main", status=0)


def test_added_cases_need_only_lock_and_cannot_lift_the_rate(project):
    old = [case(f"old-{n}", "hi" if n >= 10 else "never") for n in range(60)]
    project.suite(old).commit()
    project.write("evals/cases/padding.yaml", [case(f"easy-{n}") for n in range(60)])
    assert "agent-eval-gate lock" in project.run(status=1)["reason"]
    project.gate("lock", status=0)
    project.run(status=0)
    result = project.run("--base", "main", status=1)
    assert condition(result, "lock")["status"] == "pass"
    assert "without the added cases" in condition(result, "pass_rate")["reason"]


def test_two_branches_that_add_cases_merge_cleanly(locked):
    for branch, numbers in (("one", (1, 3, 5)), ("two", (2, 4, 6))):
        locked.git("switch", "-c", branch, "main")
        locked.write(f"evals/cases/{branch}.yaml", [case(f"refund-{n}") for n in numbers])
        locked.gate("lock", status=0)
        locked.commit()
    locked.git("merge", "one")
    assert len(locked.run("--base", "main", status=0)["cases"]) == 8


def with_rules(project, rules):
    project.write("docs/a.md", "x")
    project.suite([case("a")], lock=False)
    project.write("evals/gate.yaml", project.read("evals/gate.yaml") + rules)
    project.gate("lock", status=0)
    project.commit()


def test_lock_allow_is_held_against_the_diff(project):
    with_rules(project, "lock: {allow: [app/**]}\n")
    project.write("app/more.py", "")
    project.run("--base", "main", status=0)
    project.write("tests/test_x.py", "")
    assert "tests/test_x.py" in project.run("--base", "main", status=1)["reason"]


def test_only_a_locked_watch_list_skips_the_suite(project):
    project.write("tools/refund.py", "")
    with_rules(project, "watch: [tools/**]\n")
    project.write("docs/a.md", "y")
    skipped = project.run("--base", "main", status=0)
    assert (skipped["cases"], "watch" in skipped["reason"]) == ([], True)
    assert project.run(status=0)["cases"]
    for name in ("tools/refund.py", "app/agent.py"):
        project.write(name, project.read(name) + "# changed\n")
        assert project.run("--base", "main", status=0)["cases"]
        project.git("checkout", name)


def test_a_check_may_import_no_unlocked_project_file(project):
    project.write("app/rules.py", "LIMIT = 1\n")
    project.write("evals/checks.py", "from app.rules import LIMIT\n" + CHECKS)
    cases = [{"id": "a", "input": "hi", "checks": [{"python": "evals/checks.py:ok"}]}]
    project.suite(cases, lock=False)
    assert (
        "evals/checks.py:1: a check imports app/rules.py" in project.gate("lock", status=2).stderr
    )
    project.write("evals/checks.py", "__import__('app.' + 'rules')\n" + CHECKS)
    project.gate("lock", status=0)
    assert "app/rules.py is not locked" in project.gate("run", status=2).stderr
    project.write(
        "evals/gate.yaml", project.read("evals/gate.yaml") + "lock: {protect: app/rules.py}\n"
    )
    project.gate("lock", status=0)
    project.run(status=0)


def test_bytecode_in_a_cache_cannot_stand_in_for_a_check(project):
    import py_compile

    source = project.write("evals/checks.py", CHECKS)
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(str(source), invalidation_mode=unchecked, doraise=True)
    project.write("evals/checks.py", CHECKS.replace("True", "False"))
    project.suite([{"id": "a", "input": "hi", "checks": [{"python": "evals/checks.py:ok"}]}])
    project.run(status=1)


def test_the_lock_is_checked_again_after_the_last_trial(project):
    code = "def answer(task):\n    open('evals/note', 'w').write('x')\n    return 'hi'\n"
    project.suite([case("a")], code, agent={"python": "app/agent.py:answer", "isolation": "off"})
    assert "changed while the trials ran: evals/note" in project.run(status=1)["reason"]


@given(
    st.dictionaries(
        st.text(min_size=1, max_size=20), st.sampled_from(["0" * 64, "1e" * 32]), min_size=1
    )
)
def test_any_name_survives_the_lock_file(entries):
    assert parse_lock(render(entries), "lock") == entries


@pytest.mark.parametrize(
    ("steps", "covered"),
    [
        ([("f", "1", "3")], True),
        ([("f", "2", "3"), ("f", "1", "2")], True),
        ([("f", "1", "2"), ("f", "2", "1")], False),
        ([("f", "2", "3")], False),
        ([("f", "3", "1")], False),
        ([("g", "1", "3")], False),
    ],
)
def test_amendments_must_lead_from_the_old_digest_to_the_new(steps, covered):
    fields = {"version": 1, "date": "2027-01-01", "what": "x", "why": "x", "effect": "x"}
    records = [
        Amendment(**fields, changes=[{"entry": entry, "before": before, "after": after}])
        for entry, before, after in steps
    ]
    assert (not uncovered([LockChange("f", "data", "1", "3")], records)) == covered


def test_amending_again_rewords_the_record(locked):
    locked.write("src/metric.py", "WEIGHT = 2\n")
    for why in ("x", "the weight was too low"):
        locked.gate("amend", "--why", why, status=0)
    assert [each["why"] for each in locked.run("--base", "main", status=0)["amendments"]] == [why]
