from pathlib import Path

import click

from gate.cli.common import EXISTING, config_option, out_option, say
from gate.model.errors import Exit


@click.command("audit")
@config_option
@out_option
@click.option("--judge", is_flag=True, help="Ask the judge where code cannot decide. This is paid.")
@click.option(
    "--history",
    type=EXISTING,
    multiple=True,
    metavar="RESULT…",
    help="Past result.json files, read beside the last run's.",
)
@click.argument("more", nargs=-1, type=EXISTING, metavar="")
def command(
    config: Path, out: Path, judge: bool, history: tuple[Path, ...], more: tuple[Path, ...]
) -> Exit:
    """Test the suite itself. Never starts your agent."""
    from gate.audit.audit import AUDIT, audit
    from gate.audit.render import render
    from gate.run.bench import mask_for
    from gate.suite.load import load_suite

    # Click gives an option one value, so the rest of a shell's expansion arrives as arguments.
    if more and not history:
        raise click.UsageError(f"unexpected argument {more[0]}; past results follow --history")
    (out / AUDIT).unlink(missing_ok=True)
    suite = load_suite(config)
    report = audit(suite, out, [*history, *more], judge=judge)
    say(mask_for(suite.config).text(render(report)))
    return report.exit
