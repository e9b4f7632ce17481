import re
from pathlib import Path

import click

from gate.cli.common import EXISTING, config_option, out_option
from gate.model.errors import Exit, Mistake


def parse_shard(text: str | None) -> tuple[int, int] | None:
    if not text:
        return None
    parts = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not (parts and 1 <= int(parts[1]) <= int(parts[2])):
        raise Mistake.of(f"{text!r} is not a shard", "write it as I/N, counting from 1: 2/4")
    return int(parts[1]), int(parts[2])


@click.command("run")
@config_option
@out_option
@click.option("--base", metavar="REF", help="Trust this git ref's lock, as a pull request does.")
@click.option("--baseline", type=EXISTING, help="A result.json to compare with.")
@click.option("--record-baseline", is_flag=True, help="Run more trials, to serve as a baseline.")
@click.option("--shard", metavar="I/N", help="Run one part of the suite; `merge` decides.")
@click.option("--resume", is_flag=True, help="Keep the finished trials that are in --out.")
@click.option("--release", is_flag=True, help="Open the sealed cases, and use a release judge.")
@click.option("--max-cost", type=click.FloatRange(0, min_open=True), help="Stop at this many US$.")
def command(
    config: Path,
    out: Path,
    base: str | None,
    baseline: Path | None,
    record_baseline: bool,
    shard: str | None,
    resume: bool,
    release: bool,
    max_cost: float | None,
) -> Exit:
    """Check the lock, run the suite and the canaries, and decide."""
    from gate.cli.verdict import conclude, interrupted, progress_bar
    from gate.run.baselines import take_baseline
    from gate.run.git import local_base
    from gate.run.pipeline import RunOptions, run_gate
    from gate.suite.load import read_suite

    try:
        earlier = take_baseline(baseline, out)
        suite = read_suite(config)
        options = RunOptions(
            out=out,
            base=local_base(suite.root, base, out) if base else None,
            baseline=earlier,
            record_baseline=record_baseline,
            shard=parse_shard(shard),
            resume=resume,
            release=release,
            max_cost=max_cost,
        )
        with progress_bar() as options.progress:
            decision = run_gate(suite, options)
    except KeyboardInterrupt:
        decision = interrupted(out)
    return conclude(decision, out)
