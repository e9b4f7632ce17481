"""A trial's time limit, which stands still while the trial waits for the gate."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class Clock:
    """Use as `async with clock.limit:`, which raises TimeoutError when the time is up."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.limit = asyncio.timeout(seconds)
        self._started = monotonic()
        self._paused_at = 0.0
        self._pauses = 0

    @property
    def elapsed(self) -> float:
        return (self._paused_at if self._pauses else monotonic()) - self._started

    @contextmanager
    def paused(self) -> Iterator[None]:
        if not self._pauses:
            self._paused_at = monotonic()
            self._reschedule(None)
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._started += monotonic() - self._paused_at
                self._reschedule(asyncio.get_running_loop().time() + self.seconds - self.elapsed)

    def _reschedule(self, when: float | None) -> None:
        # A call that outlives its trial finds the limit expired or left.
        try:
            self.limit.reschedule(when)
        except RuntimeError:
            return
