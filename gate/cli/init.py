import os
import shlex
from pathlib import Path

import click

from gate.cli.common import config_option, say
from gate.model.errors import Exit
from gate.suite import DEFAULT_CONFIG

_NEXT = """
Next:
  agent-eval-gate run{option}      the lock, the suite and the canaries
  agent-eval-gate try{option}      transcripts, while you write cases
Then point `agent:` in {config} at your own agent, and run `agent-eval-gate lock`.
On GitHub, make the job a required check, and have CODEOWNERS cover .github/ and evals/."""


@click.command("init")
@config_option
@click.option("--solo", is_flag=True, help="You work alone: amendments need no approval.")
@click.option("--host", is_flag=True, help="The agent needs the runner's packages or services.")
@click.option("--shards", type=click.IntRange(1, 256), default=1, help="Split over this many jobs.")
def command(config: Path, solo: bool, host: bool, shards: int) -> Exit:
    """Write a sample suite, its lock and the workflows. Overwrites nothing."""
    from gate.scaffold.project import set_up

    for file, is_new in set_up(config, solo=solo, host=host, shards=shards).items():
        say(f"{'wrote' if is_new else 'kept '}  {os.path.relpath(file)}")
    option = "" if config == DEFAULT_CONFIG else f" --config {shlex.quote(str(config))}"
    say(_NEXT.format(config=config, option=option))
    return Exit.PASS
