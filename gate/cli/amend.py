from datetime import date
from pathlib import Path

import click

from gate.cli.common import config_option, say
from gate.model.errors import Exit, Mistake


@click.command("amend")
@config_option
@click.option("--why", required=True, help="Why the yardstick should move.")
@click.option("--what", help="What changed. Worked out when left out.")
@click.option("--effect", help="The effect on earlier results. Worked out when left out.")
@click.option("--base", metavar="REF", help="The branch to compare with. Default: HEAD.")
def command(config: Path, why: str, what: str | None, effect: str | None, base: str | None) -> Exit:
    """Record a change to the yardstick, and lock."""
    from gate.lock.amendments import amend
    from gate.lock.file import read_lock
    from gate.lock.verify import base_lock
    from gate.run.git import head_commit, local_base
    from gate.suite.load import load_suite

    suite = load_suite(config)
    ref = base or head_commit(suite.root)
    trusted = base_lock(suite.layout, local_base(suite.root, ref)) if ref else None
    if trusted is None and not base:
        trusted = read_lock(suite.layout)
    if trusted is None:
        raise Mistake.of("there is no earlier lock to amend", "run `agent-eval-gate lock`")
    file = amend(suite, trusted, why, what, effect, date.today())
    say(f"Wrote {suite.layout.shown(file)} and locked. Commit both.")
    return Exit.PASS
