"""The lock, the base's lock and amendments, on real files and without a subprocess."""

import shutil
from dataclasses import replace
from datetime import date
from hashlib import sha256

import pytest
import yaml

from gate.lock.amendments import amend, read_amendment
from gate.lock.file import read_lock, write_lock
from gate.lock.verify import is_unwatched, verify
from gate.model.base import Approval, Base
from gate.model.decision import AmendmentNote
from gate.model.errors import Mistake
from gate.suite.load import load_suite
from tests.support.project import Project

CASES, CONFIG, LOCK = "evals/cases/cases.yaml", "evals/gate.yaml", "evals/gate.lock"
TOOL = "def look(state: dict):\n    return state\n"
TODAY = date(2027, 1, 5)


def case(name, expected="hi", **fields):
    return {"id": name, "input": "hi", "checks": [{"contains": expected}], **fields}


class Branch(Project):
    def load(self):
        return load_suite(self.root / CONFIG)

    def start_from(self, rules=None, **config):
        """Locks a suite, and makes what is then on disk the base."""
        self.suite([case("a"), case("b")], lock=False, **config)
        if rules is not None:
            self.configure(lock=rules)
        return self.merge()

    def merge(self):
        self.trusted = write_lock(self.load())
        files = (file for file in self.root.rglob("*") if file.is_file())
        self.on_base = {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}
        return self

    def configure(self, **sections):
        self.write(CONFIG, yaml.safe_load(self.read(CONFIG)) | sections)

    def link(self, name, target):
        (self.root / name).unlink(missing_ok=True)
        (self.root / name).symlink_to(target)

    def base(self, changed=(), approve=None):
        return Base("0123456789abcdef", self.on_base.get, changed and list(changed), approve)

    def amend(self, why="It was wrong.", what=None, effect=None):
        return amend(self.load(), self.trusted, why, what, effect, TODAY)

    def moves(self):
        return [(each.entry, each.how, each.kind) for each in verify(self.load(), None).changes]


@pytest.fixture
def branch(tmp_path, monkeypatch):
    branch = Branch(tmp_path / "project")
    monkeypatch.chdir(branch.root)
    branch.write("evals/notes.txt", "one\n")
    return branch


def state(check):
    assert check.condition.name == "lock"
    return check.condition.status, check.stops


PASSES, STOPS = ("pass", False), ("fail", True)


def test_an_untouched_suite_passes_with_an_entry_for_each_part(branch):
    branch.write("src/metric.py", "WEIGHT = 1\n")
    branch.start_from(rules={"protect": ["src/**"]}, concurrency=2, rate_limit=5)
    check = verify(branch.load(), branch.base())
    assert (state(check), check.condition.reason) == (PASSES, "9 entries match the lock")
    assert set(check.entries) == {
        *("config:version", "config:agent", "config:trials", "config:canary", "config:lock"),
        *("case:a", "case:b", "file:evals/notes.txt", "protect:src/metric.py"),
    }
    assert check.entries["file:evals/notes.txt"] == sha256(b"one\n").hexdigest()
    assert check.digest == sha256((branch.root / LOCK).read_bytes()).hexdigest()
    assert check.trusted == check.entries == read_lock(branch.load().layout)


def test_the_layout_of_the_lock_is_free(branch):
    branch.start_from().write(LOCK, {"version": 1, "entries": branch.trusted})
    assert state(verify(branch.load(), None)) == PASSES


MODEL = {"model": "m", "base_url": "http://127.0.0.1:1/v1", "params": {"temperature": 0}}


@pytest.mark.parametrize(
    ("agent", "is_free"),
    [
        ({"openai": MODEL | {"model": "other", "params": {"seed": 1}}}, True),
        ({"openai": MODEL | {"base_url": "http://127.0.0.1:2/v1"}}, False),
        ({"openai": MODEL, "max_steps": 3}, False),
    ],
)
def test_of_the_agent_only_model_and_params_are_free(branch, agent, is_free):
    branch.start_from(agent={"openai": MODEL}).configure(agent=agent)
    assert branch.moves() == ([] if is_free else [("config:agent", "changed", "evaluator")])


@pytest.mark.parametrize(
    ("content", "is_free"), [(b"one\r\n", True), (b"two\n", False), (b"", False)]
)
def test_of_a_file_only_line_endings_are_free(branch, content, is_free):
    branch.start_from().write("evals/notes.txt", content)
    assert branch.moves() == ([] if is_free else [("file:evals/notes.txt", "changed", "evaluator")])


