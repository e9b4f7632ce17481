"""What the commands on production traffic share."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gate.cli.common import EXISTING, say
from gate.model.errors import Exit

if TYPE_CHECKING:
    from gate.production.findings import Findings

Command = TypeVar("Command", bound=Callable[..., Any])


class _Range(click.FloatRange):
    """click lets `nan` through any range, and no figure is past a limit of nan."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if number < 1e100 else self.fail(f"{value} is not a number.", param, ctx)


SHARE = _Range(0, 1)
OPEN_SHARE = _Range(0, 1, min_open=True, max_open=True)
AMOUNT = _Range(0)
POSITIVE = _Range(0, min_open=True)

runs_argument = click.argument("runs", nargs=-1, required=True, type=EXISTING)


def setting(
    name: str, kind: "click.ParamType[Any]", default: float | None, text: str
) -> Callable[[Command], Command]:
    return click.option(name, type=kind, default=default, show_default=True, help=text)


sample_option = setting("--sample", SHARE, 0.05, "Share of the runs that the judge sees.")
max_cost_option = setting("--max-cost", POSITIVE, 1.0, "US$ that the judge may spend.")


def conclude(work: Callable[[], Coroutine[Any, Any, "Findings"]], out: Path, name: str) -> Exit:
    from gate.production.findings import cleared
    from gate.run.bench import run_async

    file = cleared(out, name)
    found = run_async(work())
    found.write(file)
    say(f"{found.summary()}\n\nResult: {file}")
    return Exit.of(found.verdict)
