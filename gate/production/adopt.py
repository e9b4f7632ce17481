"""`adopt`: moves drafts into the suite and locks them, and locks nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from gate.lock.entries import changes_between, described
from gate.lock.file import current_entries, read_lock, write_lock
from gate.model.digest import digest_of
from gate.model.errors import Mistake, Problem, choice_hint
from gate.model.plain_text import some
from gate.store.case_files import write_cases
from gate.store.files import write_whole
from gate.suite.case_files import READERS
from gate.suite.config import require_outside_suite
from gate.suite.load import load_suite, read_suite
from gate.suite.suite import Suite
from gate.suite.text import read_text

_SUFFIXES = (".yaml", ".yml")


@dataclass
class Adopted:
    ids: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


def _read_drafts(path: Path) -> dict[Path, list[dict[str, Any]]]:
    drafts, problems = {}, list[Problem]()
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.suffix.lower() in _SUFFIXES and not file.name.startswith("."):
            cases = list(READERS[".yaml"](read_text(file, str(file)), str(file), problems))
            for line, case in cases:
                if not (isinstance(case, dict) and isinstance(case.get("id"), str)):
                    raise Mistake.of("not a case with an id", "start it with '- id: …'", file, line)
            drafts[file] = [case for _, case in cases]
    if not any(drafts.values()):
        raise Mistake.of("no drafts", "give the YAML that `triage` or `draft` wrote", path)
    return drafts


def _require_locked(suite: Suite) -> dict[str, str]:
    locked = read_lock(suite.layout)
    if locked is None:
        raise Mistake.of("no lock yet", "run `agent-eval-gate lock` first")
    if changes := changes_between(locked, current_entries(suite)):
        cause = f"the suite differs from its lock: {some([described(each) for each in changes])}"
        raise Mistake.of(cause, "restore, `lock` or `amend` that first; adopt locks only drafts")
    return locked


def _free_name(suite: Suite, draft: Path) -> Path:
    """In the first folder that the suite reads its cases from."""
    named = [suite.root / each for each in suite.config.cases or ()]
    beside = [
        Path(entry.file).absolute().parent for entry in suite.entries if not entry.case.hidden
    ]
    usual = [] if named else [suite.layout.config.parent / "cases"]
    folder = next(iter([*usual, *filter(Path.is_dir, named), *beside]), suite.layout.evals)
    names = (folder / f"{draft.stem}{f'-{n}' if n > 1 else ''}.yaml" for n in count(1))
    return next(name for name in names if not (name.exists() or name.is_symlink()))


def _lock_only(config: Path, locked: dict[str, str], ids: list[str]) -> Suite:
    grown = load_suite(config)
    keys = {entry.key for entry in grown.entries if entry.case.id in ids}
    changes = changes_between(locked, current_entries(grown))
    if len(keys) != len(ids) or {change.entry for change in changes} != keys:
        fix = "name a folder under 'cases:' in the config, so that a new file in it is read"
        raise Mistake.of("the drafts would not join the suite as cases", fix, config)
    write_lock(grown)
    return grown


def adopt(path: Path, ids: Sequence[str], config: Path) -> Adopted:
    """All of them or none. A draft's file goes once every case in it is in the suite."""
    suite = read_suite(config, needs_cases=False)
    require_outside_suite(path, suite.layout, suite.config)
    locked, drafts = _require_locked(suite), _read_drafts(path)
    if not set(suite.case_files).isdisjoint(file.absolute() for file in drafts):
        raise Mistake.of("the suite reads these already", "keep drafts in another folder", path)
    known = {case["id"] for cases in drafts.values() for case in cases}
    for name in set(ids) - known:
        raise Mistake.of(f"no draft has the id {name!r}", choice_hint(name, known), path)
    present, adopted = {entry.digest for entry in suite.entries}, Adopted()
    written: dict[Path, Path] = {}
    try:
        for file, cases in drafts.items():
            new = [c for c in cases if c["id"] in (ids or known) and digest_of(c) not in present]
            if not new:
                continue
            written[target := _free_name(suite, file)] = file
            if new == cases:
                write_whole(target, file.read_bytes())
            else:
                write_cases(target, new)
            adopted.ids += [case["id"] for case in new]
        grown = _lock_only(config, locked, adopted.ids)
    except BaseException as error:
        for target in written:
            target.unlink(missing_ok=True)
        if not isinstance(error, Mistake):
            raise
        sources = {suite.layout.shown(target): str(file) for target, file in written.items()}
        moved = (p._replace(file=sources.get(p.file or "", p.file)) for p in error.problems)
        raise Mistake(*moved) from None
    present = {entry.digest for entry in grown.entries}
    for file, cases in drafts.items():
        if cases and present.issuperset(map(digest_of, cases)):
            file.unlink()
    adopted.files = [suite.layout.shown(target) for target in written]
    return adopted
