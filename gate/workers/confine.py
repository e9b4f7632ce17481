"""Keeps the measurer out of the agent's reach, as far as the kernel allows."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gate.workers import kernel

# Succeeds only if it can read none of the files, write none, and not read the gate's environment.
_PROBE = """
for file in "$@" /proc/$PPID/environ; do
    line=
    read -r line < "$file"
    if [ -n "$line" ] || { [ -f "$file" ] && [ -s "$file" ] && true >> "$file"; }; then exit 1; fi
done
"""


@dataclass(frozen=True)
class Confinement:
    """`enter` runs in a new child. `description` goes into the report."""

    description: str
    enter: Callable[[], None] | None = None


def _beside(hidden: list[Path]) -> Iterator[Path]:
    """Everything but the hidden paths and the folders above them: Landlock's rules only grant."""
    above = {folder for path in hidden for folder in path.parents}
    for folder in above:
        if not any(path == folder or path in folder.parents for path in hidden):
            for entry in folder.iterdir() if os.access(folder, os.R_OK) else ():
                if entry not in above and entry not in hidden and not entry.is_symlink():
                    yield entry


def _landlock(granted: list[Path]) -> None:
    from landlockpy import AccessFS, AccessNet, Ruleset, Scope

    with Ruleset(handled_net=AccessNet.NONE, scoped=Scope.SIGNAL) as rules:
        # Python lists the project root to import from it.
        rules.allow_path("/", AccessFS.READ_DIR)
        on_files = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.EXECUTE | AccessFS.TRUNCATE
        for path in granted:
            try:
                rules.allow_path(path, rules.handled_fs if path.is_dir() else on_files)
            except OSError:
                continue  # It has just gone, or is closed to this user anyway.
        kernel.drop_capabilities()
        rules.restrict()


def _with_mounts(hidden: list[Path]) -> None:
    kernel.own_mounts()
    for path in hidden:
        if path.exists():
            kernel.cover(path)
    _landlock([Path("/")])


def _with_rules(hidden: list[Path]) -> None:
    _landlock(list(_beside(hidden)))


def _holds(enter: Callable[[], None], witnesses: list[Path]) -> bool:
    command = ["/bin/sh", "-c", _PROBE, "probe", *map(str, witnesses)]
    try:
        probe = subprocess.run(command, preexec_fn=enter, env={}, capture_output=True, check=False)
    except subprocess.SubprocessError:
        return False
    return probe.returncode == 0


def confinement(hidden: list[Path], witnesses: list[Path]) -> Confinement:
    """The first way that a probe proves: it must fail to read and to write the `witnesses`.

    Mounts hide exactly the given paths. Rules alone also stop new files in the folders above
    them, so they come second; a container allows no mounts.
    """
    if sys.platform != "linux":
        return Confinement("none: it needs Linux")
    import landlockpy

    if not landlockpy.supported():
        return Confinement("none: this kernel has no Landlock")
    real = [path.resolve() for path in hidden]
    for name, way in (("private mounts and Landlock", _with_mounts), ("Landlock", _with_rules)):
        if _holds(enter := partial(way, real), witnesses):
            return Confinement(name, enter)
    return Confinement("none: the probe got through")
