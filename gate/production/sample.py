"""Code on every run, and the judge on a stable sample of them, under a spending cap."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from hashlib import blake2b
from typing import NamedTuple

from gate.model.decision import Tally
from gate.model.trace import RecordedRun
from gate.production.intake import Observer
from gate.production.signals import Observation, count


class Graded(NamedTuple):
    """`judged` is the run as the judge saw it too, where it was sampled and the cap allowed."""

    run: RecordedRun
    seen: Observation
    judged: Observation | None = None


def is_sampled(trace_id: str, share: float) -> bool:
    """The same runs every time, and a larger share keeps those of a smaller one."""
    return int.from_bytes(blake2b(trace_id.encode(), digest_size=6).digest()) < share * 2**48


class Sample:
    """`stopped` says why the rest of the sample is unknown."""

    def __init__(self, observer: Observer, share: float, max_cost: float) -> None:
        self.share = share if observer.grader.judged else 0
        self.tally = Tally()
        self.spent: float | None = None
        self.stopped: str | None = None
        self._observer = observer
        self._max_cost = max_cost

    async def graded(self, runs: Iterable[RecordedRun]) -> AsyncIterator[Graded]:
        waiting: list[Graded] = []
        for run in runs:
            graded = Graded(run, await self._observer.observe(run))
            if self.share and is_sampled(run.id, self.share):
                waiting.append(graded)
            else:
                yield graded
            if waiting and len(waiting) >= self._batch_size():
                for each in await asyncio.gather(*map(self._judge, waiting)):
                    yield each
                waiting.clear()
        for each in await asyncio.gather(*map(self._judge, waiting)):
            yield each

    def _batch_size(self) -> int:
        """No more at once than the cap is likely to pay for."""
        most = self._observer.suite.config.concurrency
        if not self.spent:
            return 1 if self.spent is None else most
        affordable = (self._max_cost - self.spent) / self.spent * self.tally.measured
        return max(1, min(most, int(affordable)))

    async def _judge(self, graded: Graded) -> Graded:
        if self.stopped:
            count(self.tally, "fail" if graded.seen.status == "fail" else "unknown")
            return graded
        grade = await self._observer.grader.grade(graded.run)
        judged = self._observer.read(graded.run, grade)
        count(self.tally, judged.status)
        if (cost := grade.trial.judge_cost) is not None:
            self.spent = (self.spent or 0) + cost
            if self.spent >= self._max_cost:
                self.stopped = f"the spending cap of ${self._max_cost:g} was reached"
        elif any(each.check == "judge" and each.status != "unknown" for each in grade.checks):
            self.stopped = "the judge's cost is unknown, so no cap can hold: give it a `price`"
        return graded._replace(judged=judged)
