"""The user's own server, started for the run and ended with it."""

import asyncio
import os
import shlex
import subprocess
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress

from yarl import URL

from gate.model.clock import Clock
from gate.model.errors import AgentFailed, Mistake
from gate.workers.child import Launch, end
from gate.workers.python import LOAD_SECONDS

_LOG_BYTES = 2000
_POLL_SECONDS = 0.02
# A dying server drops its connections a moment before its exit status can be read.
_DYING_SECONDS = 0.2


class StartedServer:
    """`is_ready` is asked once the port is open."""

    def __init__(
        self,
        command: list[str],
        origin: URL,
        launch: Launch,
        is_ready: Callable[[], Awaitable[bool]],
    ) -> None:
        self._command = command
        self._origin = origin
        self._launch = launch
        self._is_ready = is_ready
        self._process: subprocess.Popen[bytes] | None = None
        self._restarting = asyncio.Lock()
        self._broken: str | None = None
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (closed by `close`)

    async def start(self) -> None:
        if await self._port_is_open():
            # It would answer in place of the code under test.
            fix = "stop it, choose another port, or remove 'start:'"
            raise Mistake.of(f"another server is listening at {self._origin} already", fix)
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._log, "stderr": self._log}
        self._process = process = self._launch.spawn(self._command, **streams)
        with suppress(TimeoutError):
            async with asyncio.timeout(LOAD_SECONDS):
                while process.poll() is None:
                    if await self._port_is_open() and await self._is_ready():
                        return
                    await asyncio.sleep(_POLL_SECONDS)
        cause = f"the server `{shlex.join(self._command)}` {self._account(process)}"
        raise Mistake.of(cause, f"mend it, so that it stays running and serves {self._origin}")

    def close(self) -> None:
        self._end()
        self._log.close()

    async def revive(self, clock: Clock) -> None:
        """A crash fails the trials that met it; later ones get a fresh server."""
        if self._process and self._process.poll() is None and not self._restarting.locked():
            return
        with clock.paused():
            async with self._restarting:
                if not self._broken and self._process and self._process.poll() is not None:
                    self._end()
                    try:
                        await self.start()
                    except Mistake as mistake:
                        self._broken = mistake.problems[0].cause
                        self._end()
        if self._broken:
            raise AgentFailed(f"could not start again: {self._broken}")

    def witness(self) -> Callable[[], Awaitable[str | None]]:
        """Tells later whether the server that is running now has died, and how."""
        process = self._process

        async def death() -> str | None:
            await asyncio.sleep(_DYING_SECONDS)
            return self._account(process) if process and process.poll() is not None else None

        return death

    def _end(self) -> None:
        if self._process:
            end(self._process)
            self._process = None

    async def _port_is_open(self) -> bool:
        try:
            async with asyncio.timeout(1):
                _, writer = await asyncio.open_connection(self._origin.host, self._origin.port)
        except OSError:
            return False
        writer.close()
        return True

    def _account(self, process: "subprocess.Popen[bytes]") -> str:
        status, file = process.poll(), self._log.fileno()
        tail = os.pread(file, _LOG_BYTES, max(os.fstat(file).st_size - _LOG_BYTES, 0))
        late = f"was not ready within {LOAD_SECONDS} s"
        how = late if status is None else f"exited with status {status}"
        return f"{how}: {tail.decode(errors='replace').strip()}".removesuffix(": ")
