"""The base branch, as the lock needs it. Git or GitHub supplies it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gate.model.decision import LockChange


@dataclass(frozen=True)
class Approval:
    granted: bool
    reason: str


@dataclass(frozen=True)
class Base:
    """`read` gives a file's bytes at the base commit, or None where it has no such file.

    `read` takes, and `changed` holds, paths relative to the project root; files elsewhere in the
    repository start with `../`. `changed` is None when the list is not known in full. `approve`
    is asked about amended changes and the local files behind them; it is None where no reviews
    exist, as in a local run.
    """

    commit: str
    read: Callable[[str], bytes | None]
    changed: list[str] | None
    approve: Callable[[list[LockChange], list[Path]], Approval] | None = None
