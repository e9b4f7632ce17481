from pathlib import Path
from typing import Any

import click

from gate.cli.common import config_option, say
from gate.model.errors import Exit, Mistake
from gate.model.grade import worst

FILE = click.Path(path_type=Path, exists=True, dir_okay=False)


@click.command("calibrate")
@click.argument("labels", type=FILE)
@click.option(
    "--raters", default="", metavar="A,B,…", help="Label columns.  [default: human,judge]"
)
@click.option(
    "--scale",
    type=click.Choice(["nominal", "ordinal", "interval"]),
    default="nominal",
    show_default=True,
    help="What the labels are, for alpha.",
)
@click.option(
    "--weights",
    type=click.Choice(["quadratic", "linear"]),
    default="quadratic",
    show_default=True,
    help="For weighted kappa.",
)
@click.option("--positive", metavar="LABEL", help="What a guard looks for.  [default: yes]")
@click.option("--min-kappa", type=click.FloatRange(-1, 1), help="Exit 1 below this kappa.")
@click.option("--min-f1", type=click.FloatRange(0, 1), help="Exit 1 below this F1.")
@click.option(
    "--detector",
    type=click.Choice(["refusal", "clarify", "grounding"]),
    help="Score one of the gate's own detectors.",
)
@click.option("--text", default="output", show_default=True, help="The detector's reply column.")
@click.option("--sources", default="sources", show_default=True, help="Its sources column.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="The share that is grounded.")
@click.option("--run-judge", is_flag=True, help="Ask the suite's judge, whatever is recorded.")
@click.option("--criterion", help="What to judge by, for rows that name nothing.")
@click.option(
    "--probes",
    type=click.IntRange(0),
    default=30,
    show_default=True,
    help="Rows to probe; each takes two more calls.",
)
@click.option(
    "--save",
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help="Run the judge, and record its held-out agreement for policy.min_agreement.",
)
@click.option("--json", "json_output", is_flag=True, help="Print the figures as JSON.")
@config_option
def command(
    raters: str, threshold: float | None, save: str | None, json_output: bool, **given: Any
) -> Exit:
    """Measure a judge or a guard classifier against people's labels."""
    from gate.calibration.calibrate import Options, calibrate
    from gate.calibration.render import as_json, as_text
    from gate.model.checks import Grounded
    from gate.suite.table import column_name

    columns = [column_name(name) for name in raters.split(",") if name.strip()]
    if len(set(columns)) < len(columns):
        raise Mistake.of("--raters names a column twice", "name each once")
    if given["detector"] and (save is not None or given["run_judge"]):
        raise Mistake.of("--detector runs no judge", "leave out --save and --run-judge")
    if save and (not save.endswith(".json") or Path(save).resolve() == given["labels"].resolve()):
        raise Mistake.of(f"--save would overwrite {save}", "name a .json file of its own")
    options = Options(
        raters=columns,
        threshold=Grounded().at_least if threshold is None else threshold,
        save=save is not None,
        save_to=Path(save) if save else None,
        **given,
    )
    report = calibrate(options)
    if json_output:
        click.echo(as_json(report))
    else:
        say(as_text(report))
    status = worst([condition.status for condition in report.conditions])
    return {"pass": Exit.PASS, "fail": Exit.BLOCKED, "unknown": Exit.INCONCLUSIVE}[status]
