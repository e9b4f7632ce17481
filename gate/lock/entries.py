"""What the lock covers: one named digest for each case, file and section of the config."""

import os
from pathlib import Path
from typing import Any

from gate.model.decision import LockChange, LockClass
from gate.model.digest import digest_of, digest_of_file
from gate.suite.config import Layout
from gate.suite.suite import Suite

Entries = dict[str, str]

CASE_PREFIXES = ("case:", "holdout:", "sealed:")
AMENDMENT = "amendment:"
_FREE_SECTIONS = ("concurrency", "rate_limit")
_FREE_MODEL_SETTINGS = ("model", "params")
_EVALUATOR_SECTIONS = ("checks", "judge", "tools", "hooks", "user", "canary", "agent")


def class_of(entry: str) -> LockClass:
    prefix, _, name = entry.partition(":")
    if prefix == "config":
        if name in ("cases", "splits"):
            return "data"
        return "evaluator" if name in _EVALUATOR_SECTIONS else "metric"
    if prefix == "file":
        return "evaluator"
    return "metric" if prefix in ("protect", "amendment") else "data"


def _config_entries(raw: dict[str, Any]) -> Entries:
    sections = {name: value for name, value in raw.items() if name not in _FREE_SECTIONS}
    if model := sections["agent"].get("openai"):
        rest = {name: value for name, value in model.items() if name not in _FREE_MODEL_SETTINGS}
        sections["agent"] = sections["agent"] | {"openai": rest}
    return {f"config:{name}": digest_of(value) for name, value in sections.items()}


def _file_digest(file: Path) -> str:
    content = digest_of_file(file.read_bytes()) if file.is_file() else ""
    return digest_of(["link", os.readlink(file), content]) if file.is_symlink() else content


def _is_lock(file: Path, layout: Layout) -> bool:
    """Of this suite, or of another in the same folder. Elsewhere, `Chart.lock` is just a file."""
    configs = (file.with_suffix(suffix) for suffix in (".yaml", ".yml"))
    return (
        file.suffix == ".lock" and layout.evals in file.parents and any(map(Path.exists, configs))
    )


def _prefix(file: Path, layout: Layout, protected: set[Path]) -> str:
    if layout.amendments in file.parents:
        return AMENDMENT
    return "protect:" if file in protected else "file:"


def entries_of(suite: Suite, locked: Entries) -> Entries:
    """The suite as it is on disk. Sealed cases that are elsewhere stay as in `locked`."""
    layout = suite.layout
    entries = _config_entries(suite.source.raw)
    entries.update((entry.key, entry.digest) for entry in suite.entries)
    parsed = {layout.config, *suite.case_files}
    protected = set(suite.protected_files)
    for file in suite.locked_files:
        if file not in parsed and not _is_lock(file, layout):
            entries[_prefix(file, layout, protected) + layout.name(file)] = _file_digest(file)
    for file in (*parsed, layout.lock):
        if file.is_symlink():
            entries[f"link:{layout.name(file)}"] = digest_of(os.readlink(file))
    if suite.sealed_absent:
        return {key: locked[key] for key in locked if key.startswith("sealed:")} | entries
    return entries


def changes_between(before: Entries, after: Entries) -> list[LockChange]:
    if before == after:
        return []
    return [
        LockChange(entry, class_of(entry), before.get(entry), after.get(entry))
        for entry in sorted(before | after)
        if before.get(entry) != after.get(entry)
    ]


def needs_amendment(change: LockChange) -> bool:
    """A new case makes the suite stricter. A new file or setting can change how all are graded."""
    return change.before is not None or not change.entry.startswith((*CASE_PREFIXES, AMENDMENT))


def described(change: LockChange) -> str:
    prefix, _, name = change.entry.partition(":")
    subject = {
        "case": f"case {name}",
        "holdout": "a hold-out case",
        "sealed": "a sealed case",
        "config": f"'{name}' in the config",
        "link": f"the link {name}",
    }.get(prefix, name)
    return f"{subject} {change.how} ({change.kind})"
