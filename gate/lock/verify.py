"""The lock condition: has the yardstick moved, and was that declared and approved?"""

import os
from dataclasses import dataclass, field
from pathlib import Path

from gate.lock.entries import (
    AMENDMENT,
    CASE_PREFIXES,
    Entries,
    changes_between,
    described,
    needs_amendment,
)
from gate.lock.file import current_entries, lock_text, parse_lock, render
from gate.model.base import Base
from gate.model.decision import AmendmentNote, Condition, LockChange
from gate.model.digest import digest_of_file
from gate.model.errors import Mistake
from gate.model.plain_text import counted, some
from gate.model.values import typed
from gate.suite.config import Layout
from gate.suite.paths import expand, matcher
from gate.suite.suite import Suite
from gate.suite.text import decode
from gate.suite.yaml_reader import parse_yaml


@dataclass
class LockCheck:
    """`stops` says that nothing may run. `trusted` is the base's lock, where it has one."""

    entries: Entries
    digest: str
    condition: Condition
    stops: bool = False
    changes: list[LockChange] = field(default_factory=list)
    amendments: list[AmendmentNote] = field(default_factory=list)
    trusted: Entries | None = None

    def refuse(self, reason: str) -> "LockCheck":
        self.condition, self.stops = Condition("lock", "fail", reason), True
        return self


def _listed(changes: list[LockChange]) -> str:
    return some([described(change) for change in changes])


def base_lock(layout: Layout, base: Base) -> Entries | None:
    name = layout.name(layout.lock)
    content = base.read(name)
    shown = f"{name} on the base"
    return None if content is None else parse_lock(decode(content, shown), shown)


def verify(suite: Suite, base: Base | None) -> LockCheck:
    layout = suite.layout
    text = lock_text(layout)
    trusted = base_lock(layout, base) if base else None
    if text is None and trusted is None:
        fix = "run `agent-eval-gate lock`, and commit the file"
        raise Mistake.of("no lock yet", fix, layout.shown(layout.lock))
    entries = current_entries(suite)
    expected = render(entries)
    intact = Condition("lock", "pass", f"{counted(len(entries), 'entry')} match the lock")
    check = LockCheck(entries, digest_of_file(expected.encode()), intact, trusted=trusted)
    if text is None:
        return check.refuse(f"{layout.name(layout.lock)} was removed; restore it")
    if text != expected:
        check.changes = changes_between(parse_lock(text, layout.shown(layout.lock)), entries)
    if check.changes:
        amends = any(map(needs_amendment, check.changes))
        command = 'amend --why "…"' if amends else "lock"
        return check.refuse(f"{_listed(check.changes)}; if meant, run `agent-eval-gate {command}`")
    if base and trusted is not None:
        _against_base(check, suite, base, trusted)
    elif base:
        intact.reason += ", which is new: the base has none"
    return check


def _against_base(check: LockCheck, suite: Suite, base: Base, trusted: Entries) -> None:
    changes = changes_between(trusted, check.entries)
    new_records = [c.entry for c in changes if c.before is None and c.entry.startswith(AMENDMENT)]
    check.changes = [change for change in changes if change.entry not in new_records]
    moved = list(filter(needs_amendment, changes))
    records = [suite.root / entry.removeprefix(AMENDMENT) for entry in new_records]
    if moved:
        from gate.lock.amendments import read_amendment, uncovered

        amendments = [read_amendment(file, suite.layout.shown(file)) for file in records]
        check.amendments = [AmendmentNote(each.what, each.why, each.effect) for each in amendments]
        if left := uncovered(moved, amendments):
            command = f'agent-eval-gate amend --base {base.commit[:12]} --why "…"'
            check.refuse(f"no amendment covers: {_listed(left)}; if meant, run `{command}`")
            return
    # From here on the rules are the base's, or an amendment has changed them in the open.
    if outside := _outside_allowed(suite, base, trusted):
        check.refuse(outside)
    elif moved:
        check.condition.reason = f"amended: {_listed(moved)}"
        if base.approve and _base_wants_approval(suite.layout, base):
            approval = base.approve(moved, [*_files_behind(suite, moved), *records])
            check.condition.status = "pass" if approval.granted else "fail"
            check.condition.reason += f"; {approval.reason}"
    elif check.changes:
        check.condition.reason += f"; {counted(len(check.changes), 'case')} added"


def _base_wants_approval(layout: Layout, base: Base) -> bool:
    from gate.model.config import LockRules

    name = layout.name(layout.config)
    raw = typed(parse_yaml(decode(base.read(name) or b"{}", name), name).value)
    return LockRules(approval=(raw.get("lock") or {}).get("approval", True)).approval


def _files_behind(suite: Suite, changes: list[LockChange]) -> set[Path]:
    keys = {change.entry for change in changes}
    files = {Path(entry.file).absolute() for entry in suite.entries if entry.key in keys}
    for key in keys:
        prefix, _, name = key.partition(":")
        if prefix == "config":
            files.add(suite.layout.config)
        elif not key.startswith(CASE_PREFIXES):
            files.add(suite.root / name)
    return files


def _yardstick_paths(suite: Suite, trusted: Entries) -> set[str]:
    files = {suite.layout.name(file) for file in (*suite.locked_files, *suite.case_files)}
    return files | {key.partition(":")[2] for key in trusted if key.startswith(("file", "protect"))}


def _outside_allowed(suite: Suite, base: Base, trusted: Entries) -> str | None:
    allowed = suite.config.lock.allow
    if allowed is None:
        return None
    if base.changed is None:
        return "lock.allow cannot be checked: the list of changed files is incomplete"
    is_allowed = matcher([*allowed, suite.layout.name(suite.layout.evals)])
    locked = _yardstick_paths(suite, trusted)
    outside = [
        path
        for path in base.changed
        if not (path.startswith("../") or path in locked or is_allowed(path))
    ]
    return f"changed outside lock.allow: {some(outside)}" if outside else None


def is_unwatched(suite: Suite, base: Base | None, check: LockCheck) -> bool:
    """Whether the change touches nothing that `watch`, the agent or the yardstick names."""
    config, agent = suite.config, suite.config.agent
    if not (base and config.watch) or base.changed is None or check.trusted != check.entries:
        return False
    patterns = [*config.watch, *agent.launch_words, *agent.prompts]
    # Git reports a change to a link's target under the target's name.
    named = (each for each in patterns if each and (suite.root / each).is_relative_to(suite.root))
    files = (file for pattern in named for file in expand(suite.root, pattern))
    real_root = suite.root.resolve()
    targets = {os.path.relpath(file.resolve(), real_root) for file in files}
    is_watched = matcher([*patterns, suite.layout.name(suite.layout.evals)])
    return not any(path in targets or is_watched(path) for path in base.changed)
