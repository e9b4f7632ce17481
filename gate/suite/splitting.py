"""Gives each new case its split, and works out the files that say so. It writes nothing."""

import json
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from gate.model.case import Case, Split
from gate.model.digest import digest_of
from gate.model.errors import Mistake, Problem
from gate.suite.case_files import READERS
from gate.suite.case_text import BOM, FORMATS, Splits, YamlText, newline_of
from gate.suite.paths import expand
from gate.suite.similarity import near_duplicates
from gate.suite.suite import Entry, Suite
from gate.suite.text import decode

Shares = dict[Split, float]
_MOST_SEEN_FIRST: tuple[Split, ...] = ("dev", "holdout", "sealed")


def _settled(case: Case, waived: set[str]) -> Split | None:
    """Waivers and the report on capability cases name their cases, so those stay in sight."""
    if "split" in case.model_fields_set:
        return case.split
    return "dev" if case.suite == "capability" or case.id in waived else None


def assign(cases: list[Case], shares: Shares, waived: set[str]) -> list[Split]:
    """A split that is written stays. The rest fill each slice's shares, in the order of a hash."""
    splits = [_settled(case, waived) for case in cases]
    free: dict[str, list[list[int]]] = defaultdict(list)
    for group in near_duplicates(cases):
        taken = {splits[place] for place in group}
        if joined := next((split for split in _MOST_SEEN_FIRST if split in taken), None):
            for place in group:
                splits[place] = splits[place] or joined
        else:
            free[min(cases[place].slice or "" for place in group)].append(group)
    sizes = Counter(case.slice or "" for case in cases)
    held = Counter((case.slice or "", split) for case, split in zip(cases, splits, strict=True))
    # What rounding leaves over goes to the next slice, or many small ones would hide nothing.
    carried = dict.fromkeys(shares, 0.0)
    for name in sorted(free):
        owed = {each: shares[each] * sizes[name] - held[name, each] for each in shares}
        owed = {each: owed[each] + carried[each] for each in shares}
        groups = sorted(free[name], key=lambda group: min(digest_of(cases[at].id) for at in group))
        for group in groups if held[name, "dev"] else groups[1:]:
            split = max(owed, key=owed.__getitem__)
            if owed[split] >= len(group) / 2:
                owed[split] -= len(group)
                for place in group:
                    splits[place] = split
        carried = {each: max(-1, min(1, rest)) for each, rest in owed.items()}
    return [split or "dev" for split in splits]


@dataclass
class Splitting:
    """`files` is in the order in which to write them, so that a case is always somewhere."""

    total: Counter[Split]
    new: Counter[Split]
    moved: int = 0
    files: dict[Path, str] = field(default_factory=dict)


def _cases_in(text: str, suffix: str) -> list[Any] | None:
    problems: list[Problem] = []
    try:
        cases = [raw for _, raw in READERS[suffix](decode(text.encode(), ""), "", problems)]
    except Mistake:
        return None
    return None if problems else cases


def _as_typed(file: Path) -> tuple[str, str]:
    """The byte-order mark, if any, and the text with its own line endings."""
    text = file.read_bytes().decode()
    return BOM * text.startswith(BOM), text.removeprefix(BOM)


def _edited(file: Path, name: str, marks: Splits, leaving: Splits) -> dict[str | None, str]:
    """The file's new text under None, and the text that leaves it under its split."""
    suffix, (bom, text) = file.suffix.lower(), _as_typed(file)
    cases = _cases_in(text, suffix) or []
    meant = [case | {"split": marks[at]} if at in marks else case for at, case in enumerate(cases)]
    places: dict[str | None, list[int]] = {None: []}
    for place in range(len(cases)):
        places.setdefault(leaving.get(place), []).append(place)
    texts: dict[str | None, str] = {None: FORMATS[suffix](text).marked(marks)}
    if _cases_in(texts[None], suffix) != meant:
        fix = "write `split:` into its cases yourself"
        raise Mistake.of("a split cannot be added here without changing a case", fix, name)
    if leaving:
        cut = FORMATS[suffix](texts[None]).cut()
        texts = {split: cut.text_of(its) for split, its in places.items()}
        if any(_cases_in(texts[s], suffix) != [meant[at] for at in places[s]] for s in places):
            cause = "its cases cannot be parted, as when they share a YAML anchor"
            raise Mistake.of(cause, "spell the anchors out, or leave out --to", name)
    return {split: bom + text for split, text in texts.items()}


