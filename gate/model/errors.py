"""Mistakes in what the user gave us, and the exit statuses."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple


class Exit(IntEnum):
    PASS = 0
    BLOCKED = 1
    MISTAKE = 2
    INCONCLUSIVE = 3
    FAULT = 4

    @classmethod
    def of(cls, verdict: str) -> "Exit":
        return cls[verdict.upper()]


class Problem(NamedTuple):
    cause: str
    fix: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line) if part)
        return f"{place} {self.cause}\n  fix: {self.fix}".lstrip()


class Mistake(Exception):
    """The suite or the call is wrong, so nothing was measured."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems

    @classmethod
    def of(cls, cause: str, fix: str, file: object = None, line: int | None = None) -> "Mistake":
        return cls(Problem(cause, fix, None if file is None else str(file), line))


class Unavailable(Exception):
    """Something other than the agent failed, so the trial says nothing about the agent."""

    def __init__(self, reason: str, *, retry: bool = True, wait: float | None = None) -> None:
        super().__init__(reason)
        self.retry = retry
        self.wait = wait


class Halt(Unavailable):
    """No further call can succeed: a bad key, a spent quota, an endpoint that stays down."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, retry=False)


class AgentFailed(Exception):
    """The agent crashed, hung or broke a limit. The trial fails."""


def nearest(word: str, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), list(choices), n=1)), None)


def choice_hint(word: str, choices: Iterable[str]) -> str:
    """How to mend a name that is not one of the choices."""
    names = sorted(choices)
    close = nearest(word, names)
    return f"rename it to '{close}'" if close else f"use one of: {', '.join(names)}"