@pytest.mark.parametrize(
    ("name", "beside", "entry"),
    [
        ("evals/other.lock", "evals/other.yaml", None),
        ("evals/other.lock", "evals/other.yml", None),
        ("evals/other.lock", "evals/other.txt", "file:evals/other.lock"),
        ("evals/other.txt", "evals/other.yaml", "file:evals/other.txt"),
        ("src/Chart.lock", "src/Chart.yaml", "protect:src/Chart.lock"),
    ],
)
def test_only_the_lock_of_another_suite_is_left_out(branch, name, beside, entry):
    branch.write(beside, "a: 1\n")
    branch.write("src/metric.py", "")
    branch.start_from(rules={"protect": ["src/**"]}).write(name, "text")
    assert [move[0] for move in branch.moves()] == ([entry] if entry else [])


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("evals/notes.txt", "file:evals/notes.txt"),
        (CASES, f"link:{CASES}"),
        (CONFIG, f"link:{CONFIG}"),
    ],
)
def test_a_link_counts_by_where_it_points(branch, name, entry):
    branch.start_from()
    one, two = (branch.write(copy, branch.read(name)) for copy in ("one", "two"))
    branch.link(name, one)
    assert [move[0] for move in branch.moves()] == [entry]
    branch.merge().link(name, two)
    assert [move[:2] for move in branch.moves()] == [(entry, "changed")]


def test_a_link_counts_by_what_it_holds_too(branch):
    branch.link("evals/notes.txt", branch.write("one", "one\n"))
    branch.start_from().write("one", "two\n")
    assert branch.moves() == [("file:evals/notes.txt", "changed", "evaluator")]


def test_the_digest_of_a_link_never_changes(branch):
    branch.link("evals/notes.txt", "nowhere")
    digest = branch.start_from().trusted["file:evals/notes.txt"]
    assert digest == sha256(b'["link","nowhere",""]').hexdigest()


def test_sealed_cases_that_are_elsewhere_stay_locked(branch):
    branch.write("vault/cases.yaml", [case("secret")])
    branch.start_from(splits={"sealed": "vault"})
    shutil.rmtree(branch.root / "vault")
    assert sum(entry.startswith("sealed:") for entry in branch.trusted) == 1
    assert write_lock(branch.load()) == branch.trusted
    branch.write(CASES, [case("a")])
    assert branch.moves() == [("case:b", "removed", "data")]


@pytest.mark.parametrize(
    ("cases", "said", "command"),
    [
        ([case("a"), case("b"), case("c")], "case c added (data)", "lock"),
        ([case("a", "h"), case("b")], "case a changed (data)", 'amend --why "…"'),
        ([case("a"), case("c")], "case b removed (data), case c added (data)", 'amend --why "…"'),
    ],
)
def test_a_stale_lock_stops_the_run_and_names_the_command(branch, cases, said, command):
    branch.start_from().write(CASES, cases)
    check = verify(branch.load(), None)
    assert state(check) == STOPS
    assert check.condition.reason == f"{said}; if meant, run `agent-eval-gate {command}`"


def test_a_missing_lock_blocks_only_when_the_base_has_one(branch):
    (branch.start_from().root / LOCK).unlink()
    assert read_lock(branch.load().layout) is None
    check = verify(branch.load(), branch.base())
    assert (state(check), check.condition.reason) == (STOPS, f"{LOCK} was removed; restore it")
    with pytest.raises(Mistake, match=f"{LOCK}: no lock yet\n  fix: run `agent-eval-gate lock`"):
        verify(branch.load(), None)


def test_the_first_lock_passes_and_says_that_it_is_new(branch):
    branch.start_from().on_base.clear()
    check = verify(branch.load(), branch.base())
    assert (state(check), check.trusted) == (PASSES, None)
    assert check.condition.reason == "7 entries match the lock, which is new: the base has none"


@pytest.mark.parametrize("content", [b"[]", b"\xff\x00\xff"])
def test_a_damaged_lock_is_named(branch, content):
    branch.start_from().on_base[LOCK] = content
    with pytest.raises(Mistake, match=f"^{LOCK} on the base:"):
        verify(branch.load(), branch.base())
    branch.write(LOCK, content)
    with pytest.raises(Mistake, match=f"^{LOCK}:"):
        verify(branch.load(), None)
    with pytest.raises(Mistake, match=f"^{LOCK}:"):
        read_lock(branch.load().layout)
    assert write_lock(branch.load()) == read_lock(branch.load().layout) == branch.trusted


def test_new_cases_need_only_lock(branch):
    branch.start_from().write(CASES, [case("a"), case("b"), case("c"), case("d", split="holdout")])
    write_lock(branch.load())
    check = verify(branch.load(), branch.base(approve=lambda *_: Approval(False, "nobody")))
    assert state(check) == PASSES
    assert check.condition.reason == "9 entries match the lock; 2 cases added"


