"""Where a suite's files are, and its config."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gate.model.config import Config
from gate.model.errors import Mistake, Problem
from gate.suite.explain import explain
from gate.suite.text import read_text
from gate.suite.yaml_reader import Parsed, line_of, parse_yaml


@dataclass(frozen=True)
class Layout:
    """Absolute paths. `given` is the config's path as the user wrote it."""

    root: Path
    evals: Path
    config: Path
    given: Path

    @classmethod
    def around(cls, config: Path) -> "Layout":
        file = Path(os.path.abspath(config))
        named = (folder for folder in file.parents[:2] if folder.name == "evals")
        evals = next(named, file.parent)
        if evals.name != "evals" and (evals == Path.cwd() or (evals / ".git").exists()):
            cause = "the config needs a folder of its own, because all of that folder is locked"
            raise Mistake.of(cause, "move it to evals/gate.yaml", config)
        return cls(evals.parent, evals, file, config)

    @property
    def lock(self) -> Path:
        return self.config.with_suffix(".lock")

    @property
    def amendments(self) -> Path:
        return self.config.parent / "amendments"

    def name(self, path: Path) -> str:
        """A path as suites and locks spell it: from the project root."""
        return Path(os.path.relpath(path, self.root)).as_posix()

    def shown(self, path: Path) -> str:
        """A path as messages spell it: from where the command was called."""
        return Path(os.path.relpath(path)).as_posix()


@dataclass(frozen=True)
class ConfigFile:
    layout: Layout
    parsed: Parsed

    @classmethod
    def read(cls, path: Path) -> "ConfigFile":
        if not path.is_file():
            nearby = [path / "gate.yaml", *(folder / path for folder in Path.cwd().parents)]
            found = next(filter(Path.is_file, nearby), None)
            fix = (
                f"give --config {os.path.relpath(found)}" if found else "run `agent-eval-gate init`"
            )
            raise Mistake.of("no such file", fix, path)
        layout = Layout.around(path)
        return cls(layout, parse_yaml(read_text(layout.config, path), str(path)))

    @property
    def raw(self) -> dict[str, Any]:
        return self.parsed.value if isinstance(self.parsed.value, dict) else {}

    def problem(self, cause: str, fix: str, *place: str | int) -> Problem:
        return Problem(cause, fix, str(self.layout.given), line_of(self.parsed.lines, place) or 1)

    def validated(self) -> Config:
        try:
            return Config.model_validate(self.raw)
        except ValidationError as error:
            lines, name = self.parsed.lines, str(self.layout.given)
            problems = explain(error, Config, name, lambda place: line_of(lines, place) or 1)
            raise Mistake(*problems) from None


def load_config(path: Path) -> tuple[Path, Config]:
    """The project root and the config, for commands that need no cases."""
    file = ConfigFile.read(path)
    return file.layout.root, file.validated()


def require_outside_suite(folder: Path, layout: Layout, config: Config) -> None:
    homes = [layout.evals, *(layout.root / each for each in config.cases or ())]
    if any(folder.resolve().is_relative_to(home.resolve()) for home in homes):
        fix = "use a folder such as drafts/; `agent-eval-gate adopt` moves them in"
        raise Mistake.of("drafts stay outside the locked suite", fix, folder)
