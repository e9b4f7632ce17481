"""Children that run the user's Python."""

import asyncio
from typing import Any

from gate.model.clock import Clock
from gate.model.errors import Mistake, Unavailable
from gate.workers.child import Child, ChildEnded, Launch, Message
from gate.workers.pool import Pool

LOAD_SECONDS = 120


async def loaded(child: Child, what: str) -> Any:
    """Waits until the child has imported the user's code, and gives what it found."""
    fix = "mend it; if a package is missing, set agent.interpreter or use the host action"
    try:
        async with asyncio.timeout(LOAD_SECONDS):
            message = await child.receive()
    except BaseException as error:
        child.kill()
        if not isinstance(error, ChildEnded | TimeoutError):
            raise
        message = {"broken": str(error) or f"it took more than {LOAD_SECONDS} seconds"}
    if "broken" in message:
        child.kill()
        raise Mistake.of(f"{what} cannot be loaded: {message['broken']}", message.get("fix", fix))
    return message["ready"]


class Evaluators:
    """Runs tools, hooks or checks. Their own breakage is never held against the agent."""

    def __init__(self, launch: Launch, what: str, load: Message, size: int, seconds: float) -> None:
        self.found: Any = None
        self._launch = launch
        self._what = what
        self._load = load
        self._seconds = seconds
        self._pool = Pool(self._start, size)
        self.open = self._pool.open
        self.close = self._pool.close

    async def _start(self) -> Child:
        child = Child(self._launch, self._launch.python_main("evaluator"))
        child.send(self._load)
        self.found = await loaded(child, self._what)
        return child

    async def ask(self, request: Message, clock: Clock | None = None) -> Message:
        name = request["function"]
        try:
            child = await self._pool.take(clock)
        except Mistake as mistake:
            raise Unavailable(mistake.problems[0].cause, retry=False) from None
        try:
            child.send(request)
            async with asyncio.timeout(self._seconds):
                answer = await child.receive()
        except ChildEnded as error:
            raise Unavailable(f"{name} {error}") from None
        except BaseException as error:
            child.kill()
            if isinstance(error, TimeoutError):
                raise Unavailable(f"{name} ran past {self._seconds:g} s", retry=False) from None
            raise
        finally:
            self._pool.give_back(child)
        child.tasks_served += 1
        if "broken" in answer:
            raise Unavailable(f"{name} raised {answer['broken']}")
        return answer
