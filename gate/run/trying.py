"""The authoring loop: some cases on one or more versions of the agent, with no lock or verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from gate.decision.comparison import compare
from gate.decision.decide import decide
from gate.decision.results import Look, Results, Rules
from gate.model import wire
from gate.model.canary import Canary
from gate.model.case import Case
from gate.model.config import Agent
from gate.model.decision import Comparison, Decision, RunInfo
from gate.model.errors import Mistake, nearest
from gate.model.grade import Grade
from gate.model.trace import Trace
from gate.run.bench import Bench, run_async
from gate.run.canaries import CanaryStep
from gate.run.plan import NOT_RUN, result_for
from gate.run.scheduler import Job, Progress, Scheduler
from gate.store.log import TrialLog
from gate.store.trials import trace_adapter, trace_line
from gate.suite.suite import Entry, Suite

Watcher = Callable[[Trace, Grade], None]

REPLY_LENGTH = 2000


@dataclass
class Arm:
    """One version of the agent. `replies` holds each case's first; `versus` is the first arm."""

    name: str
    suite: Suite
    figures: Decision | None = None
    versus: Comparison | None = None
    replies: dict[str, str] = field(default_factory=dict)


def arms_of(
    suite: Suite, models: Sequence[str], prompts: Sequence[Path], agents: Sequence[str]
) -> list[Arm]:
    agent = suite.config.agent
    if (models or prompts) and (agents or not agent.openai):
        fix = "for your own code, give each version as --agent FILE:FUNCTION"
        raise Mistake.of("--model and --prompt vary an `openai` agent", fix)

    def arm(name: str, **changes: Any) -> Arm:
        config = suite.config.model_copy(update={"agent": agent.model_copy(update=changes)})
        return Arm(name, replace(suite, config=config))

    if agents:
        try:
            named = [Agent(python=function).python for function in agents]
        except ValueError:
            raise Mistake.of("--agent names no function", "write it as FILE.py:FUNCTION") from None
        return [arm(str(name), python=name, openai=None, command=None, http=None) for name in named]
    arms = []
    for model, prompt in product(models or [""], list(map(str, prompts)) or [""]):
        given = {"model": model, "system_prompt_file": prompt and str(Path(prompt).absolute())}
        spec = agent.openai and agent.openai.model_copy(
            update={k: v for k, v in given.items() if v}
        )
        arms.append(arm(" + ".join(filter(None, (model, prompt))), openai=spec))
    return arms


def _choose(
    suite: Suite, patterns: Sequence[str], canaries: list[Canary]
) -> tuple[list[Entry], list[Canary]]:
    visible = [entry for entry in suite.entries if not entry.case.hidden]
    names = [each.case.id for each in visible] + [each.case.id for each in canaries]
    chosen = set() if patterns else {entry.case.id for entry in visible}
    for pattern in patterns:
        if any(entry.case.hidden and entry.case.id == pattern for entry in suite.entries):
            raise Mistake.of("that case is held out, and is never shown", "try a dev case")
        found = [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]
        if not found:
            close = nearest(pattern, names)
            fix = f"try {close!r}" if close else "give an id, or a pattern such as 'refund*'"
            raise Mistake.of(f"{pattern!r} selects no case", fix)
        chosen.update(found)
    if not chosen:
        raise Mistake.of("the suite has no dev case", "add one")
    return [e for e in visible if e.case.id in chosen], [c for c in canaries if c.case.id in chosen]


async def _measure(
    arm: Arm,
    patterns: Sequence[str],
    trials: int,
    out: Path,
    watch: Watcher,
    progress: Progress | None,
) -> Results:
    suite = arm.suite
    ids = {entry.case.id for entry in suite.entries}
    wants_canary = any(
        p.startswith("canary-") or suite.config.canary.extra for p in set(patterns) - ids
    )
    step = CanaryStep(suite) if wants_canary else None
    entries, canaries = _choose(suite, patterns, step.canaries if step else [])
    results = Results([result_for(entry, None, set(), judged=True) for entry in entries])
    for result in results.cases:
        result.first_round, result.trials = trials, [NOT_RUN] * trials
        result.capability = False
    by_id = {result.id: result for result in results.cases}
    out.mkdir(parents=True, exist_ok=True)
    async with Bench(suite, judge=any("judge" in each.kinds for each in entries), out=out) as bench:
        with TrialLog(out, bench.mask, {"try": arm.name}, resume=False) as log:

            async def run(subject: Case | Canary, number: int) -> None:
                if isinstance(subject, Case):
                    trace, grade = await bench.trial(subject, number)
                    by_id[subject.id].trials[number] = grade.trial
                elif step:
                    trace, grade = await step.trial(bench, subject)
                log.add(trace, grade, "trial" if isinstance(subject, Case) else "canary")
                shown = trace_adapter().validate_json(bench.mask.json(trace_line(trace)))
                arm.replies.setdefault(shown.case, wire.clip(shown.output, REPLY_LENGTH))
                watch(shown, grade)

            subjects: list[Case | Canary] = [*(entry.case for entry in entries), *canaries]
            jobs: list[Job] = [partial(run, each, n) for each in subjects for n in range(trials)]
            await Scheduler(bench, log, suite.config.max_cost, progress).work_through(jobs)
    return results


def try_arms(
    arms: list[Arm],
    patterns: Sequence[str],
    trials: int,
    out: Path,
    watch: Watcher,
    progress: Progress | None = None,
) -> None:
    """Fills in each arm's figures."""
    for number, arm in enumerate(arms, start=1):
        folder = out / str(number) if len(arms) > 1 else out
        results = run_async(_measure(arm, patterns, trials, folder, watch, progress))
        arm.figures = decide(results, Rules(arm.suite.config.policy), RunInfo())
        if number > 1 and arms[0].figures:
            arm.versus = compare(results, arms[0].figures, RunInfo(), Look(trials, trials))
