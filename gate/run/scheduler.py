"""Works through the trials that are owed, round by round, until none is or the run must stop."""

import asyncio
import gc
import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from gate.decision.decide import next_trials
from gate.model.canary import Canary
from gate.model.case import Case
from gate.model.digest import digest_of
from gate.model.grade import Trial
from gate.run.bench import Bench
from gate.run.plan import NOT_RUN, Plan
from gate.store.log import TrialLog
from gate.store.trials import Role

if TYPE_CHECKING:
    from gate.run.canaries import CanaryStep

Job = Callable[[], Awaitable[None]]
Progress = Callable[[int, int], None]
"""Is told how many trials are done, and how many are owed so far."""

INTERRUPTED = "the run was interrupted"


class Scheduler:
    """`stopped` says why owed trials were left unmeasured."""

    def __init__(
        self,
        bench: Bench,
        log: TrialLog,
        max_cost: float | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.stopped: str | None = None
        self._bench = bench
        self._log = log
        self._max_cost = max_cost
        self._progress = progress
        self._spent = 0.0
        self._is_unpriced = False
        self._done = self._owed = 0

    async def run(self, plan: Plan, step: "CanaryStep | None" = None) -> None:
        """Fills in `plan.results`, and the trials of the step's canaries."""
        results = plan.results
        everything = results.everything
        jobs: list[Job] = [
            partial(self._trial, plan.cases[result.id], result.trials, "trial", number)
            for number in range(max((result.first_round for result in everything), default=0))
            for result in everything
            if number < result.first_round
        ]
        if step:
            trials = results.canary_trials
            jobs += [
                partial(self._canary, step, c, trials, at) for at, c in enumerate(step.canaries)
            ]
        gc.freeze()  # The modules and the suite stay for good, so no collection need look at them.
        while jobs and await self.work_through(jobs):
            jobs = []
            for result, role in next_trials(results, plan.rules):
                trials = result.reruns if role == "rerun" else result.trials
                jobs.append(partial(self._trial, plan.cases[result.id], trials, role, len(trials)))
                trials.append(NOT_RUN)

    async def work_through(self, jobs: list[Job]) -> bool:
        """Whether the run may go on."""
        self._owed += len(jobs)
        waiting = iter(jobs)

        async def work() -> None:
            for job in waiting:
                if self._must_stop():
                    return
                await job()
                self._done += 1
                if self._progress:
                    self._progress(self._done, self._owed)

        count = min(len(jobs), self._bench.suite.config.concurrency)
        workers = [asyncio.create_task(work()) for _ in range(count)]
        try:
            with self._interruptible(workers):
                await asyncio.gather(*workers)
        except asyncio.CancelledError:
            self.stopped = INTERRUPTED
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        self.stopped = self.stopped or self._bench.halted
        return self.stopped is None

    @contextmanager
    def _interruptible(self, workers: list[asyncio.Task[None]]) -> Iterator[None]:
        def interrupt(*_: object) -> None:
            self.stopped = INTERRUPTED
            for worker in workers:
                worker.get_loop().call_soon_threadsafe(worker.cancel)

        earlier = {each: signal.signal(each, interrupt) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            # A runner signals twice; the second must not cut short the writing of the result.
            for each, handler in earlier.items():
                signal.signal(each, signal.SIG_IGN if self.stopped == INTERRUPTED else handler)

    def _must_stop(self) -> bool:
        if self._max_cost is not None and not self.stopped:
            if self._spent >= self._max_cost:
                self.stopped = f"the spending cap of ${self._max_cost:g} was reached"
            elif self._is_unpriced:
                self.stopped = "a spending cap is set, and the cost is unknown: give a `price`"
        return bool(self.stopped or self._bench.halted)

    def _count(self, trial: Trial) -> Trial:
        self._spent += (trial.cost or 0) + (trial.judge_cost or 0)
        self._is_unpriced |= trial.cost is None and trial.status == "pass" and not self._spent
        return trial

    async def _trial(self, case: Case, trials: list[Trial], role: Role, number: int) -> None:
        name = digest_of([case.id, case.script]) if case.hidden else case.id
        if (trial := self._log.done.get((name, role, number))) is None:
            trace, grade = await self._bench.trial(case, number)
            trial = grade.trial
            if case.hidden:
                self._log.add_hidden((name, role, number), trial)
                if self._bench.halted:
                    # A provider's message can quote the request.
                    self._bench.halted = self._bench.halted.partition(" (")[0].partition(";")[0]
            else:
                self._log.add(trace, grade, role)
        trials[number] = self._count(trial)

    async def _canary(
        self, step: "CanaryStep", canary: Canary, trials: list[Trial], place: int
    ) -> None:
        if (trial := self._log.done.get((canary.case.id, "canary", 0))) is None:
            trace, grade = await step.trial(self._bench, canary)
            self._log.add(trace, grade, "canary")
            trial = grade.trial
        trials[place] = self._count(trial)
