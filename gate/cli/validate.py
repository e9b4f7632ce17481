from pathlib import Path

import click

from gate.cli.common import config_option, say
from gate.model.errors import Exit
from gate.model.plain_text import counted


@click.command("validate")
@config_option
def command(config: Path) -> Exit:
    """Report every mistake in the suite. Calls nothing."""
    from gate.model.canary import Plant
    from gate.suite.canaries import load_canaries, load_secrets
    from gate.suite.environment import PLACEHOLDER
    from gate.suite.load import load_suite

    suite = load_suite(config)
    canaries = []
    if suite.config.canary.enabled:
        canaries = load_canaries(suite.root, suite.config.canary, Plant.fresh())
        # Variables are often set only where the gate runs, so each stands in for itself here.
        named = PLACEHOLDER.findall(" ".join(suite.config.canary.secrets))
        load_secrets(suite.root, suite.config.canary, dict.fromkeys(named, "set-elsewhere"))
    cases = counted(len(suite.entries), "case")
    say(f"The suite is valid: {cases}, {counted(len(canaries), 'canary')}.")
    return Exit.PASS
