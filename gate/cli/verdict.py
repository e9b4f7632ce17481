"""How a command that decides ends: with reports, a summary and an exit status."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from gate.decision.decide import verdict_of
from gate.model.decision import Condition, Decision
from gate.model.errors import Exit
from gate.report.files import write_reports
from gate.report.terminal import summary
from gate.run.scheduler import INTERRUPTED
from gate.store.results import write_result


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = "Trials", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, owed: bar.update(task, completed=done, total=owed)


def interrupted(out: Path) -> Decision:
    """The result of a run that was stopped before or after its trials."""
    decision = verdict_of([Condition("run", "unknown", INTERRUPTED)])
    write_result(decision, out)
    return decision


def exit_of(decision: Decision) -> Exit:
    """A shard that finished its work has nothing to decide."""
    has_finished = decision.verdict == "inconclusive" and not decision.run.stopped
    return Exit.PASS if decision.run.shard and has_finished else Exit.of(decision.verdict)


def conclude(decision: Decision, out: Path) -> Exit:
    write_reports(decision, out)
    # A reader such as `head` may hang up; the verdict stands.
    with suppress(BrokenPipeError):
        click.echo(summary(decision))
    return exit_of(decision)
