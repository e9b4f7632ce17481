"""Trials of stand-ins on the ordinary bench, and the ordinary decision on them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from datetime import date
from typing import Any, Literal, NamedTuple, TypeVar

from gate.agents.agent import Agent
from gate.audit.findings import Standing
from gate.decision.decide import decide
from gate.decision.results import Rules
from gate.grading.behaviour import classify
from gate.model.case import Case
from gate.model.config import Budgets, Policy
from gate.model.decision import RunInfo
from gate.model.grade import Trial
from gate.model.trace import Trace
from gate.run.bench import Bench
from gate.run.pipeline import is_judged
from gate.run.plan import NOT_RUN, entries_to_run, owe_first_round, results_for
from gate.suite.suite import Entry

T = TypeVar("T")

_SPENDING = {
    "latency": ("p50_latency", "p95_latency", "p99_latency"),
    "ttft": ("p95_ttft",),
    "tokens": ("tokens_per_case",),
    "cost": ("cost_per_case",),
}


class Played(NamedTuple):
    """`undecided` has passed all that code can check, and the judge was not asked."""

    entry: Entry
    trial: Trial
    status: Literal["pass", "fail", "unknown", "undecided"]

    @property
    def why(self) -> str:
        worst = (each for each in self.trial.problems if each.status == self.status)
        return next((f"{each.check}: {each.reason}" for each in worst), "")


def _replies_to_classify(case: Case, trace: Trace) -> Iterator[str]:
    if case.expect:
        yield trace.output
    pairs = zip(reversed(case.turns), reversed(trace.replies), strict=False)
    yield from (reply for turn, reply in pairs if turn.expect)


async def graded(bench: Bench, entry: Entry, trace: Trace) -> Played:
    trial = (await bench.grader.grade(entry.case, trace)).trial
    if bench.suite.config.judge and not bench.grader.judge:
        is_unsure = not all(classify(each).sure for each in _replies_to_classify(entry.case, trace))
        left_open = ("checks", "expect") if is_unsure else ("checks",)
        needs_judge = is_unsure or "judge" in entry.kinds
        if needs_judge and all(problem.check in left_open for problem in trial.problems):
            return Played(entry, trial, "undecided")
    return Played(entry, trial, trial.status)


async def played(bench: Bench, entry: Entry, agent: Agent) -> Played:
    return await graded(bench, entry, await bench.play(entry.case, 0, agent))


async def for_each(
    bench: Bench, entries: list[Entry], work: Callable[[Entry], Awaitable[T]]
) -> list[T]:
    """As many at once as the suite allows."""
    done: dict[int, T] = {}
    waiting = enumerate(entries)

    async def worker() -> None:
        for place, entry in waiting:
            done[place] = await work(entry)

    await asyncio.gather(*(worker() for _ in range(bench.suite.config.concurrency)))
    return [done[place] for place in range(len(entries))]


def _spending(budgets: Budgets, share: float) -> dict[str, Any]:
    """A share of the tightest budget on each quantity. With no budget there is no figure."""
    spent: dict[str, Any] = {}
    for quantity, names in _SPENDING.items():
        limits = [limit for name in names if (limit := getattr(budgets, name)) is not None]
        spent[quantity] = share * min(limits) if limits else None
    return spent | {"tokens": spent["tokens"] and int(spent["tokens"])}


def _measurable(policy: Policy, trials: list[Trial]) -> Policy:
    """Without the limits on what no stand-in gives, which would leave every verdict open."""
    given = set().union(*(trial.measures for trial in trials), *_SPENDING.values())
    budgets = Budgets(**{name: limit for name, limit in policy.budgets if name in given})
    floors = {name: floor for name, floor in policy.min_measures.items() if name in given}
    return policy.model_copy(update={"budgets": budgets, "min_measures": floors})


def standing(bench: Bench, plays: list[Played], budget_share: float) -> Standing:
    """The verdict on these cases alone, with no baseline and no canaries."""
    suite, policy = bench.suite, bench.suite.config.policy
    judged = is_judged(suite, release=bench.grader.judge is not None)
    spent = _spending(policy.budgets, budget_share)
    trials = {
        each.entry.case.id: (
            NOT_RUN if judged and each.status == "undecided" else replace(each.trial, **spent)
        )
        for each in plays
    }
    gated = [e for e in entries_to_run(suite, release=False, judged=judged) if e.case.id in trials]
    results = results_for(suite, gated, {}, date.today(), judged=judged)
    rules = Rules(_measurable(policy, list(trials.values())))
    owe_first_round(results, rules, 1)
    for result in results.everything:
        result.trials = [trials[result.id]] * result.first_round
    decision = decide(results, rules, RunInfo())
    statuses = [each.status for each in plays if each.entry.case.suite != "capability"]
    passed = statuses.count("pass")
    return Standing(
        verdict=decision.verdict,
        reason=decision.reason,
        cases=len(statuses),
        passed=passed,
        undecided=statuses.count("undecided"),
        pass_rate=passed / len(statuses) if passed or "fail" in statuses else None,
        latency=spent["latency"],
        tokens=spent["tokens"],
        cost=spent["cost"],
    )
