"""The agent as it was when the reference was taken, so that only the provider varies."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gate.model.errors import Mistake
from gate.run.git import git, git_line, git_paths, head_commit
from gate.store.reference import DriftReference, PinnedModel
from gate.suite.load import read_suite
from gate.suite.paths import CACHES
from gate.suite.suite import Suite
from gate.suite.text import read_text


def committed_as(suite: Suite, *ours: Path) -> str | None:
    """The commit that holds the project exactly as it is on disk, but for the files named."""
    root = suite.root
    edited = git_paths(root, "diff", "--name-only", "--relative", "HEAD", "--")
    new = git_paths(root, "ls-files", "--others", "--exclude-standard")
    if edited is None or new is None:
        return None
    exempt = {path.resolve() for path in ours}
    for name in (*edited, *new):
        path = (root / name).resolve()
        is_output = name.startswith(".gate") or not CACHES.isdisjoint(path.parts)
        if not is_output and exempt.isdisjoint((path, *path.parents)):
            return None
    return head_commit(root)


def model_of(suite: Suite) -> PinnedModel | None:
    if not (spec := suite.config.agent.openai):
        return None
    file = spec.system_prompt_file
    return PinnedModel(
        spec.model, spec.params, read_text(suite.root / file, file) if file else None
    )


def _export(root: Path, commit: str, target: Path) -> Path:
    """Gives the project's root in the copy."""
    top = Path(git_line(root, "rev-parse", "--show-toplevel") or root)
    wanted = "--end-of-options", commit
    if git(top, "cat-file", "-e", *wanted) is None:
        git(top, "fetch", "--depth=1", "--end-of-options", "origin", commit)
    # An index of its own leaves the user's untouched, and export-ignore out of play.
    env = os.environ | {"GIT_INDEX_FILE": str(target.with_name("index"))}
    for step in (["read-tree", *wanted], ["checkout-index", "--all", f"--prefix={target}/"]):
        if subprocess.run(["git", *step], cwd=top, env=env, capture_output=True).returncode:
            fix = "fetch it (in a workflow, check out with fetch-depth: 0), or save a new reference"
            raise Mistake.of(f"the reference pins commit {commit[:12]}, which is not here", fix)
    # What git ignores is the machine's: installed packages, an .env file.
    for name in (
        git_paths(top, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
        or ()
    ):
        link = target / name
        is_ours = link.name.startswith(".gate") or link.name in CACHES or ".gate" in link.parts
        if link.parent.is_dir() and not (is_ours or link.exists()):
            link.symlink_to(top / name)
    return target / root.resolve().relative_to(top)


def _with_model(suite: Suite, pinned: PinnedModel, folder: Path) -> Suite:
    agent = suite.config.agent
    if not agent.openai:
        return suite
    prompt = folder / "prompt.md"
    prompt.write_text(pinned.prompt or "", encoding="utf-8")
    file = None if pinned.prompt is None else str(prompt)
    changes = {"model": pinned.model, "params": pinned.params, "system_prompt_file": file}
    agent = agent.model_copy(update={"openai": agent.openai.model_copy(update=changes)})
    return replace(suite, config=suite.config.model_copy(update={"agent": agent}))


@contextmanager
def pinned_suite(config: Path, reference: DriftReference) -> Iterator[Suite]:
    suite = read_suite(config, with_splits=False)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        if reference.commit and committed_as(suite) != reference.commit:
            root = _export(suite.root, reference.commit, folder / "tree")
            suite = read_suite(root / suite.layout.name(suite.layout.config), with_splits=False)
            for entry in suite.entries:
                entry.file = os.path.relpath(Path(entry.file).resolve(), root)
        yield _with_model(suite, reference.model, folder) if reference.model else suite
