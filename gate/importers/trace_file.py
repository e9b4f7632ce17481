"""`import traces`: any recorded runs, written as the gate's own traces."""

from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, field
from gzip import GzipFile
from pathlib import Path

from gate.importers.recorded import run_adapter
from gate.importers.records import BrokenOff, Report
from gate.importers.runs import read_runs
from gate.model.errors import Mistake, Problem
from gate.model.plain_text import counted, some
from gate.model.wire import clip
from gate.store.files import replacing

MOST_REASONS = 5


@dataclass
class Imported:
    traces: int = 0
    unreadable: int = 0
    unscorable: Counter[str] = field(default_factory=Counter)


def import_traces(paths: list[Path], out: Path, report: Report) -> Imported:
    if out.is_dir():
        raise Mistake.of("--out is a folder", "name a file, such as traces.jsonl", out)
    if any(out.resolve().is_relative_to(path.resolve()) for path in paths):
        cause = "--out is among the files to read"
        raise Mistake.of(cause, "write to another place, so that no source is lost", out)
    imported, broken = Imported(), list[str]()

    def unreadable(problem: Problem) -> None:
        imported.unreadable += 1
        if isinstance(problem, BrokenOff):
            broken.append(str(problem.file))
        report(problem)

    with (
        replacing(out) as raw,
        GzipFile(out, "wb", fileobj=raw) if out.suffix == ".gz" else nullcontext(raw) as file,
    ):
        for run in read_runs(paths, unreadable):
            file.write(run_adapter().dump_json(run, exclude_none=True, warnings=False) + b"\n")
            imported.traces += 1
            if run.unavailable:
                reason, reasons = clip(run.unavailable, 200), imported.unscorable
                is_listed = reason in reasons or len(reasons) < MOST_REASONS
                reasons[reason if is_listed else "other reasons"] += 1
        if not imported.traces:
            fix = "give files in one of the formats of docs/importing.md"
            raise Mistake.of("no trace could be read, so nothing was written", fix)
    if broken:
        # Nothing in the written file tells a later `grade` or `release` that a part is missing.
        cause = f"holds {counted(imported.traces, 'trace')}, and lacks the rest of {some(broken)}"
        raise Mistake.of(cause, "export that again, or leave it out", out)
    return imported
