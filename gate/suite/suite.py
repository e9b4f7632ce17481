"""A suite, as read from disk."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gate.model.case import Case
from gate.model.checks import Check, JsonSchema, each_check
from gate.model.config import Config
from gate.model.errors import Mistake, Problem
from gate.suite.config import ConfigFile, Layout
from gate.suite.paths import expand, walk
from gate.suite.yaml_reader import Place


@dataclass(slots=True)
class Entry:
    """A case and where it was written. A variant shares the `key` and `digest` of its parent."""

    case: Case
    file: str
    line: int
    index: int
    locate: Callable[[int, int, Place], int]
    key: str
    digest: str
    kinds: frozenset[str]
    parent: str | None = None
    variant: str | None = None

    def problem(self, cause: str, fix: str, *place: str | int) -> Problem:
        line = self.locate(self.index, self.line, place)
        if self.case.hidden:
            return hidden_problem(self.file, line)
        return Problem(f"{cause} in case {self.case.id!r}", fix, self.file, line)


def hidden_problem(file: str, line: int | None) -> Problem:
    fix = "mend that line, or set the case's split to dev for a moment to see the cause"
    return Problem("a mistake in a case that is never shown", fix, file, line)


@dataclass
class Suite:
    """`sealed_absent` says that the sealed cases live elsewhere and are not on this machine."""

    source: ConfigFile
    config: Config
    entries: list[Entry]
    case_files: list[Path]
    sealed_absent: bool = False
    problems: list[Problem] = field(default_factory=list)

    @property
    def layout(self) -> Layout:
        return self.source.layout

    @property
    def root(self) -> Path:
        return self.source.layout.root

    def require_sound(self) -> None:
        if self.problems:
            raise Mistake(*self.problems)

    def uses(self, *kinds: str) -> bool:
        return not self._kinds.isdisjoint(kinds)

    @cached_property
    def _kinds(self) -> frozenset[str]:
        everywhere = frozenset(kind for kind, _ in each_check(self.config.checks))
        return everywhere.union(*{entry.kinds for entry in self.entries})

    def checks_of(self, *kinds: str) -> Iterator[Check]:
        """The checks of every case that has one of these kinds, and the suite's own."""
        yield from self.config.checks
        if self.uses(*kinds):
            for entry in self.entries:
                if not entry.kinds.isdisjoint(kinds):
                    yield from entry.case.all_checks

    @cached_property
    def evaluator_files(self) -> list[Path]:
        """Files that grade or stage a trial. They are locked wherever they are."""
        config = self.config
        names: list[str | None] = [config.tools, *config.canary.extra]
        functions = list(filter(None, config.hooks.model_dump().values())) if config.hooks else []
        schemas: list[JsonSchema | None] = [config.agent.response_schema, config.canary.contract]
        for kind, spec in each_check(self.checks_of("python", "pytest", "json_schema")):
            if kind == "python":
                functions.append(spec)
            elif kind == "pytest":
                names.extend(spec.files)
            elif kind == "json_schema":
                schemas.append(spec)
        names += [function.rpartition(":")[0] for function in functions]
        names += [schema.file for schema in schemas if schema]
        return [file for name in dict.fromkeys(names) if name for file in expand(self.root, name)]

    @cached_property
    def protected_files(self) -> list[Path]:
        return [file for each in self.config.lock.protect for file in expand(self.root, each)]

    @cached_property
    def locked_files(self) -> frozenset[Path]:
        return frozenset([*walk(self.layout.evals), *self.evaluator_files, *self.protected_files])

    @property
    def locked_names(self) -> list[str]:
        return [self.layout.name(file) for file in self.locked_files]
