"""A child process that exchanges lines of JSON with the gate."""

import asyncio
import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from gate.model import limits, wire
from gate.model.errors import Mistake
from gate.workers.janitor import JANITOR

Message = dict[str, Any]

_START_SECONDS = 1
_LOG_BYTES = 2000
_UNREAD_MESSAGES = 10_000


class ChildEnded(Exception):
    """The process is gone. The text says how, with the last that it printed."""


@dataclass(frozen=True)
class Launch:
    """How to start the user's code. `confine` runs in the child, before that code.

    What a `discreet` child prints once it has been sent something is dropped: it may be of a
    hidden case.
    """

    root: Path
    env: dict[str, str]
    python: str
    confine: Callable[[], None] | None = None
    discreet: bool = False

    def python_main(self, module: str, *args: str) -> list[str]:
        """Runs `gate_child.<module>` and leaves nothing of the gate on the module path."""
        code = (
            f"import sys; sys.path.insert(0, sys.argv.pop(1)); sys.path[:] = filter(None, sys.path)"
            f"; from gate_child.{module} import main; del sys.path[0]; main(*sys.argv[1:])"
        )
        return [self.python, "-X", "utf8", "-c", code, str(Path(__file__).parent), *args]

    def spawn(self, command: list[str], **streams: Any) -> "subprocess.Popen[bytes]":
        try:
            process = subprocess.Popen(
                command,
                cwd=self.root,
                env=self.env | JANITOR.mark,
                start_new_session=True,
                preexec_fn=self.confine,
                **streams,
            )
        except OSError as error:
            fix = "install it, or use the host action, which has the runner's programs"
            raise Mistake.of(f"cannot start {command[0]!r}: {error.strerror}", fix) from None
        JANITOR.watch(process.pid)
        return process


def end(process: "subprocess.Popen[bytes]") -> int:
    """Kills a process with all that it started, and gives its exit status."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    JANITOR.forget(process.pid)
    return process.wait()


class Child:
    """Lines of output that are no JSON object count as printing, like standard error."""

    def __init__(self, launch: Launch, command: list[str]) -> None:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self._process = process = launch.spawn(command, bufsize=0, **pipes)
        assert process.stdin and process.stdout and process.stderr
        self._pipes = process.stdin, process.stdout, process.stderr
        self._input, self._output, self._errors = (pipe.fileno() for pipe in self._pipes)
        self._loop = asyncio.get_running_loop()
        self._unsent = bytearray()
        self._partial = bytearray()
        self._inbox: deque[Message] = deque()
        self._waiter: asyncio.Future[None] | None = None
        self._log = b""
        self._is_discreet = launch.discreet
        self._shows_log = True
        self.ending: str | None = None
        self.exit_status: int | None = None
        self.tasks_served = 0
        self._born = monotonic()
        for pipe in (self._input, self._output, self._errors):
            os.set_blocking(pipe, False)
        self._loop.add_reader(self._output, self._read_output)
        self._loop.add_reader(self._errors, self._read_errors)

    @property
    def log(self) -> str:
        return self._log.decode(errors="replace").strip() if self._shows_log else ""

    @property
    def is_starting(self) -> bool:
        """Young, yet to serve, and wanting a processor. Only Linux tells the last."""
        if self.tasks_served or self.ending or monotonic() - self._born > _START_SECONDS:
            return False
        with suppress(OSError):
            status = Path(f"/proc/{self._process.pid}/stat").read_bytes()
            return status.rpartition(b")")[2].startswith(b" R")
        return False

    def send(self, message: Any) -> None:
        self._shows_log = not self._is_discreet
        if self.ending is None:
            was_waiting = bool(self._unsent)
            self._unsent += wire.dump(message) + b"\n"
            if not was_waiting and self._write():
                self._loop.add_writer(self._input, self._write_rest)

    async def receive(self) -> Message:
        while not self._inbox:
            if self.ending is not None:
                raise ChildEnded(self.ending)
            self._waiter = self._loop.create_future()
            await self._waiter
        return self._inbox.popleft()

    def forget_unread(self) -> None:
        self._inbox.clear()
        self._log = b""

    def kill(self, why: str | None = None) -> None:
        if self.ending is not None:
            return
        self._read_errors()
        self._loop.remove_writer(self._input)
        self._loop.remove_reader(self._output)
        self._loop.remove_reader(self._errors)
        self.exit_status = status = end(self._process)
        for pipe in self._pipes:
            pipe.close()
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        self.ending = why or f"{how}: {self.log}".removesuffix(": ")
        self._wake()

    def _write(self) -> bool:
        """Whether anything is left to write."""
        try:
            del self._unsent[: os.write(self._input, self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent.clear()
        return bool(self._unsent)

    def _write_rest(self) -> None:
        if not self._write():
            self._loop.remove_writer(self._input)

    def _read_errors(self) -> None:
        with suppress(BlockingIOError):
            if data := os.read(self._errors, 65536):
                self._log = (self._log + data)[-_LOG_BYTES:]
            else:
                self._loop.remove_reader(self._errors)

    def _read_output(self) -> None:
        try:
            data = os.read(self._output, 65536)
        except BlockingIOError:
            return
        self._partial += data
        if b"\n" in data or not data:
            *lines, self._partial = (self._partial if data else self._partial + b"\n").split(b"\n")
            for line in lines:
                self._take(line)
        if not data:
            self._loop.remove_reader(self._output)
            self._await_exit(tries=100)
        elif len(self._partial) > limits.REPLY_BYTES or len(self._inbox) > _UNREAD_MESSAGES:
            self.kill(f"wrote more than the limit of {limits.REPLY_BYTES // limits.MEBIBYTE} MiB")

    def _await_exit(self, tries: int) -> None:
        """The pipe closes a moment before the exit status is there to be read."""
        if tries and self._process.poll() is None:
            self._loop.call_later(0.002, self._await_exit, tries - 1)
        else:
            self.kill()

    def _take(self, line: bytearray) -> None:
        if line.startswith(b"{"):
            with suppress(ValueError):
                self._inbox.append(wire.parse(bytes(line)))
                self._wake()
                return
        if line:
            self._log = (self._log + line + b"\n")[-_LOG_BYTES:]

    def _wake(self) -> None:
        if self._waiter is not None and not self._waiter.done():
            self._waiter.set_result(None)
