"""What past results say about the cases."""

from collections.abc import Iterator
from pathlib import Path

from gate.audit.findings import Finding, Report
from gate.lock.file import current_entries
from gate.model.decision import Decision
from gate.model.errors import Mistake
from gate.model.plain_text import counted
from gate.run.fingerprints import Yardsticks
from gate.store.results import RESULT, read_result
from gate.suite.suite import Entry, Suite

TRIALS_TO_SUSPECT = 3
TRIALS_TO_PROMOTE = 5


def past_results(named: list[Path], last: Path, report: Report) -> list[Decision]:
    """Oldest first. A last result that nobody asked for must not stop the audit."""
    results = [read_result(path) for path in named]
    if (last / RESULT).is_file():
        try:
            results.append(read_result(last))
        except Mistake as mistake:
            report.notes.append(f"The last run's result was left out: {mistake.problems[0].cause}.")
    return sorted(results, key=lambda result: result.run.date or "")


def _records(suite: Suite, results: list[Decision]) -> Iterator[tuple[Entry, list[bool]]]:
    """Each dev case's measured trials under today's yardstick, oldest first and each once."""
    trials: dict[tuple[str, str | None], dict[object, bool]] = {}
    for result in results:
        # A run in which nothing passed says that the agent was broken, and nothing of a case.
        if not any(trial.status == "pass" for case in result.cases for trial in case.trials):
            continue
        for case in result.cases:
            trials.setdefault((case.id, case.digest), {}).update(
                (trial.trace or id(trial), trial.status == "pass")
                for trial in (*case.trials, *case.reruns)
                if trial.status != "unknown"
            )
    lock = current_entries(suite)
    yardsticks = [Yardsticks(suite, lock, judged=judged) for judged in (False, True)]
    for entry in suite.entries:
        if not entry.case.hidden:
            digests = dict.fromkeys(each.of(entry) for each in yardsticks)
            yield entry, [ok for d in digests for ok in trials.get((entry.case.id, d), {}).values()]


def history(suite: Suite, results: list[Decision]) -> Iterator[Finding]:
    records = list(_records(suite, results)) if results else []
    if hopeless := [
        (entry, f"0 of {len(passes)} trials passed")
        for entry, passes in records
        if len(passes) >= TRIALS_TO_SUSPECT and not any(passes)
    ]:
        reason = f"{counted(len(hopeless), 'case')} never passed in past results"
        fix = "suspect the case: read a transcript with `agent-eval-gate try ID`"
        yield Finding("never_passes", "warning", reason, fix).detailing(hopeless)
    if ready := [
        entry
        for entry, passes in records
        if entry.case.suite == "capability"
        and sum(passes[-TRIALS_TO_PROMOTE:]) == TRIALS_TO_PROMOTE
    ]:
        cases = counted(len(ready), "capability case")
        reason = f"{cases} passed the last {TRIALS_TO_PROMOTE} trials, and nothing guards that"
        fix = "set `suite: regression`"
        yield Finding("ready_to_promote", "warning", reason, fix).about(ready)
