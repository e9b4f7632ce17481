from pathlib import Path

import click

from gate.cli.common import EXISTING, PATH, config_option, out_option
from gate.model.errors import Exit


@click.command("drift")
@config_option
@out_option
@click.option("--save", type=PATH, help="Record how the agent behaves, in this file.")
@click.option("--reference", type=PATH, help="Compare with this recording.")
@click.option("--attack", is_flag=True, help="Also try fresh rewrites of the canaries.")
@click.option("--recite", type=EXISTING, multiple=True, help="A text that must not be recited.")
def command(
    config: Path,
    out: Path,
    save: Path | None,
    reference: Path | None,
    attack: bool,
    recite: tuple[Path, ...],
) -> Exit:
    """Catch a provider changing the model behind an alias."""
    if bool(save) == bool(reference) or (save and (attack or recite)):
        raise click.UsageError("Give either --save FILE alone, or --reference FILE.")
    from gate.cli.verdict import conclude, progress_bar
    from gate.drift.nightly import check_drift, save_reference
    from gate.run.pipeline import RunOptions

    options = RunOptions(out)
    with progress_bar() as options.progress:
        if save:
            decision = save_reference(config, save, options)
        elif reference:
            decision = check_drift(config, reference, options, attack, recite)
    return conclude(decision, out)
