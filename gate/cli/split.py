from pathlib import Path

import click

from gate.cli.common import config_option, say
from gate.model.errors import Exit
from gate.model.plain_text import counted

SHARE = click.FloatRange(0, 1, max_open=True)


@click.command("split")
@config_option
@click.option("--holdout", type=SHARE, required=True, help="The share to gate but never show.")
@click.option("--sealed", type=SHARE, default=0, help="The share to open only for a release.")
@click.option(
    "--to",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Move the hidden cases to DIR/holdout and DIR/sealed.",
)
def command(config: Path, holdout: float, sealed: float, to: Path | None) -> Exit:
    """Give a split to each case that has none, by slice. Prints only counts."""
    from gate.store.files import write_whole
    from gate.suite.load import load_suite
    from gate.suite.splitting import Shares, plan_splitting

    suite = load_suite(config)
    shares: Shares = {"holdout": holdout, "sealed": sealed}
    plan = plan_splitting(suite, shares, to)
    for path, text in plan.files.items():
        mode = path.stat().st_mode if path.exists() else None
        write_whole(path.resolve(), text)
        if mode:
            path.chmod(mode)
    for split, total in sorted(plan.total.items()):
        say(f"{split:<8}{counted(total, 'case'):>13}, {plan.new[split]:,} of them new")
    if not plan.files:
        say("Every case has its split already, and keeps it. Nothing changed.")
        return Exit.PASS
    for split in (split for split, share in shares.items() if share and not plan.total[split]):
        say(f"No case is {split}: the new cases are too few, or too like those in other splits.")
    if plan.moved:
        say(f"Moved {counted(plan.moved, 'case')} to {to}; `splits` in {config} points there.")
    say('The yardstick moved, so it needs an amendment: agent-eval-gate amend --why "…"')
    return Exit.PASS
