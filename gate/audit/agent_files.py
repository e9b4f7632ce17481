"""The files that shape the agent: its prompts, its source and what it was trained on."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from gate.model.errors import Mistake
from gate.suite.paths import expand
from gate.suite.sources import project_imports, syntax_of
from gate.suite.suite import Suite
from gate.suite.text import read_text

_JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts")
_SCRIPTS = (".py", ".sh", ".rb", ".php", ".go", *_JAVASCRIPT)
_RELATIVE_IMPORT = r"""\b(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"']+)["']"""


def _entry_points(suite: Suite) -> Iterator[Path]:
    """A command names a script, or a module as in `uvicorn app.main:api`."""
    agent = suite.config.agent
    start = agent.http.start if agent.http else None
    for word in [agent.python] if agent.python else agent.command or start or ():
        name = word.rpartition(":")[0] or word
        file = suite.root / (name if name.endswith(_SCRIPTS) else f"{name.replace('.', '/')}.py")
        if os.path.isfile(file):
            yield file


def _imports(file: Path, root: Path) -> list[Path]:
    try:
        if file.suffix == ".py":
            return [found for _, found in project_imports(syntax_of(file, str(file)), file, root)]
        names = re.findall(_RELATIVE_IMPORT, read_text(file)) if file.suffix in _JAVASCRIPT else []
    except Mistake:
        return []  # The agent's interpreter may be newer than ours. Its text is still searched.
    endings = ["", *_JAVASCRIPT, *(f"/index{each}" for each in _JAVASCRIPT)]
    guesses = (file.parent / f"{name}{ending}" for name in names for ending in endings)
    return [guess for guess in guesses if guess.is_file()]


def _source(suite: Suite) -> Iterator[Path]:
    waiting, seen = list(_entry_points(suite)), set()
    while waiting:
        if (file := Path(os.path.abspath(waiting.pop()))) not in seen:
            seen.add(file)
            yield file
            waiting += _imports(file, suite.root)


def _named(suite: Suite, setting: str) -> Iterator[Path]:
    for pattern in getattr(suite.config.audit, setting):
        if not (files := expand(suite.root, pattern)):
            fix = "give a path from the project root, the folder that holds evals/"
            raise Mistake(suite.source.problem(f"nothing is at {pattern!r}", fix, "audit", setting))
        yield from files


def agent_files(suite: Suite, out: Path) -> list[Path]:
    config, layout = suite.config, suite.layout
    prompts = [*config.agent.prompt_files, config.canary.system_prompt_file]
    prompts.append(config.agent.openai.system_prompt_file if config.agent.openai else None)
    files = [file for name in prompts if name for file in expand(suite.root, name)]
    files += [*_source(suite), *_named(suite, "sources")]
    # A wide pattern also takes in the cases themselves, and the results that quote them.
    ours = {layout.config, layout.lock, *suite.case_files}
    folders = {suite.root / ".git", suite.root / ".gate", layout.amendments}
    folders |= {Path(os.path.abspath(out))} - {suite.root, *suite.root.parents}
    files = [file for file in files if file not in ours and folders.isdisjoint(file.parents)]
    return [f for f in dict.fromkeys([*files, *_named(suite, "training_files")]) if f.is_file()]