def test_locking_again_hides_nothing_from_the_base(branch):
    branch.start_from().write(CASES, [case("a")])
    write_lock(branch.load())
    check = verify(branch.load(), branch.base())
    assert state(check) == STOPS
    assert "no amendment covers: case b removed (data)" in check.condition.reason
    assert "amend --base 0123456789ab --why" in check.condition.reason


def test_an_amendment_records_each_change_and_covers_it(branch):
    branch.start_from().write(CASES, [case("a"), case("new")])
    branch.write("evals/more.txt", "more")
    branch.configure(trials=2)
    file = branch.amend(" Größe. ")
    assert file.parent == branch.root / "evals/amendments"
    assert file.name.startswith("2027-01-05-") and "why: Größe.\n" in file.read_text("utf-8")
    assert file.read_text("utf-8").startswith("version: 1\n")
    record = read_amendment(file, "name")
    assert [(step.entry, step.before, step.after) for step in record.changes] == [
        ("case:b", branch.trusted["case:b"], ""),
        ("config:trials", branch.trusted["config:trials"], sha256(b'{"\\u0000":"2"}').hexdigest()),
        ("file:evals/more.txt", "", sha256(b"more").hexdigest()),
    ]
    what = (
        "case b removed (data), 'trials' in the config changed (metric), "
        "evals/more.txt added (evaluator)"
    )
    assert (record.date, record.what, record.effect.count(". Earlier")) == (TODAY, what, 2)
    check = verify(branch.load(), branch.base())
    assert (state(check), check.condition.reason) == (PASSES, f"amended: {what}")
    assert check.amendments == [AmendmentNote(what, "Größe.", record.effect)]
    entries = ["case:b", "case:new", "config:trials", "file:evals/more.txt"]
    assert [change.entry for change in check.changes] == entries


def test_amendments_of_one_day_keep_their_own_files_and_words(branch):
    branch.start_from().write(CASES, [case("a")])
    first = branch.amend(what=" Drop b. ", effect=" None. ")
    branch.write(CASES, [case("a", "h")])
    assert branch.amend() != first
    record = read_amendment(first, "name")
    assert (record.what, record.effect) == ("Drop b.", "None.")


def test_an_amendment_needs_a_reason_and_a_change(branch):
    branch.start_from().write(CASES, [case("a"), case("b"), case("c")])
    with pytest.raises(Mistake, match=r"nothing to amend\n  fix: new cases need only `lock`"):
        branch.amend()
    branch.write(CASES, [case("a")])
    with pytest.raises(Mistake, match=r"the reason is blank\n  fix: .*--why"):
        branch.amend(" ")
    assert not (branch.root / "evals/amendments").exists()


def test_an_amendment_on_the_base_is_spent_and_locked(branch):
    branch.start_from().write(CASES, [case("a")])
    file = branch.amend()
    branch.write(CASES, [case("a"), case("b")])
    branch.merge().write(CASES, [case("a")])
    file.write_text(file.read_text() + "# touched\n")
    write_lock(branch.load())
    check = verify(branch.load(), branch.base())
    assert state(check) == STOPS
    assert f"{file.name} changed (metric), case b removed (data)" in check.condition.reason


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ("version: 1\nwhyy: x\n", r":2: unknown key 'whyy'.*\n.*'why'"),
        ("a: [", ":"),
        (b"\xff\x00\xff", ":"),
    ],
)
def test_a_damaged_amendment_is_named(branch, content, place):
    branch.start_from().write(CASES, [case("a")])
    branch.write("evals/amendments/x.yaml", content)
    write_lock(branch.load())
    with pytest.raises(Mistake, match=f"(?m)^evals/amendments/x.yaml{place}"):
        verify(branch.load(), branch.base())


@pytest.mark.parametrize(
    ("on_base", "here", "granted", "status"),
    [
        (None, {}, True, "pass"),
        (None, {}, False, "fail"),
        ({}, {"approval": False}, False, "fail"),
        ({"protect": []}, {"approval": False}, False, "fail"),
        ({"approval": True}, {"approval": False}, False, "fail"),
        ({"approval": False}, {"approval": True}, False, "pass"),
    ],
)
def test_the_base_says_whether_an_amendment_needs_approval(branch, on_base, here, granted, status):
    branch.start_from(rules=on_base)
    branch.configure(lock=here)
    branch.amend()
    check = verify(branch.load(), branch.base(approve=lambda *_: Approval(granted, "by Ada")))
    assert state(check) == (status, False)
    assert check.condition.reason.startswith("amended: ")
    assert check.condition.reason.endswith("; by Ada") == (on_base != {"approval": False})


