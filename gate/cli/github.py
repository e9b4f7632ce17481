from pathlib import Path

import click

from gate.cli.common import config_option, out_option
from gate.model.errors import Exit, Mistake, Problem


@click.command("github")
@config_option
@out_option
def command(config: Path, out: Path) -> Exit:
    """The Action's entry point: read INPUT_* and GITHUB_*, decide, comment and set outputs."""
    from gate.github.inputs import given, take_token

    token = take_token()

    from gate.cli.run import parse_shard
    from gate.cli.verdict import conclude, interrupted
    from gate.github.action import Action

    action = Action(token, Path(given("config") or config), Path(given("out") or out))
    try:
        try:
            decision = action.decide(parse_shard(given("shard")))
        except KeyboardInterrupt:
            decision = interrupted(action.out)
        status = conclude(decision, action.out)
    except Mistake as mistake:
        raise action.publish_failure(mistake.problems) from None
    except Exception as fault:
        cause = f"the gate itself failed with {type(fault).__name__}"
        action.publish_failure((Problem(cause, "the job's log has the details"),))
        raise
    action.publish(decision)
    return status
