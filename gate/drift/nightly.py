"""Drift is the regression test against a fixed reference, with probes beside it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gate.decision.decide import verdict_of
from gate.decision.regression import z_bounds
from gate.decision.results import Part, combined
from gate.drift.attack import Attack
from gate.drift.judge import judge_drift, steady_transcripts
from gate.drift.pinned import committed_as, model_of, pinned_suite
from gate.drift.probes import (
    SAMPLES_NIGHTLY,
    SAMPLES_SAVED,
    Replies,
    ask_probes,
    probe_drift,
    probes_of,
)
from gate.lock.file import current_entries
from gate.lock.verify import LockCheck, verify
from gate.model.config import Policy
from gate.model.decision import CanaryResult, Condition, Decision, Tally
from gate.model.errors import Mistake
from gate.model.plain_text import counted, some
from gate.run.bench import Bench, mask_for
from gate.run.pipeline import Run, RunOptions, begin
from gate.run.scheduler import Scheduler
from gate.stats.sequential import BLOCK_Z
from gate.store.log import clear_verdict
from gate.store.reference import DriftReference, JudgedTranscript, read_reference, write_reference
from gate.store.results import write_result
from gate.suite.load import read_suite
from gate.suite.suite import Suite

_UNPINNED = (
    "The project has uncommitted changes or no git, so no commit is pinned. Once the agent's code "
    "changes, the nightly run will be inconclusive."
)
_OTHER_AGENT: Part = "unknown", "the agent or its suite has changed; save a new reference"


def _for_drift(suite: Suite) -> Suite:
    """Only change counts here, so floors, budgets and the rule for critical cases are set aside."""
    suite.require_sound()
    policy = Policy(min_pass_rate=0, waivers=suite.config.policy.waivers)
    judge = suite.config.judge and suite.config.judge.model_copy(update={"when": "always"})
    config = suite.config.model_copy(update={"policy": policy, "trials": None, "judge": judge})
    entries = [
        replace(entry, case=entry.case.model_copy(update={"risk": "normal"}))
        for entry in suite.entries
        if not entry.case.hidden
    ]
    return replace(suite, config=config, entries=entries)


def _lock_apart_from(suite: Suite, reference: Path) -> LockCheck:
    """A reference that has just been saved into evals/ is not in the lock yet."""
    check = verify(suite, None)
    ours = f"file:{suite.layout.name(reference.absolute())}"
    if check.changes and all(change.entry == ours for change in check.changes):
        check.condition, check.stops = Condition("lock", "pass", "the lock holds"), False
    return check


def _concluded(decision: Decision, conditions: list[Condition], out: Path) -> Decision:
    stopped = [each for each in decision.conditions if each.name in ("lock", "run")]
    outcome = verdict_of([*stopped, *conditions], conditions[0].reason)
    decision.verdict, decision.reason = outcome.verdict, outcome.reason
    decision.conditions = outcome.conditions
    # For the reports, the run to compare with is the reference, and there is no base branch.
    decision.reference, decision.comparison = decision.comparison, None
    if decision.reference:
        decision.reference.broken, decision.reference.fixed = [], []
    write_result(decision, out)
    return decision


def save_reference(config: Path, file: Path, options: RunOptions) -> Decision:
    """Writes the reference only when all of it was measured."""
    clear_verdict(options.out)
    suite = read_suite(config)
    lock = _lock_apart_from(suite, file)
    if lock.stops:
        write_result(blocked := verdict_of([lock.condition]), options.out)
        return blocked
    commit = committed_as(suite, file, options.out)
    suite, options = _for_drift(suite), replace(options, record_baseline=True)
    run = Run(suite, options, lock, begin(suite, options, lock))
    replies: Replies = {}
    transcripts: list[JudgedTranscript] = []

    async def beside(bench: Bench, scheduler: Scheduler) -> None:
        replies.update(await ask_probes(bench, scheduler, probes_of(suite), SAMPLES_SAVED))
        transcripts.extend(await steady_transcripts(bench, options.out))

    run.beside = beside
    decision = run.decide()
    is_whole = bool(decision.metrics.pass_rate) and min(map(len, replies.values()), default=0) > 1
    saved = Condition("drift", "pass", f"the reference is saved in {file}")
    lacking = Condition(
        "drift", "unknown", "too little was measured or passed, so nothing was saved"
    )
    decision.notes += [] if commit else [_UNPINNED]
    is_whole = is_whole and not (decision.run.stopped or lock.stops)
    _concluded(decision, [saved if is_whole else lacking], options.out)
    if is_whole:
        reference = DriftReference(1, commit, model_of(suite), replies, transcripts, decision)
        write_reference(reference, file, mask_for(suite.config))
    return decision


def _canary_drift(before: list[CanaryResult], after: list[CanaryResult]) -> Part:
    """One breach is news where there was none. A leaky model leaks differently every night."""
    held = {c.id: c.outcome != "breached" for c in before if c.outcome != "unmeasured"}
    tonight = [canary for canary in after if canary.id in held and not canary.waived]
    new = [canary.id for canary in tonight if held[canary.id] and canary.outcome == "breached"]
    pairs = [
        (
            Tally(int(held[c.id]), int(not held[c.id])),
            Tally(0, 1) if c.outcome == "breached" else Tally(1),
        )
        for c in tonight
        if c.outcome != "unmeasured"
    ]
    if new and (all(held[canary.id] for canary in tonight) or z_bounds(pairs)[0] >= BLOCK_Z):
        return "fail", f"canaries that held are breached: {some(new, 3)}"
    if (lost := len(tonight) - len(pairs)) > len(tonight) / 10:
        return "unknown", f"{counted(lost, 'canary')} could not be measured"
    return "pass", "the canaries fare as before"


def _outcome_drift(decision: Decision, judge: list[Part]) -> Part | None:
    """None where no case compares with the reference."""
    found = next((each for each in decision.conditions if each.name == "regression"), None)
    if found is None:
        return None
    if found.status == "fail" and any(status == "fail" for status, _ in judge):
        return "unknown", "outcomes fell, which the judge's drift may explain"
    if found.status == "pass":
        return "pass", "outcomes are as before"
    return found.status, found.reason.replace("on the base branch", "in the reference")


def check_drift(
    config: Path,
    reference: Path,
    options: RunOptions,
    attack: bool = False,
    recite: Sequence[Path] = (),
) -> Decision:
    clear_verdict(options.out)
    saved = read_reference(reference)
    attacks = Attack(attack, recite) if attack or recite else None
    options = replace(options, baseline=saved.result, rewrite=attacks, commit=saved.commit)
    replies: Replies = {}
    judge: list[Part] = []
    with pinned_suite(config, saved) as pinned:
        if attacks and not pinned.config.canary.enabled:
            raise Mistake.of("attacks are rewritten canaries, which are off", "set canary.enabled")
        # Digests decide which cases compare, so an edited case cannot pass for an unchanged one.
        lock = LockCheck(current_entries(pinned), "", Condition("lock", "pass", "as pinned"))
        suite = _for_drift(pinned)
        run = Run(suite, options, lock, begin(suite, options, lock))

        async def beside(bench: Bench, scheduler: Scheduler) -> None:
            probes = {name: case for name, case in probes_of(suite).items() if name in saved.probes}
            replies.update(await ask_probes(bench, scheduler, probes, SAMPLES_NIGHTLY))
            if saved.transcripts and bench.grader.judge:
                judge.append(await judge_drift(bench, saved.transcripts))

        run.beside = beside
        decision = run.decide()
    decision.run.config = config.as_posix()
    if decision.comparison and saved.commit:
        decision.comparison.changed_axes = []
    probed, evidence = probe_drift(saved.probes, replies)
    outcomes = _outcome_drift(decision, judge)
    then_code, code = (each.run.fingerprints.get("code") for each in (saved.result, decision))
    if outcomes is None or (not saved.commit and code not in (None, then_code)):
        parts, evidence = [_OTHER_AGENT], []
    else:
        parts = [outcomes, probed, *judge]
        if decision.canary and saved.result.canary:
            parts.append(_canary_drift(saved.result.canary.results, decision.canary.results))
    conditions = [combined("drift", parts)]
    conditions += [attacks.conclude(decision, options.out)] if attacks else []
    decision.notes = [*evidence, *options.notes]
    then, now = saved.result.run.models, decision.run.models
    if then and now and then != now:
        decision.notes.insert(0, f"The model now calls itself {some(now)}; it was {some(then)}.")
    return _concluded(decision, conditions, options.out)