def test_approval_is_needed_when_the_base_has_no_config(branch):
    del branch.start_from().on_base[CONFIG]
    branch.write(CASES, [case("a")])
    branch.amend()
    check = verify(branch.load(), branch.base(approve=lambda *_: Approval(False, "nobody")))
    assert check.condition.status == "fail"


def test_approval_is_asked_about_the_files_behind_the_change(branch):
    branch.write("evals/cases/untouched.yaml", [case("c")])
    branch.start_from().write(CASES, [case("a", "h"), case("b"), case("new")])
    branch.write("evals/a:b.txt", "new")
    branch.configure(trials=2)
    record, asked = branch.amend(), []

    def approve(changes, files):
        asked.append(([change.entry for change in changes], set(files)))
        return Approval(True, "")

    verify(branch.load(), branch.base(approve=approve))
    files = {record, *(branch.root / name for name in (CASES, CONFIG, "evals/a:b.txt"))}
    assert asked == [(["case:a", "config:trials", "file:evals/a:b.txt"], files)]


@pytest.mark.parametrize(
    ("allow", "changed", "refusal"),
    [
        (None, ["other.py"], None),
        (None, None, None),
        (["app/**"], ["app/x.py", "evals/gone.txt", "../elsewhere.py", "data/cases.yaml"], None),
        (["app/**"], ["app/x.py", "other.py"], "changed outside lock.allow: other.py"),
        (["app/**"], ["a"], "changed outside lock.allow: a"),
        ([], ["app/x.py"], "changed outside lock.allow: app/x.py"),
        (["app/**"], None, "the list of changed files is incomplete"),
    ],
)
def test_lock_allow_is_held_against_the_changed_paths(branch, allow, changed, refusal):
    branch.write("data/cases.yaml", [case("c")])
    branch.start_from(rules={"allow": allow} if allow is not None else {})
    branch.configure(cases=["evals/cases", "data"])
    check = verify(branch.merge().load(), branch.base(changed))
    assert state(check) == (STOPS if refusal else PASSES)
    assert check.condition.reason.endswith(refusal or "match the lock")


def test_a_locked_file_that_an_amendment_removes_is_not_outside_lock_allow(branch):
    files = [branch.write(name, TOOL) for name in ("src/a:b.py", "tools.py")]
    branch.start_from(rules={"allow": [], "protect": ["src/**"]}, tools="tools.py")
    for file in files:
        file.unlink()
    branch.write("src/new.py", TOOL)
    branch.configure(tools="src/new.py")
    branch.amend()
    check = verify(branch.load(), branch.base(["src/a:b.py", "tools.py", "src/new.py"]))
    assert state(check) == PASSES


@pytest.mark.parametrize(
    ("changed", "is_skipped"),
    [
        (["README.md"], True),
        ([], True),
        (["README.md", "lib/gone.py"], False),
        (["evals/cases/cases.yaml"], False),
        (["app/agent.py"], False),
        (["prompt.md"], False),
        (["shared/real.py"], False),
        (None, False),
    ],
)
def test_only_a_change_that_touches_nothing_watched_is_skipped(branch, changed, is_skipped):
    branch.write("prompt.md", "Be kind.")
    branch.write("lib/linked.py", "")
    branch.link("lib/linked.py", branch.write("shared/real.py", ""))
    agent = {"python": "app/agent.py:answer", "prompt_files": ["prompt.md"]}
    suite, base = branch.start_from(watch=["lib/**"], agent=agent).load(), branch.base(changed)
    assert is_unwatched(suite, base, verify(suite, base)) == is_skipped


def test_an_agent_named_by_its_full_path_is_watched_from_any_folder(branch, monkeypatch):
    agent = {"command": ["python", str(branch.root / "app/agent.py")]}
    suite = branch.start_from(watch=["evals"], agent=agent).load()
    monkeypatch.chdir(branch.root.parent)
    for changed, is_skipped in [("app/agent.py", False), ("README.md", True)]:
        base = branch.base([changed])
        assert is_unwatched(suite, base, verify(suite, base)) == is_skipped


def test_nothing_is_skipped_without_a_base_a_watch_list_and_the_same_lock(branch):
    suite, base = branch.start_from(watch=["app/**"]).load(), branch.base(["README.md"])
    check = verify(suite, base)
    assert is_unwatched(suite, base, check)
    assert not is_unwatched(suite, None, check)
    assert not is_unwatched(suite, base, replace(check, trusted={}))
    suite, base = branch.start_from().load(), branch.base(["README.md"])
    assert not is_unwatched(suite, base, verify(suite, base))
