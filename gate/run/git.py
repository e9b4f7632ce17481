"""What the gate asks of git."""

import os
import subprocess
from pathlib import Path

from gate.model.base import Base
from gate.model.errors import Mistake
from gate.suite.paths import CACHES


def git(root: Path, *args: str) -> bytes | None:
    """The output, or None where git or the repository cannot give it."""
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return None
    try:
        done = subprocess.run(["git", *args], cwd=root, capture_output=True, check=False)
    except FileNotFoundError:
        return None
    return None if done.returncode else done.stdout


def git_line(root: Path, *args: str) -> str | None:
    output = git(root, *args)
    return None if output is None else os.fsdecode(output).strip()


def git_paths(root: Path, command: str, *args: str) -> list[str] | None:
    output = git(root, command, "-z", *args)
    return None if output is None else [os.fsdecode(path) for path in output.split(b"\0") if path]


def head_commit(root: Path) -> str | None:
    return git_line(root, "rev-parse", "--verify", "--quiet", "HEAD")


def local_base(root: Path, ref: str, out: Path | None = None) -> Base:
    """The commit from which this branch left `ref`, so that later work there is not held to it."""
    tip = git_line(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if tip is None:
        fix = "name another, or fetch it: a shallow clone has only its own branch"
        raise Mistake.of(f"git knows no commit {ref!r}", fix)
    commit = git_line(root, "merge-base", tip, "HEAD") or tip
    top = Path(git_line(root, "rev-parse", "--show-toplevel") or root)
    edited = git_paths(top, "diff", "--name-only", "--no-renames", commit, "--")
    new = git_paths(top, "ls-files", "--others", "--exclude-standard")

    def read(path: str) -> bytes | None:
        listed = git(root, "ls-tree", commit, "--", path)
        content = git(root, "cat-file", "blob", f"{commit}:./{path}") if listed else None
        if listed is None or (listed and content is None):
            raise Mistake.of(f"git cannot read {path} at {ref}", "fetch the base in full")
        return content

    if edited is None or new is None:
        return Base(commit, read, None)
    # Results and caches that nobody has added to git are no part of the change.
    results = out.resolve() if out else None
    new = [
        path
        for path in new
        if {".gate", *CACHES}.isdisjoint(path.split("/")) and results not in (top / path).parents
    ]
    return Base(commit, read, [os.path.relpath(top / p, root.resolve()) for p in (*edited, *new)])
