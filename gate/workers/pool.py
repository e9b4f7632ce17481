"""Long-lived children, each doing one thing at a time so that any can be killed alone."""

import asyncio
import os
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from time import monotonic, process_time

from gate.model.clock import Clock
from gate.workers.child import Child

_LOOK_EVERY = 0.02
_WORTH_A_SECOND = 200
_STARTING_AT_ONCE = 2 * (os.cpu_count() or 1)


class Pool:
    """Grows while callers wait and the gate has nothing to do, so a quick agent needs few."""

    def __init__(self, start: Callable[[], Awaitable[Child]], size: int) -> None:
        self._start = start
        self._size = size
        self._children: set[Child] = set()
        self._idle: list[Child] = []
        self._waiters: deque[asyncio.Future[Child]] = deque()
        self._starting: set[asyncio.Task[None]] = set()
        self._look: asyncio.TimerHandle | None = None

    async def open(self) -> None:
        """Starts the first child, so that code which cannot load is found before any trial."""
        self._admit(await self._start())

    async def take(self, clock: Clock | None = None) -> Child:
        """Waiting for a child is not charged to the `clock`."""
        while self._idle:
            child = self._idle.pop()
            if child.ending is None:
                return child
            self._children.discard(child)
        waiter: asyncio.Future[Child] = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        if not (self._children or self._starting):
            self._add()
        self._look_soon()
        with clock.paused() if clock else nullcontext():
            return await waiter

    def give_back(self, child: Child) -> None:
        if child.ending is not None:
            self._children.discard(child)
            if self._waiters:
                self._add()
        elif waiter := self._next_waiter():
            waiter.set_result(child)
        else:
            self._idle.append(child)

    async def close(self) -> None:
        if self._look:
            self._look.cancel()
        self._waiters.clear()
        for task in self._starting:
            task.cancel()
        await asyncio.gather(*self._starting, return_exceptions=True)
        for child in self._children:
            child.kill()

    def _next_waiter(self) -> "asyncio.Future[Child] | None":
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                return waiter
        return None

    def _admit(self, child: Child) -> None:
        self._children.add(child)
        self.give_back(child)

    def _add(self) -> None:
        task = asyncio.create_task(self._start_one())
        self._starting.add(task)
        task.add_done_callback(self._starting.discard)

    async def _start_one(self) -> None:
        try:
            self._admit(await self._start())
        except Exception as error:
            # Code that loads only once, say because it binds a port, still works in one child.
            self._size = max(1, len(self._children))
            while not self._children and (waiter := self._next_waiter()):
                waiter.set_exception(error)

    def _look_soon(self) -> None:
        if self._look is None:
            loop = asyncio.get_running_loop()
            self._look = loop.call_later(_LOOK_EVERY, self._grow, monotonic(), process_time())

    def _grow(self, since: float, cpu_before: float) -> None:
        self._look = None
        if not self._waiters:
            return
        if process_time() - cpu_before < (monotonic() - since) / 2:
            wanted = min(self._size - len(self._children), len(self._waiters))
            # A command counts as a child at once, while it is still loading.
            cores = _STARTING_AT_ONCE - 2 * sum(child.is_starting for child in self._children)
            for _ in range(min(wanted, cores) - len(self._starting)):
                self._add()
        elif self._wants_a_second():
            self._add()
        self._look_soon()

    def _wants_a_second(self) -> bool:
        """With one child, it and the gate take turns. With two, they work at the same time."""
        is_alone = self._size > 1 and len(self._children) == 1 and not self._starting
        return is_alone and any(child.tasks_served > _WORTH_A_SECOND for child in self._children)
