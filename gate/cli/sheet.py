from pathlib import Path

import click

from gate.cli.common import PATH, config_option, say
from gate.model.errors import Exit
from gate.model.plain_text import counted


@click.command("sheet")
@click.argument(
    "run", type=click.Path(path_type=Path, exists=True, file_okay=False), default=".gate"
)
@click.option("--out", type=PATH, default="labels.csv", show_default=True, help="The sheet.")
@click.option("--size", type=click.IntRange(1), default=100, show_default=True, help="Most rows.")
@click.option("--criterion", multiple=True, help="Ask this, not the cases' judge checks.")
@config_option
def command(run: Path, out: Path, size: int, criterion: tuple[str, ...], config: Path) -> Exit:
    """Export a run's transcripts, with no verdicts, for people to label."""
    from gate.calibration.sheet import write_sheet
    from gate.suite.load import load_suite

    rows = write_sheet(run, load_suite(config), list(criterion), size, out)
    say(f"Wrote {counted(rows, 'row')} to {out}. Put pass or fail in the 'human' column, then run:")
    say(f"  agent-eval-gate calibrate {out}")
    return Exit.PASS
