"""What the commands share. Each command returns its `Exit`."""

from pathlib import Path

import click

from gate.model.plain_text import for_log
from gate.suite import DEFAULT_CONFIG

PATH = click.Path(path_type=Path)
FOLDER = click.Path(path_type=Path, file_okay=False)
EXISTING = click.Path(path_type=Path, exists=True)

config_option = click.option(
    "--config", type=PATH, default=DEFAULT_CONFIG, show_default=True, help="The suite's config."
)
out_option = click.option(
    "--out", type=FOLDER, default=Path(".gate"), show_default=True, help="Folder for the results."
)


def say(text: str) -> None:
    click.echo(for_log(text))


def complain(text: str) -> None:
    click.echo(for_log(text), err=True)
