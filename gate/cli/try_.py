from collections import Counter
from pathlib import Path

import click

from gate.cli.common import EXISTING, PATH, config_option, say
from gate.model.errors import Exit
from gate.model.plain_text import counted


@click.command("try")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@config_option
@click.option("--out", type=PATH, default=Path(".gate/try"), show_default=True)
@click.option("--trials", type=click.IntRange(1, 1000), default=1, help="Trials of each case.")
@click.option("--model", "models", multiple=True, help="A model to try. Repeat to compare.")
@click.option("--prompt", "prompts", type=EXISTING, multiple=True, help="A system prompt file.")
@click.option("--agent", "agents", multiple=True, metavar="FILE:FUNCTION", help="A Python agent.")
def command(
    ids: tuple[str, ...],
    config: Path,
    out: Path,
    trials: int,
    models: tuple[str, ...],
    prompts: tuple[Path, ...],
    agents: tuple[str, ...],
) -> Exit:
    """Run cases and show their transcripts. Needs no lock, gives no verdict."""
    from gate.cli.verdict import progress_bar
    from gate.model.grade import Grade
    from gate.model.trace import Trace
    from gate.report.side_by_side import side_by_side, side_by_side_page
    from gate.report.transcript import transcript
    from gate.run.trying import arms_of, try_arms
    from gate.store.files import write_whole
    from gate.suite.load import load_suite

    arms = arms_of(load_suite(config), models, prompts, agents)
    seen: Counter[str] = Counter()

    def show(trace: Trace, grade: Grade) -> None:
        seen[grade.trial.status] += 1
        if len(arms) == 1:
            click.echo(transcript(trace, grade.checks) + "\n")

    if len(arms) == 1:
        try_arms(arms, ids, trials, out, show)
        tally = f"{seen['pass']} passed, {seen['fail']} failed"
        tally += f", {seen['unknown']} unknown" if seen["unknown"] else ""
        say(f"{counted(seen.total(), 'trial')}: {tally}.")
        return Exit.PASS if seen["pass"] or seen["fail"] else Exit.INCONCLUSIVE
    with progress_bar() as progress:
        try_arms(arms, ids, trials, out, show, progress)
    write_whole(out / "report.html", side_by_side_page(arms))
    click.echo(side_by_side(arms))
    say(f"\nThe replies are in {out / 'report.html'}.")
    return Exit.PASS
