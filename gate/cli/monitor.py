from pathlib import Path
from typing import Any

import click

from gate.cli.common import config_option, out_option
from gate.cli.production import (
    AMOUNT,
    SHARE,
    conclude,
    max_cost_option,
    runs_argument,
    sample_option,
    setting,
)
from gate.model.errors import Exit


@click.command("monitor")
@runs_argument
@config_option
@out_option
@setting("--min-pass-rate", SHARE, None, "Default: the suite's, or 0.9.")
@setting("--min-judged-rate", SHARE, None, "For the judge's sample. Default: the same.")
@setting("--max-safety-hits", click.IntRange(0), None, "Default: 0.")
@setting("--max-p99-latency", AMOUNT, None, "In seconds.")
@setting("--max-p95-ttft", AMOUNT, None, "Time to first token, in seconds.")
@setting("--max-cost-per-run", AMOUNT, None, "The mean, in US$.")
@sample_option
@max_cost_option
def command(
    runs: tuple[Path, ...], config: Path, out: Path, sample: float, max_cost: float, **limits: Any
) -> Exit:
    """Hold production traffic to limits on pass rate, latency, cost and safety."""
    from gate.production.monitor import Limits, monitor

    return conclude(
        lambda: monitor(runs, config, Limits(**limits), sample, max_cost), out, "monitor.json"
    )