def _unused(folder: Path, file: Path, taken: dict[Path, str]) -> Path:
    """The name is a number: that of the old file could be a case's id."""
    paths = (folder / f"cases-{number}{file.suffix}" for number in count(1))
    return next(path for path in paths if not (path in taken or os.path.lexists(path)))


def _config_naming(suite: Suite, folders: dict[str, Path]) -> str | None:
    """The config, with `splits` pointing at the folders. None where it does already."""
    missing = {}
    for split, folder in folders.items():
        if (named := getattr(suite.config.splits, split)) is None:
            missing[split] = json.dumps(suite.layout.name(folder), ensure_ascii=False)
        elif (suite.root / os.path.expandvars(named)).resolve() != folder.resolve():
            cause = f"the {split} cases are kept at {named}, not at {suite.layout.name(folder)}"
            fix = f"give --to the folder that holds the folder {split}/, or change this setting"
            raise Mistake(suite.source.problem(cause, fix, "splits", split))
    if not missing:
        return None
    bom, text = _as_typed(suite.layout.config)
    config = YamlText(text)
    entries = ", ".join(f"{split}: {path}" for split, path in missing.items())
    sections = {key.value: value for key, value in config.root.value}
    if "splits" not in sections and not config.root.flow_style and "\n..." not in text:
        newline = newline_of(text)
        return f"{bom}{text}{newline * (not text.endswith(newline))}splits: {{{entries}}}{newline}"
    if len(missing) == 1 and "splits" in sections and sections["splits"].value:
        at, addition = config.insertion(sections["splits"], entries)
        return bom + text[:at] + addition + text[at:]
    cause = "`splits` cannot be filled in as the config is laid out"
    raise Mistake(suite.source.problem(cause, "write one key a line, with no `splits`", "splits"))


def _kept_apart(suite: Suite) -> set[Path]:
    patterns = (os.path.expandvars(pattern) for _, pattern in suite.config.splits if pattern)
    return {file for pattern in patterns for file in expand(suite.root, pattern)}


def plan_splitting(suite: Suite, shares: Shares, to: Path | None) -> Splitting:
    """With `to`, the hidden cases leave their files for a folder of each split's name there."""
    if not sum(shares.values()) < 1:
        raise Mistake.of("the shares leave no dev case", "keep their sum under 1")
    if suite.sealed_absent and shares.get("sealed"):
        cause, fix = "the sealed cases are not here to be counted", "check them out first"
        raise Mistake(suite.source.problem(cause, fix, "splits", "sealed"))
    entries = [entry for entry in suite.entries if not entry.variant]
    waivers = {waiver.id for waiver in suite.config.policy.waivers}
    waived = {entry.parent or entry.case.id for entry in suite.entries if entry.case.id in waivers}
    splits = assign([entry.case for entry in entries], shares, waived)
    by_file: dict[str, list[tuple[Entry, Split]]] = defaultdict(list)
    for pair in zip(entries, splits, strict=True):
        by_file[pair[0].file].append(pair)
    plan, apart = Splitting(Counter(splits), Counter()), _kept_apart(suite)
    sources: dict[Path, str] = {}
    folders: dict[str, Path] = {}
    for name, pairs in by_file.items():
        file = Path(os.path.abspath(name))
        marks = {e.index: split for e, split in pairs if "split" not in e.case.model_fields_set}
        leaving = {e.index: split for e, split in pairs if to and split != "dev"}
        if file in apart or not (marks or leaving):
            continue
        plan.new.update(marks.values())
        plan.moved += len(leaving)
        for split, text in _edited(file, name, dict(marks), dict(leaving)).items():
            if to and split:
                folders[split] = Path(os.path.abspath(to / split))
                plan.files[_unused(folders[split], file, plan.files)] = text
            else:
                sources[file] = text
    if config := _config_naming(suite, folders):
        plan.files[suite.layout.config] = config
    plan.files |= sources
    return plan
