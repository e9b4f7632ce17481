"""Runs the suite's judge on labelled transcripts, and probes it."""

import asyncio
from typing import NamedTuple

from gate.calibration.figures import Item
from gate.calibration.labels import Label
from gate.calibration.transcripts import Question, comparison_of, question_of
from gate.grading.judge import Judge
from gate.model import config


class Ask(NamedTuple):
    """`probe` is None for the verdict itself. `meaning` turns pass and fail into labels."""

    item: Item
    probe: str | None
    question: Question
    meaning: dict[str, Label]


def single_asks(items: list[Item], criterion: str | None, probes: int) -> list[Ask]:
    meaning: dict[str, Label] = {"pass": 1.0, "fail": 0.0}
    asks = [Ask(item, None, question_of(item.row, criterion), meaning) for item in items]
    sample = _sample(asks, probes)
    padded = [ask._replace(probe="padded", question=ask.question.padded()) for ask in sample]
    return [*asks, *padded, *(ask._replace(probe="repeat") for ask in sample)]


def pairwise_asks(items: list[Item], criterion: str | None, probes: int) -> list[Ask]:
    asks = [
        Ask(item, None, comparison_of(item.row, criterion), {"pass": 1.0, "fail": 2.0})
        for item in items
    ]
    sample = _sample(asks, probes)
    swapped = [
        Ask(item, "swapped", comparison_of(item.row, criterion, True), {"pass": 2.0, "fail": 1.0})
        for item, *_ in sample
    ]
    return [*asks, *swapped, *(ask._replace(probe="repeat") for ask in sample)]


def _sample(asks: list[Ask], size: int) -> list[Ask]:
    return sorted(asks, key=lambda ask: ask.question.draw)[:size]


async def answer(asks: list[Ask], settings: config.Judge, concurrency: int) -> float | None:
    """Writes each verdict into its item, and returns what they cost."""
    waiting, costs = iter(asks), []

    async def work(judge: Judge) -> None:
        for item, probe, question, meaning in waiting:
            found = await judge.assess(
                question.criterion, question.trace, question.sources, fresh=probe == "repeat"
            )
            costs.append(found.cost)
            if probe:
                item.probes[probe] = meaning.get(found.status)
            else:
                item.verdict, item.reason = meaning.get(found.status), found.reason

    async with Judge(settings, concurrency) as judge:
        await asyncio.gather(*(work(judge) for _ in range(concurrency)))
    known = [cost for cost in costs if cost is not None]
    return sum(known) if any(known) else None
