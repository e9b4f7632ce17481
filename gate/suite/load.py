"""Reads a suite, and gathers every mistake in it."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gate.model.case import Case, Split
from gate.model.checks import each_check
from gate.model.config import Config
from gate.model.digest import digest_of
from gate.model.errors import Mistake, Problem
from gate.model.values import listed
from gate.suite.case_files import READERS, locator
from gate.suite.config import ConfigFile
from gate.suite.explain import explain
from gate.suite.paths import expand
from gate.suite.review import review
from gate.suite.suite import Entry, Suite, hidden_problem
from gate.suite.text import read_text
from gate.suite.variants import variants_of

_NOTES = ("", ".md", ".txt", ".py")


def lock_key(case: Case) -> str:
    """The lock is there for all to read, so it does not spell a hidden case's id."""
    return f"{case.split}:{digest_of(case.id)[:16]}" if case.hidden else f"case:{case.id}"


class _Reader:
    def __init__(self, source: ConfigFile, config: Config | None) -> None:
        self.source = source
        self.everywhere = {kind for kind, _ in each_check(config.checks if config else ())}
        self.entries: dict[str, Entry] = {}
        self.files: dict[Path, None] = {}
        self.problems: list[Problem] = []
        self.kind_sets: dict[frozenset[str], frozenset[str]] = {}

    def read_all(self, pattern: str, split: Split | None, *place: str | int) -> None:
        layout = self.source.layout
        files = [file for file in expand(layout.root, pattern) if not file.is_dir()]
        if not files:
            cause, fix = f"no cases: nothing is at {pattern!r}", "put case files there"
            self.problems.append(self.source.problem(cause, fix, *place))
        for file in files:
            ours = file in (layout.config, layout.lock) or layout.amendments in file.parents
            if ours or file in self.files or file.name.startswith((".", "~$")):
                continue
            if file.suffix.lower() in READERS:
                self.files[file] = None
                try:
                    self.read(file, split)
                except Mistake as mistake:
                    self.problems.extend(mistake.problems)
            elif file.suffix.lower() not in _NOTES:
                fix = f"save it as one of {', '.join(READERS)}, or move it out of the cases"
                self.problems.append(Problem("not a kind of case file", fix, layout.shown(file)))

    def read(self, file: Path, split: Split | None) -> None:
        name, suffix = self.source.layout.shown(file), file.suffix.lower()
        text = read_text(file, name)
        locate = locator(text, name, suffix)
        for index, (line, raw) in enumerate(READERS[suffix](text, name, self.problems)):
            if split and isinstance(raw, dict):
                raw = raw | {"split": split}
            try:
                case = Case.model_validate(raw)
            except ValidationError as error:
                self.problems.extend(_explained(error, raw, name, index, line, locate))
                continue
            key, digest = lock_key(case), digest_of(raw)
            entry = Entry(case, name, line, index, locate, key, digest, self.kinds(case))
            self.add(entry)
            if case.fault_matrix or case.distractors:
                for variant, twin in variants_of(case):
                    kinds = self.kinds(twin)
                    self.add(
                        replace(entry, case=twin, kinds=kinds, parent=case.id, variant=variant)
                    )

    def kinds(self, case: Case) -> frozenset[str]:
        kinds = frozenset(self.everywhere.union(dict(each_check(case.all_checks))))
        return self.kind_sets.setdefault(kinds, kinds)

    def add(self, entry: Entry) -> None:
        first = self.entries.setdefault(entry.case.id, entry)
        if first is not entry:
            cause = f"the id is also used at {first.file}:{first.line}"
            self.problems.append(entry.problem(cause, "give each case its own id", "id"))


def _explained(
    error: ValidationError, raw: Any, name: str, index: int, line: int, locate: Any
) -> Iterator[Problem]:
    fields = raw if isinstance(raw, dict) else {}
    if not fields.keys() & Case.model_fields:
        yield Problem("not a case", "write a list of cases, each starting '- id: …'", name, line)
        return
    where = f" in case {fields['id']!r}" if isinstance(fields.get("id"), str) else ""
    hidden = fields.get("split") in ("holdout", "sealed")
    for problem in explain(error, Case, name, lambda place: locate(index, line, place), where):
        yield hidden_problem(name, problem.line) if hidden else problem


def read_suite(path: Path, *, needs_cases: bool = True, with_splits: bool = True) -> Suite:
    """Raises when the files do not parse. What is wrong beyond that is in `Suite.problems`."""
    source = ConfigFile.read(path)
    try:
        config, problems = source.validated(), []
    except Mistake as mistake:
        config, problems = None, list(mistake.problems)
    reader = _Reader(source, config)
    sealed_absent = False
    if config and config.splits.holdout and with_splits:
        reader.read_all(os.path.expandvars(config.splits.holdout), "holdout", "splits", "holdout")
    if config and config.splits.sealed:
        sealed = os.path.expandvars(config.splits.sealed)
        sealed_absent = not (with_splits and expand(source.layout.root, sealed))
        if not sealed_absent:
            reader.read_all(sealed, "sealed", "splits", "sealed")
    usual = source.layout.name(source.layout.config.parent / "cases")
    has_usual = needs_cases or (source.layout.root / usual).exists()
    for index, pattern in enumerate(listed(source.raw.get("cases") or [usual] * has_usual)):
        reader.read_all(str(pattern), None, "cases", index)
    problems += reader.problems
    if config is None:
        raise Mistake(*problems)
    if needs_cases and not (problems or reader.entries):
        problems.append(source.problem("the suite has no cases", f"add one in {usual}", "cases"))
    suite = Suite(source, config, list(reader.entries.values()), list(reader.files), sealed_absent)
    suite.problems = list(dict.fromkeys(review(suite)))
    if problems:
        raise Mistake(*dict.fromkeys(problems), *suite.problems)
    return suite


def load_suite(path: Path) -> Suite:
    suite = read_suite(path)
    suite.require_sound()
    return suite
