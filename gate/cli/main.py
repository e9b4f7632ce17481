"""The executable: finds the command, and turns whatever ends it into an exit status."""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from gate import __version__
from gate.model.errors import Exit, Mistake

COMMANDS = {
    "init": "init",
    "validate": "validate",
    "try": "try_",
    "lock": "lock",
    "amend": "amend",
    "run": "run",
    "show": "show",
    "merge": "merge",
    "github": "github",
    "drift": "drift",
    "grade": "grade",
    "audit": "audit",
    "split": "split",
    "calibrate": "calibrate",
    "sheet": "sheet",
    "draft": "draft",
    "import": "import_",
    "monitor": "monitor",
    "triage": "triage",
    "adopt": "adopt",
    "shadow": "shadow",
    "release": "release",
}
_TESTING = {"run", "try", "github", "merge", "drift", "grade", "audit"}


class LazyGroup(click.Group):
    """Imports only the module of the command that was asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"gate.cli.{COMMANDS[cmd_name]}").command
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="agent-eval-gate")
def cli() -> None:
    """Decide whether a change to an LLM agent may merge.

    Exit status: 0 pass, 1 blocked, 2 mistake in the suite or the call, 3 inconclusive,
    4 fault of the gate.
    """


def _dispatch() -> int:
    from gate.cli.common import complain

    try:
        return int(cli.main(prog_name="agent-eval-gate", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        return Exit.MISTAKE
    except Mistake as mistake:
        is_test = not _TESTING.isdisjoint(sys.argv[1:2])
        complain(f"{mistake}" + "\nNothing was tested." * is_test)
        return Exit.MISTAKE
    except SystemExit:
        return Exit.FAULT  # click's answer to a reader that hung up
    except OSError as error:
        complain(f"The gate could not go on: {error}")
        return Exit.FAULT
    except BaseException as error:
        # click wraps an interrupt in Abort, and an EOFError too.
        if isinstance(error.__cause__ or error, KeyboardInterrupt):
            complain("Interrupted.")
            return Exit.INCONCLUSIVE
        complain(f"{_masked_traceback()}This is a fault of the gate, not of your agent.")
        return Exit.FAULT


def _masked_traceback() -> str:
    import traceback

    from gate.model.mask import Mask
    from gate.suite.environment import secret_values

    return Mask(secret_values()).text(traceback.format_exc())


def main() -> NoReturn:
    # Start-up and cases make long-lived objects, which the default threshold scans over and over.
    gc.set_threshold(500_000, 50, 50)
    # Other packages' pydantic plugins would see every case, and finding them takes time.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    status: int = Exit.FAULT
    try:
        status = _dispatch()
        sys.stdout.flush()
    finally:
        # Every file is closed by now; unloading the model client would take a tenth of a second.
        os._exit(status)
