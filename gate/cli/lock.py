from pathlib import Path

import click

from gate.cli.common import config_option, say
from gate.model.errors import Exit, Mistake
from gate.model.plain_text import counted, some


@click.command("lock")
@config_option
def command(config: Path) -> Exit:
    """Write the hashes of the evaluator, the data and the metric."""
    from gate.lock.entries import changes_between, described, needs_amendment
    from gate.lock.file import read_lock, write_lock
    from gate.suite.load import load_suite

    suite = load_suite(config)
    try:
        before = read_lock(suite.layout)
    except Mistake:
        before = None  # Locking again is how a merge conflict in the lock is mended.
    after = write_lock(suite)
    say(f"Locked {counted(len(after), 'entry')} in {suite.layout.shown(suite.layout.lock)}.")
    if before and (moved := list(filter(needs_amendment, changes_between(before, after)))):
        say(f"The yardstick moved: {some([described(change) for change in moved])}.")
        say('If the old lock is on the base branch, record why: agent-eval-gate amend --why "…"')
    return Exit.PASS
