import signal
from pathlib import Path

import click

from gate.cli.common import config_option, out_option, say
from gate.model.errors import Exit


@click.command("show")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@config_option
@out_option
@click.option(
    "--trial", type=click.IntRange(min=1), metavar="N", help="Only trial N, counted from 1."
)
@click.option("--failed", is_flag=True, help="Only trials that failed or were not measured.")
def command(ids: tuple[str, ...], config: Path, out: Path, trial: int | None, failed: bool) -> Exit:
    """Print transcripts from a finished run.

    Shows the cases and canaries that you name, or all of them. Calls nothing.
    """
    from gate.report.finished import transcripts

    # `show | head` ends quietly, as any filter does.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    shown = False
    for text in transcripts(out, ids, trial, failed):
        click.echo(f"{text}\n")
        shown = True
    if not shown:
        say("None of these trials failed.")
    return Exit.PASS
