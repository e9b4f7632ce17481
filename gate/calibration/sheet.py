"""A blind sheet: a run's transcripts, with no verdict, for people to label."""

import csv
import io
import random
from collections.abc import Iterator
from pathlib import Path

from gate.calibration.labels import VERSION
from gate.grading.judge import STOCK_CRITERIA
from gate.grading.rag import documents_of
from gate.grading.subject import Subject
from gate.model import wire
from gate.model.case import Case
from gate.model.checks import Check, each_check
from gate.model.errors import Mistake
from gate.model.plain_text import for_sheet
from gate.model.trace import Trace
from gate.store.files import write_whole
from gate.store.trials import read_trials
from gate.suite.suite import Suite

COLUMNS = ("id", "criterion", "input", "sources", "steps", "output", "human", "risk")
STEP_FIELDS = ("type", "name", "args", "content", "error")


def _criteria(checks: list[Check]) -> list[str]:
    return list(dict.fromkeys(spec for kind, spec in each_check(checks) if kind == "judge"))


def _row(trace: Trace, case: Case, criterion: str) -> dict[str, str]:
    steps = trace.steps[:-1] if trace.steps[-1].type == "final_answer" else trace.steps
    shown = [
        {key: getattr(step, key) for key in STEP_FIELDS if getattr(step, key) is not None}
        for step in steps
    ]
    sources = documents_of(Subject(case, trace, trace.output))
    return {
        "criterion": STOCK_CRITERIA.get(criterion, criterion),
        "input": wire.as_text(trace.input or ""),
        "sources": wire.as_text(sources) if sources else "",
        "steps": wire.as_text(shown) if shown else "",
        "output": trace.output if steps is not trace.steps else "",
        "risk": case.risk,
    }


def _rows(run: Path, suite: Suite, criteria: list[str]) -> Iterator[dict[str, str]]:
    cases = {entry.case.id: entry.case for entry in suite.entries if not entry.case.hidden}
    seen = set()
    for trace, grade in read_trials(run):
        case = cases.get(trace.case)
        if case is None or grade.role == "canary" or not trace.steps or trace.unavailable:
            continue
        asked = criteria or _criteria([*suite.config.checks, *case.all_checks])
        for number, criterion in enumerate(asked, start=1):
            row = _row(trace, case, criterion)
            if (digest := hash(tuple(row.values()))) not in seen:
                seen.add(digest)
                yield {"id": f"{trace.case}/{trace.trial}/{number}", **row}


def write_sheet(run: Path, suite: Suite, criteria: list[str], size: int, out: Path) -> int:
    """A random sample in random order, with no row twice. Returns the number of rows."""
    if out.exists():
        raise Mistake.of("exists, and may hold labels", "move it, or give another --out", out)
    chance = random.Random(0)
    rows: list[dict[str, str]] = []
    for count, row in enumerate(_rows(run, suite, criteria)):
        place = chance.randint(0, count)
        if count < size:
            rows.insert(place, row)
        elif place < size:
            rows[place] = row
    if not rows:
        fix = "give the folder of a finished run, and --criterion if its cases have no judge check"
        raise Mistake.of("no transcript to label", fix, run)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*COLUMNS, "sheet_version"])
    writer.writerows([*(for_sheet(row.get(name, "")) for name in COLUMNS), VERSION] for row in rows)
    # Without the byte-order mark, Excel reads UTF-8 as a local code page.
    write_whole(out, text.getvalue().encode("utf-8-sig"))
    return len(rows)
