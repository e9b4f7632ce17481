"""Cases that stand twice, in one split or across the wall between two."""

from collections.abc import Iterator

from gate.audit.findings import Finding
from gate.model.case import Case
from gate.model.plain_text import counted
from gate.model.wire import dump
from gate.suite.similarity import near_duplicates
from gate.suite.suite import Entry


def _situation(case: Case) -> bytes:
    said = [" ".join(each["content"].casefold().split()) for turn in case.script for each in turn]
    staged = case.state, case.faults, case.fault_matrix, case.distractors, case.user
    return dump([case.split, said, case.context, case.vars, staged])


def duplicates(entries: list[Entry]) -> Iterator[Finding]:
    written = [entry for entry in entries if not entry.variant]
    firsts: dict[bytes, Entry] = {}
    pairs = ((entry, firsts.setdefault(_situation(entry.case), entry)) for entry in written)
    if copies := [
        (entry, f"same as {first.case.id}") for entry, first in pairs if first is not entry
    ]:
        reason = f"another case has the same input and fixture, for {counted(len(copies), 'case')}"
        fix = "merge their checks into one case, so that it counts once"
        yield Finding("duplicate", "warning", reason, fix).detailing(copies)
    if len({entry.case.split for entry in written}) == 1:
        return
    straddling = [
        written[place]
        for group in near_duplicates([entry.case for entry in written])
        if len({written[place].case.split for place in group}) > 1
        for place in group
    ]
    if straddling:
        reason = f"{len(straddling):,} cases have a near-duplicate in another split"
        fix = "put each such group in one split: tuning on one of them also tunes on its twin"
        yield Finding("near_duplicate", "warning", reason, fix).about(straddling)
