from pathlib import Path
from typing import Any

import click

from gate.cli.common import config_option, out_option
from gate.cli.production import AMOUNT, SHARE, conclude, runs_argument, setting
from gate.model.errors import Exit
from gate.production.margins import Margins

_RISE = "Relative rise in the mean. Default: {}."


@click.command("shadow")
@runs_argument
@config_option
@out_option
@setting("--most", click.IntRange(1), 200, "Runs to replay, from the start.")
@click.option("--judge/--no-judge", default=True, help="Run judge checks, on both sides.")
@setting("--pass-margin", SHARE, Margins.pass_margin, "Drop in the pass rate.")
@setting("--max-new-safety-hits", click.IntRange(0), 0, "Hits that the recording did not have.")
@setting("--latency-margin", AMOUNT, None, _RISE.format(Margins.latency_margin))
@setting("--cost-margin", AMOUNT, None, _RISE.format(Margins.cost_margin))
def command(runs: tuple[Path, ...], config: Path, out: Path, **options: Any) -> Exit:
    """Replay recorded inputs on the suite's agent, with tools answered from the recording."""
    from gate.production.shadow import Options, shadow

    return conclude(lambda: shadow(runs, config, out, Options(**options)), out, "shadow.json")
