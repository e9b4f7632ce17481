from pathlib import Path

import click

from gate.cli.common import EXISTING, config_option, say
from gate.model.errors import Exit
from gate.model.plain_text import counted, some


@click.command("adopt")
@click.argument("drafts", type=EXISTING)
@click.argument("ids", nargs=-1)
@config_option
def command(drafts: Path, ids: tuple[str, ...], config: Path) -> Exit:
    """Move drafts that you have read into the suite, and lock them."""
    from gate.production.adopt import adopt

    adopted = adopt(drafts, ids, config)
    if adopted.ids:
        say(f"Adopted and locked {counted(len(adopted.ids), 'case')}: {some(adopted.files)}.")
        say("Commit that with the lock.")
    else:
        say("The suite has these cases already.")
    return Exit.PASS
