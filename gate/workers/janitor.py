"""Leaves no process of the user's behind, however the gate ends."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from gate.workers import kernel

# When the gate's pipe closes without a "done", kills the process groups that it last listed, and
# whatever left those groups but still has the run's mark in its environment.
_SCRIPT = """
while read -r line; do groups=$line; done
[ "$groups" = done ] && exit
for group in $groups; do kill -9 "-$group"; done
for file in $(grep -lF "$1" /proc/[0-9]*/environ); do
    file=${file#/proc/}
    kill -9 "${file%/*}"
done
"""


class Janitor:
    def __init__(self) -> None:
        self.mark = {"AGENT_EVAL_GATE_RUN": os.urandom(16).hex()}
        self._groups: set[int] = set()
        self._shell: subprocess.Popen[bytes] | None = None

    def watch(self, group: int) -> None:
        if self._shell is None:
            kernel.adopt_orphans()
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "janitor", *self.mark.values()],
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
        while strays := set(_children_in_other_sessions()) - {shell.pid}:
            for pid in strays:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
        shell.communicate(b"done\n")

    def _tell(self) -> None:
        if self._shell and self._shell.stdin:
            with suppress(BrokenPipeError):
                self._shell.stdin.write(" ".join(map(str, self._groups)).encode() + b"\n")


def _children_in_other_sessions() -> list[int]:
    listing = Path(f"/proc/self/task/{os.getpid()}/children")
    children = map(int, listing.read_text().split()) if listing.exists() else ()
    return [pid for pid in children if os.getsid(pid) != os.getsid(0)]


JANITOR = Janitor()
