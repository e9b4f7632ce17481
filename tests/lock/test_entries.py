"""The classes of entries, and the lock's own format."""

from zlib import crc32

import pytest

from gate.lock.entries import changes_between, described, needs_amendment
from gate.lock.file import parse_lock, render
from gate.model.errors import Mistake

DIGEST = "ab" * 32
EVALUATOR_SECTIONS = ("agent", "checks", "judge", "tools", "hooks", "user", "canary")


@pytest.mark.parametrize(
    ("entry", "subject", "kind", "may_be_added"),
    [
        ("case:a:b", "case a:b", "data", True),
        ("holdout:12ab", "a hold-out case", "data", True),
        ("sealed:12ab", "a sealed case", "data", True),
        ("config:cases", "'cases' in the config", "data", False),
        ("config:splits", "'splits' in the config", "data", False),
        ("link:evals/c.yaml", "the link evals/c.yaml", "data", False),
        *((f"config:{s}", f"'{s}' in the config", "evaluator", False) for s in EVALUATOR_SECTIONS),
        ("file:evals/a:b.py", "evals/a:b.py", "evaluator", False),
        ("config:policy", "'policy' in the config", "metric", False),
        ("protect:src/m.py", "src/m.py", "metric", False),
        ("amendment:evals/x.yaml", "evals/x.yaml", "metric", True),
    ],
)
def test_each_entry_has_a_class_and_only_cases_and_amendments_are_free_to_add(
    entry, subject, kind, may_be_added
):
    for how, before, after in [
        ("added", {}, {entry: "1"}),
        ("removed", {entry: "1"}, {}),
        ("changed", {entry: "1"}, {entry: "2"}),
    ]:
        [change] = changes_between(before | {"case:same": "0"}, after | {"case:same": "0"})
        assert described(change) == f"{subject} {how} ({kind})"
        assert needs_amendment(change) != (may_be_added and how == "added")


def test_the_lock_has_one_line_an_entry_in_256_sections():
    lines = render({"case:a": DIGEST}).splitlines()
    assert [line for line in lines if line.startswith("  #")] == [
        f"  # {n:02x}" for n in range(256)
    ]
    assert lines[lines.index(f'  "case:a": "{DIGEST}"') - 1] == f"  # {crc32(b'case:a') % 256:02x}"


def test_awkward_names_survive():
    entries = {'case:"a"\\': DIGEST, "case:ü\n😀": DIGEST, "file:folder": ""}
    assert parse_lock(render(entries), "gate.lock") == entries


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        ("version: 2\nentries: {}", "a newer release wrote this", "upgrade the gate"),
        ("version: 1\nentries: {a: b}", "not a lock", "restore it from git"),
        ("version: 1", "not a lock", "restore it from git"),
        ("version: [", "", "restore it from git"),
    ],
)
def test_what_is_no_lock_is_a_mistake(text, cause, fix):
    with pytest.raises(Mistake, match=f"^gate.lock:.*{cause}\n  fix: {fix}"):
        parse_lock(text, "gate.lock")
