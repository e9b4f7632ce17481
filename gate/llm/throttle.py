"""Retries and pacing, shared by everything that calls one endpoint."""

import asyncio
import random
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from time import monotonic
from typing import TypeVar

from gate.llm.failures import Throttled
from gate.model import limits
from gate.model.clock import Clock
from gate.model.errors import Halt, Unavailable

T = TypeVar("T")

_TRIES = 4
_TRIES_WHEN_THROTTLED = 8
_FIRST_DELAY = 0.4
_LONGEST_DELAY = 8
# Calls in a row that came to nothing: after the first count no call is retried, after the second
# the run stops.
_DOUBTFUL, _DOWN = 3, 20


class Throttle:
    """`rate_limit` is in calls a minute."""

    def __init__(self, concurrency: int, rate_limit: float | None = None) -> None:
        self._most = concurrency
        self._allowed = float(concurrency)
        self._running = 0
        self._queue: deque[asyncio.Future[None]] = deque()
        self._spacing = 60 / rate_limit if rate_limit else 0
        self._not_before = 0.0
        self._throttled_since: float | None = None
        self._given_up = 0
        self._has_answered = False
        self._halt: Halt | None = None

    async def run(self, attempt: Callable[[], Awaitable[T]], clock: Clock | None = None) -> T:
        """Raises Unavailable once the tries are used up. No waiting is charged to the `clock`."""
        tries, delay = 0, 0.0
        while True:
            if delay or self._running >= self._allowed or self._not_before > monotonic():
                with clock.paused() if clock else nullcontext():
                    await self._wait_for_turn(delay)
            if self._halt:
                raise self._halt
            if self._spacing:
                self._not_before = monotonic() + self._spacing
            self._running += 1
            try:
                result = await attempt()
            except Unavailable as error:
                tries += 1
                delay = self._delay_after(error, tries)
            else:
                self._given_up, self._throttled_since, self._has_answered = 0, None, True
                self._allowed = min(self._most, self._allowed + 1 / self._allowed)
                return result
            finally:
                self._running -= 1
                while self._queue:
                    if not (waiter := self._queue.popleft()).done():
                        waiter.set_result(None)

    def give_up(self, error: Unavailable) -> Unavailable:
        self._given_up += 1
        if self._given_up >= _DOWN:
            self._halt = Halt(f"{_DOWN} calls in a row got no answer; the last: {error}")
        return self._halt or error

    async def _wait_for_turn(self, delay: float) -> None:
        await asyncio.sleep(delay)
        while not self._halt:
            if (wait := self._not_before - monotonic()) > 0:
                await asyncio.sleep(wait)
            elif self._running >= self._allowed:
                self._queue.append(asyncio.get_running_loop().create_future())
                await self._queue[-1]
            else:
                return

    def _delay_after(self, error: Unavailable, tries: int) -> float:
        """How long this caller waits on its own. Raises where it should not try again."""
        now, most = monotonic(), limits.RETRY_WAIT_SECONDS
        throttled = isinstance(error, Throttled)
        if throttled:
            self._throttled_since = self._throttled_since or now
        if isinstance(error, Halt):
            self._halt = error
        elif (error.wait or 0) > most:
            self._halt = Halt(f"{error}; it asks for a wait of {error.wait:g} s, over {most}")
        elif self._throttled_since and now - self._throttled_since > 2 * most:
            self._halt = Halt(f"{error}; nothing got through for {2 * most} s")
        if self._halt:
            raise self._halt
        # A limit that names its end, or that has let calls through before, is worth waiting out.
        will_lift = throttled and (error.wait is not None or self._has_answered)
        allowed_tries = _TRIES_WHEN_THROTTLED if will_lift else _TRIES
        if not error.retry or tries >= allowed_tries or self._given_up >= _DOUBTFUL:
            raise self.give_up(error)
        delay: float = min(_FIRST_DELAY * 2 ** (tries - 1), _LONGEST_DELAY) * random.uniform(1, 1.3)
        if not throttled and error.wait is None:
            return delay
        if throttled and now >= self._not_before - self._spacing:
            self._allowed = max(1, self._allowed / 2)
        self._not_before = max(
            self._not_before, now + (delay if error.wait is None else error.wait)
        )
        return 0
