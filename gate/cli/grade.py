from functools import partial
from pathlib import Path

import click

from gate.cli.common import EXISTING, config_option, out_option
from gate.model.errors import Exit, Mistake


@click.command("grade")
@click.argument("runs", nargs=-1, required=True, type=EXISTING)
@config_option
@out_option
@click.option("--baseline", type=EXISTING, help="A result.json to compare with.")
def command(runs: tuple[Path, ...], config: Path, out: Path, baseline: Path | None) -> Exit:
    """Grade recorded runs and decide. Needs no evals/."""
    from gate.cli.verdict import conclude
    from gate.importers.runs import read_runs
    from gate.run.baselines import take_baseline
    from gate.run.recorded import grade_recorded
    from gate.store.trials import TRACES

    paths = list({path.resolve(): path for path in runs}.values())
    written = (out / TRACES).resolve()
    if any(path.resolve() in (written, *written.parents) for path in paths):
        raise Mistake.of(f"the results in {out} would replace these runs", "choose another --out")
    earlier = take_baseline(baseline, out)
    return conclude(grade_recorded(partial(read_runs, paths), config, out, earlier), out)
