"""How the user's code is started: its interpreter, its environment and what it cannot reach."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gate.model.errors import Mistake
from gate.run.git import git_line
from gate.suite.environment import child_environment
from gate.suite.suite import Suite
from gate.workers.child import Launch
from gate.workers.janitor import JANITOR

# A runner reads these back after the step, so code that wrote them could set the verdict.
_RUNNER_FILES = (
    "GITHUB_OUTPUT",
    "GITHUB_ENV",
    "GITHUB_PATH",
    "GITHUB_STEP_SUMMARY",
    "GITHUB_STATE",
)


class Launches(NamedTuple):
    """`isolation` is None where no code of the agent's runs here."""

    free: Launch
    confined: Launch
    isolation: str | None


def _interpreter(suite: Suite) -> str:
    named = suite.config.agent.interpreter or os.environ.get("AGENT_EVAL_GATE_PYTHON")
    if not named:
        return sys.executable
    found = str(suite.root / named) if os.sep in named else shutil.which(named)
    if not (found and os.access(found, os.X_OK)):
        fix = "create it in an earlier step and use the host action, or remove the setting"
        raise Mistake(
            suite.source.problem(f"no interpreter at {named}", fix, "agent", "interpreter")
        )
    return found


def _out_of_reach(suite: Suite, out: Path | None) -> list[Path]:
    root = suite.root
    stores = git_line(root, "rev-parse", "--absolute-git-dir", "--git-common-dir")
    paths = [
        suite.layout.evals,
        *suite.case_files,
        *(root / p for p in (stores or "").splitlines()),
    ]
    paths += [folder / ".git" for folder in (root, *root.parents)]
    paths += [Path(os.environ[name]) for name in _RUNNER_FILES if os.environ.get(name)]
    paths += [Path("/var/run/docker.sock"), root / ".gate", *([out] if out else [])]
    real = {path.resolve() for path in paths if path.exists()} - {
        root.resolve(),
        *root.resolve().parents,
    }
    return sorted(path for path in real if real.isdisjoint(path.parents))


def _confine(suite: Suite, free: Launch, out: Path | None) -> Launches:
    from gate.workers.confine import Confinement, confinement

    agent, layout = suite.config.agent, suite.layout
    if agent.isolation == "off":
        found = Confinement("none: it is switched off")
    elif any(layout.evals in (suite.root / name).parents for name in agent.launch_words):
        found = Confinement(f"none: the agent's code is inside {layout.name(layout.evals)}/")
    else:
        found = confinement(_out_of_reach(suite, out), [layout.config, *suite.case_files[:20]])
    if agent.isolation == "required" and not found.enter:
        cause = f"isolation is required, and there is {found.description}"
        raise Mistake(suite.source.problem(cause, "run on Linux 5.13+", "agent", "isolation"))
    return Launches(free, replace(free, confine=found.enter), found.description)


@contextmanager
def launches(suite: Suite, out: Path | None, *, runs_agent: bool) -> Iterator[Launches]:
    config, agent = suite.config, suite.config.agent
    has_hidden = any(entry.case.hidden for entry in suite.entries)
    free = Launch(suite.root, child_environment(config), _interpreter(suite), discreet=has_hidden)
    try:
        if not ((runs_agent and agent.launch_words) or suite.uses("pytest")):
            yield Launches(free, free, None)
            return
        found = _confine(suite, free, out)
        # Confined code may be unable to make files in the usual temporary folder.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            env = free.env | ({"TMPDIR": scratch} if found.isolation == "Landlock" else {})
            yield found._replace(confined=replace(found.confined, env=env))
    finally:
        JANITOR.sweep()
