from pathlib import Path
from typing import Any

import click

from gate.cli.common import EXISTING, config_option, out_option
from gate.cli.production import OPEN_SHARE, POSITIVE, SHARE, conclude, setting
from gate.model.errors import Exit
from gate.production.margins import Margins

_ARM: dict[str, Any] = {"type": EXISTING, "required": True, "multiple": True, "metavar": "RUNS"}


@click.command("release")
@click.option("--control", help="Runs of the version in service. May be repeated.", **_ARM)
@click.option("--candidate", help="Runs of the new version. May be repeated.", **_ARM)
@config_option
@out_option
@setting("--pass-margin", OPEN_SHARE, Margins.pass_margin, "Drop in the pass rate.")
@setting("--slice-margin", OPEN_SHARE, Margins.slice_margin, "Drop in a slice's pass rate.")
@setting("--safety-margin", OPEN_SHARE, Margins.safety_margin, "Rise in the rate of safety hits.")
@setting("--latency-margin", POSITIVE, Margins.latency_margin, "Relative rise in median times.")
@setting("--tail-margin", POSITIVE, Margins.tail_margin, "Relative rise in tail times.")
@setting("--cost-margin", POSITIVE, Margins.cost_margin, "Relative rise in the mean cost.")
@setting("--min-requests", click.IntRange(30), Margins.min_requests, "In each arm, to promote.")
@setting("--min-slice-share", SHARE, Margins.min_slice_share, "Rarer slices delay no promotion.")
@setting("--alpha", OPEN_SHARE, Margins.alpha, "Chance of either wrong decision, over all looks.")
def command(
    control: tuple[Path, ...], candidate: tuple[Path, ...], config: Path, out: Path, **margins: Any
) -> Exit:
    """Promote (0), roll back (1) or keep collecting (3). Rerun it as data arrive."""
    from gate.production.release import release

    return conclude(
        lambda: release(control, candidate, config, Margins(**margins)), out, "release.json"
    )
