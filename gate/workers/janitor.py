"""Leaves no process of the user's behind, however the gate ends."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from gate.workers import kernel

# Remembers the last list of process groups, and kills them when the gate's pipe closes.
_SCRIPT = 'while read -r line; do groups=$line; done; for g in $groups; do kill -9 "-$g"; done'


class Janitor:
    def __init__(self) -> None:
        self._groups: set[int] = set()
        self._shell: subprocess.Popen[bytes] | None = None

    def watch(self, group: int) -> None:
        if self._shell is None:
            kernel.adopt_orphans()
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env={},
                start_new_session=True,
            )
        self._groups.add(group)
        self._tell()

    def forget(self, group: int) -> None:
        self._groups.discard(group)
        self._tell()

    def sweep(self) -> None:
        """Once every worker has ended, kills the children that left their process group."""
        if self._shell is None or self._groups:
            return
        shell, self._shell = self._shell, None
        shell.communicate()
        while strays := _children_in_other_sessions():
            for pid in strays:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)

    def _tell(self) -> None:
        if self._shell and self._shell.stdin:
            with suppress(BrokenPipeError):
                self._shell.stdin.write(" ".join(map(str, self._groups)).encode() + b"\n")


def _children_in_other_sessions() -> list[int]:
    listing = Path(f"/proc/self/task/{os.getpid()}/children")
    children = map(int, listing.read_text().split()) if listing.exists() else ()
    return [pid for pid in children if os.getsid(pid) != os.getsid(0)]


JANITOR = Janitor()
