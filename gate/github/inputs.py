"""The Action's inputs, and its token."""

import ctypes
import os
from dataclasses import dataclass
from pathlib import Path

from gate.model.errors import Mistake, choice_hint
from gate.suite.environment import SHORTEST_SECRET, is_withheld

_MODES = ("auto", "gate", "drift", "merge")


def _variables(name: str) -> tuple[str, str]:
    """The runner keeps a name's hyphens; the host action, which goes through a shell, does not."""
    variable = f"INPUT_{name.upper()}"
    return variable, variable.replace("-", "_")


def given(name: str) -> str:
    return next(filter(None, (os.environ.get(each, "").strip() for each in _variables(name))), "")


def _forget(variable: str) -> None:
    """Blanks the value too: /proc shows children the environment that a process started with."""
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    if address := getenv(os.fsencode(variable)):
        ctypes.memset(address, 0, len(ctypes.string_at(address)))
    del os.environ[variable]


def take_token() -> str:
    """Takes the token out of the environment, under whatever name it stands there."""
    token = given("github-token") or os.environ.get("GITHUB_TOKEN", "").strip()
    names = (*_variables("github-token"), "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
    for variable, value in list(os.environ.items()):
        if variable in names or (len(token) >= SHORTEST_SECRET and token in value):
            _forget(variable)
        elif is_withheld(variable):
            # Another token may be a model's key. Set afresh, it no longer shows in /proc.
            _forget(variable)
            os.environ[variable] = value
    return token


def _flag(name: str) -> bool:
    value = given(name).lower() or "false"
    if value not in ("true", "false"):
        raise Mistake.of(f"the input '{name}' is {given(name)!r}", "write true or false")
    return value == "true"


@dataclass(frozen=True)
class Inputs:
    """Beside `config` and `out`, which are read first so that any mistake can be reported."""

    mode: str
    baseline: Path | None
    reference: Path | None
    shards: Path
    release: bool
    attack: bool

    @classmethod
    def read(cls, event: str) -> "Inputs":
        mode = given("mode").lower() or "auto"
        if mode not in _MODES:
            raise Mistake.of(f"the input 'mode' is {mode!r}", choice_hint(mode, _MODES))
        if mode == "auto":
            mode = "drift" if event == "schedule" else "gate"
        if given("shard") and mode != "gate":
            raise Mistake.of(f"mode {mode} does not run in shards", "set 'mode: gate' on a shard")
        return cls(
            mode=mode,
            baseline=Path(given("baseline")) if given("baseline") else None,
            reference=Path(given("reference")) if given("reference") else None,
            shards=Path(given("shards") or ".gate-shards"),
            release=_flag("release"),
            attack=_flag("attack"),
        )
