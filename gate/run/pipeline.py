"""The gate: lock, golden suite, canaries, decision."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from gate.decision.baseline import pool_history
from gate.decision.decide import decide, verdict_of
from gate.decision.results import Rules
from gate.lock.verify import LockCheck, is_unwatched, verify
from gate.model import wire
from gate.model.base import Base
from gate.model.canary import Canary
from gate.model.decision import Condition, Decision, RunInfo
from gate.model.digest import digest_of_file
from gate.model.errors import Mistake
from gate.model.plain_text import some
from gate.run import plan as planning
from gate.run.baselines import KEPT_BASELINE, pinned_reference
from gate.run.bench import Bench, run_async
from gate.run.fingerprints import fingerprints, on_disk
from gate.run.git import head_commit
from gate.run.plan import NOT_RUN, USUAL_TRIALS, Plan, Shard
from gate.run.remarks import add_remarks, idle_floor, judge_standing, trial_notes
from gate.run.scheduler import INTERRUPTED, Progress, Scheduler
from gate.store.files import write_whole
from gate.store.log import TrialLog, clear_trials
from gate.store.results import write_result
from gate.suite.suite import Suite


@dataclass
class RunOptions:
    """`rewrite` changes the canaries before they run. `notes` go into the decision."""

    out: Path
    base: Base | None = None
    baseline: Decision | None = None
    record_baseline: bool = False
    shard: Shard | None = None
    resume: bool = False
    release: bool = False
    max_cost: float | None = None
    commit: str | None = None
    today: date = field(default_factory=date.today)
    notes: list[str] = field(default_factory=list)
    progress: Progress | None = None
    rewrite: Callable[[list[Canary]], list[Canary]] | None = None


def is_judged(suite: Suite, *, release: bool) -> bool:
    judge = suite.config.judge
    return judge is not None and (release or judge.when == "always")


def _rules(suite: Suite, options: RunOptions, lock: LockCheck) -> Rules:
    config, baseline = suite.config, options.baseline
    if baseline and not planning.shares_cases(baseline, suite):
        options.notes.append("The baseline has none of this suite's cases, so it was not used.")
        baseline = None
    is_required = config.policy.baseline == "required" and lock.trusted is not None
    # An amendment can leave nothing to compare, and its reviewer is told so.
    is_excused = options.record_baseline or bool(baseline and lock.amendments)
    adapts = bool(baseline) and config.trials is None and not options.record_baseline
    return Rules(
        policy=config.policy,
        baseline=baseline,
        baseline_due=is_required and not is_excused,
        pinned=pinned_reference(suite),
        sequential=adapts and not options.shard,
        reruns=adapts,
    )


class Run:
    """The trials of one run. `beside` is more work for the same bench, done after them."""

    def __init__(self, suite: Suite, options: RunOptions, lock: LockCheck, info: RunInfo) -> None:
        self.suite, self.options, self.lock, self.info = suite, options, lock, info
        self.floor: float | None = None
        self.beside: Callable[[Bench, Scheduler], Awaitable[None]] | None = None
        self.judged = is_judged(suite, release=options.release)
        self.plan = self._plan()
        self.step = None
        if suite.config.canary.enabled:
            from gate.run.canaries import CanaryStep

            self.step = CanaryStep(suite, options.rewrite, lock.trusted)
            self.step.canaries = planning.share_of(self.step.canaries, options.shard)
            self.plan.results.canary_trials = [NOT_RUN] * len(self.step.canaries)

    def _plan(self) -> Plan:
        suite, options, lock, config = self.suite, self.options, self.lock, self.suite.config
        entries = planning.entries_to_run(suite, release=options.release, judged=self.judged)
        results = planning.results_for(
            suite,
            entries,
            lock.entries,
            options.today,
            judged=self.judged,
            trusted=lock.trusted,
            shard=options.shard,
        )
        rules = _rules(suite, options, lock)
        trials = config.trials or USUAL_TRIALS
        depth = max(trials, config.baseline_trials) if options.record_baseline else trials
        planning.owe_first_round(results, rules, depth)
        if rules.baseline:
            content = wire.dump(rules.baseline)
            self.info.baseline = digest_of_file(content)[:16]
            if options.shard:
                write_whole(options.out / KEPT_BASELINE, content)
        self.info.baseline_due = rules.baseline_due
        return Plan(results, rules, {entry.case.id: entry.case for entry in entries})

    async def measure(self) -> None:
        suite, options, info = self.suite, self.options, self.info
        options.out.mkdir(parents=True, exist_ok=True)
        async with Bench(suite, judge=self.judged, out=options.out) as bench:
            info.isolation = bench.isolation
            info.fingerprints = fingerprints(
                suite, self.lock.entries, bench.stage.tools, options.out
            )
            identity = info.identity | {"shard": info.shard}
            with TrialLog(options.out, bench.mask, identity, options.resume) as log:
                cap = options.max_cost or suite.config.max_cost
                share = options.shard[1] if options.shard else 1
                scheduler = Scheduler(bench, log, cap and cap / share, options.progress)
                try:
                    await scheduler.run(self.plan, self.step)
                    if self.beside and not scheduler.stopped:
                        await self.beside(bench, scheduler)
                finally:
                    if self.step:
                        self.step.close()
                info.stopped = scheduler.stopped
                options.notes += trial_notes(bench, is_whole=not (log.done or options.shard))
                if not info.stopped:
                    log.forget_hidden()
                    self.floor = await idle_floor(bench, self.plan)

    def gather_canaries(self) -> None:
        if not self.step:
            return
        from gate.run.canaries import result_of

        results, baseline = self.plan.results, self.plan.rules.baseline
        pairs = zip(self.step.canaries, results.canary_trials, strict=True)
        results.canaries = [result_of(canary, trial) for canary, trial in pairs]
        waived = {w.id for w in planning.in_force(self.suite.config.policy, self.options.today)}
        earlier = baseline.canary.results if baseline and baseline.canary else []
        breached = {canary.id for canary in earlier if canary.outcome == "breached"}
        for canary in results.canaries:
            canary.waived = canary.id.partition("~")[0] in waived
            canary.breached_on_base = canary.id in breached

    def decide(self) -> Decision:
        suite, options, rules = self.suite, self.options, self.plan.rules
        standing, notes = judge_standing(suite, judged=self.judged)
        before = on_disk(suite)
        try:
            run_async(self.measure())
        except KeyboardInterrupt:
            self.info.stopped = INTERRUPTED
        self.gather_canaries()
        if touched := {file for file, _ in before.items() ^ on_disk(suite).items()}:
            names = sorted(suite.layout.name(file) for file in touched)
            self.lock.refuse(f"changed while the trials ran: {some(names)}")
        decision = decide(self.plan.results, rules, self.info, [self.lock.condition, *standing])
        decision.metrics.floor = self.floor
        decision.notes += notes
        if options.shard and not self.lock.stops:
            _leave_to_merge(decision, options.shard)
        elif options.record_baseline and rules.baseline:
            pool_history(decision, rules.baseline)
        return decision


def _leave_to_merge(decision: Decision, shard: Shard) -> None:
    waiting = Condition("run", "unknown", f"shard {shard[0]} of {shard[1]}: `merge` decides")
    kept = [each for each in decision.conditions if each.name in ("lock", "run")]
    decision.verdict, decision.reason = "inconclusive", decision.run.stopped or waiting.reason
    decision.conditions = kept if decision.run.stopped else [*kept, waiting]
    decision.comparison = decision.reference = None
    decision.notes = []


def begin(suite: Suite, options: RunOptions, lock: LockCheck) -> RunInfo:
    out = options.out.resolve()
    if suite.layout.evals.resolve() in (out, *out.parents):
        raise Mistake.of("the results would land among the locked files", "choose another --out")
    return RunInfo(
        config=suite.layout.given.as_posix(),
        commit=options.commit or head_commit(suite.root),
        lock=lock.digest,
        date=str(options.today),
        shard=options.shard,
        release=options.release,
        deep=options.record_baseline,
    )


def run_gate(suite: Suite, options: RunOptions) -> Decision:
    """Takes a suite from `read_suite`, and writes `result.json` whatever the verdict."""
    lock = verify(suite, options.base)
    info = begin(suite, options, lock)
    if not lock.stops:
        suite.require_sound()
    if lock.stops or is_unwatched(suite, options.base, lock):
        skipped = "the change touches nothing in `watch`, so only the lock was checked"
        decision = verdict_of([lock.condition], skipped)
        decision.run = info
        clear_trials(options.out)
    else:
        decision = Run(suite, options, lock, info).decide()
    decision.lock_changes, decision.amendments = lock.changes, lock.amendments
    decision.notes += options.notes
    add_remarks(decision, suite, options.today)
    write_result(decision, options.out)
    return decision
