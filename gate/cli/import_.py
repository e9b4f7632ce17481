"""`import`: other tools' files, converted."""

from pathlib import Path

import click

from gate.cli.common import EXISTING, PATH, complain, config_option, say
from gate.model.errors import Exit
from gate.model.plain_text import counted


@click.group()
def command() -> None:
    """Convert other tools' traces and tests."""


@command.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING)
@click.option("--out", type=PATH, required=True, help="The file to write, one trace a line.")
@config_option
def traces(files: tuple[Path, ...], out: Path, config: Path) -> Exit:
    """Convert OTLP JSON, Langfuse exports and OpenAI transcripts to traces."""
    from gate.importers.trace_file import import_traces

    imported = import_traces(list(files), out, lambda problem: complain(str(problem)))
    say(f"Read {counted(imported.traces, 'trace')} into {out}.")
    for reason, count in imported.unscorable.most_common():
        say(f"  {count:,} can neither pass nor fail: {reason}")
    if imported.unreadable:
        say(f"{counted(imported.unreadable, 'record')} could not be read; each is named above.")
    return Exit.PASS


@command.command()
@click.argument("source", metavar="CONFIG", type=EXISTING)
@click.option("--json", "as_json", is_flag=True, help="Print the counts and leftovers as JSON.")
@config_option
def promptfoo(source: Path, as_json: bool, config: Path) -> Exit:
    """Write a suite from a promptfoo config, and list what has no equivalent."""
    from gate.importers.promptfoo.suite import import_promptfoo

    moved = import_promptfoo(source, config)
    if as_json:
        click.echo(moved.as_json())
    else:
        say(moved.summary())
    return Exit.PASS
