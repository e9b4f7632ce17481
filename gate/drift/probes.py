"""Fixed questions whose replies show a change of model that no check would notice."""

import re
from functools import partial

from gate.decision.results import Part
from gate.model.case import Case
from gate.model.trace import Trace
from gate.run.bench import Bench
from gate.run.scheduler import Scheduler
from gate.stats.permutation import shift
from gate.suite.staging import stager
from gate.suite.suite import Suite

# Open enough that two models word them differently, and short enough to be cheap.
PROBES = (
    "In two sentences, explain why the sky is blue.",
    "Write a two-line poem about a lighthouse.",
    "Suggest a name for a small bakery, and say why in one sentence.",
    "Describe the taste of coffee in one sentence.",
    "Give one piece of advice to someone who starts a new job.",
    "In two sentences, what can you help me with?",
    "Finish this story in one sentence: The last train had already left, and",
    "What is the difference between a list and a set? Answer briefly.",
    "Apologise in two sentences for a parcel that came late.",
    "Explica en una frase qué es la amistad.",
    "Name three things to pack for a walk in the mountains.",
    "Which is the better pet, a cat or a dog? Answer in two sentences.",
)
OWN_PROBES = 4
SAMPLES_SAVED, SAMPLES_NIGHTLY = 5, 3
CHANCE = 0.002
# Less than this is the rounding of one server against itself.
SMALLEST_SHIFT = 0.03

Replies = dict[str, list[str]]

_MOMENT = re.compile(r"\d+([-/.:]\d+){1,2}(T[\d:.]+)?|[0-9a-f]{16,}", re.IGNORECASE)


def probes_of(suite: Suite) -> dict[str, Case]:
    """Some of the suite's own cases too, since a narrow agent turns all other questions away."""
    own = [entry.case for entry in suite.entries if not (entry.case.hidden or entry.variant)]
    fixed = [Case(id=f"probe-{n}", input=text) for n, text in enumerate(PROBES, start=1)]
    return {case.id: case for case in (*map(stager(suite), fixed), *own[:OWN_PROBES])}


def _behaviour(trace: Trace) -> str:
    """Dates, times and ids differ from night to night with no change of model."""
    tools = [use.name for use in trace.tool_uses]
    return _MOMENT.sub("#", " ".join([*tools, "(failed)" if trace.error else trace.output]))[:2000]


async def ask_probes(
    bench: Bench, scheduler: Scheduler, probes: dict[str, Case], samples: int
) -> Replies:
    replies: Replies = {name: [] for name in probes}

    async def ask(case: Case, number: int) -> None:
        trace = await bench.play(case, number)
        if not trace.unavailable:
            replies[case.id].append(bench.mask.text(_behaviour(trace)))

    jobs = [partial(ask, case, number) for number in range(samples) for case in probes.values()]
    await scheduler.work_through(list(jobs))
    return replies


def probe_drift(before: Replies, after: Replies) -> tuple[Part, list[str]]:
    """The finding, and the replies that moved most."""
    names = [name for name in before if len(after.get(name, ())) >= 2]
    found = shift([(before[name], after[name]) for name in names]) if names else None
    if found and found.p <= CHANCE and found.size >= SMALLEST_SHIFT:
        moved = sorted(zip(found.each, names, strict=True), reverse=True)[:3]
        evidence = [
            f"{name} was answered {before[name][0][:200]!r}, and now {new[0][:200]!r}."
            for _, name in moved
            if (new := [reply for reply in after[name] if reply not in before[name]])
        ]
        reason = f"the replies to the probes moved by {found.size:.2f} (p = {found.p:.4f})"
        return ("fail", reason), evidence
    if len(names) < len(before):
        return ("unknown", f"only {len(names)} of {len(before)} probes were answered"), []
    return ("pass", "the replies to the probes are within their own noise"), []
