from pathlib import Path

import click

from gate.cli.common import PATH, config_option, out_option
from gate.model.errors import Exit


@click.command("merge")
@click.argument("shards", nargs=-1, required=True, type=PATH, metavar="DIR...")
@config_option
@out_option
def command(shards: tuple[Path, ...], config: Path, out: Path) -> Exit:
    """Decide from the shards of one run."""
    from gate.cli.verdict import conclude
    from gate.run.merge import merge_shards
    from gate.suite.load import read_suite

    return conclude(merge_shards(read_suite(config), list(shards), out), out)
