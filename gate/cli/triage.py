from pathlib import Path
from typing import Any

import click

from gate.cli.common import PATH, config_option, say
from gate.cli.production import max_cost_option, runs_argument, sample_option, setting
from gate.model.errors import Exit


@click.command("triage")
@runs_argument
@config_option
@click.option("--out", type=PATH, default=Path("drafts"), show_default=True, help="Outside evals/.")
@setting("--reruns", click.IntRange(0), 3, "Tries to reproduce each incident; 0 runs no agent.")
@setting("--most", click.IntRange(1), 50, "Incidents to take up, the most frequent first.")
@sample_option
@max_cost_option
@click.option(
    "--phone-region", default="US", show_default=True, help="Of numbers with no country code."
)
def command(runs: tuple[Path, ...], config: Path, out: Path, **options: Any) -> Exit:
    """Turn production failures into masked draft cases."""
    from gate.production.triage import Options, triage
    from gate.run.bench import run_async

    summary, status = run_async(triage(runs, config, out, Options(**options)))
    say(summary)
    return status
