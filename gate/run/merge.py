"""One decision from the shards of a run."""

from collections import Counter
from dataclasses import replace
from datetime import date
from pathlib import Path

from gate.decision.baseline import pool_history
from gate.decision.decide import decide, verdict_of
from gate.decision.hidden import anonymous_cases
from gate.decision.results import Results, Rules
from gate.lock.verify import verify
from gate.model.decision import Condition, Decision, Metrics, RunInfo
from gate.model.digest import digest_of_file
from gate.model.errors import Mistake
from gate.model.plain_text import some
from gate.run.baselines import KEPT_BASELINE, pinned_reference
from gate.run.git import head_commit
from gate.run.pipeline import is_judged
from gate.run.plan import entries_to_run
from gate.run.remarks import add_remarks, judge_standing
from gate.store.files import replacing
from gate.store.log import clear_trials, clear_verdict
from gate.store.results import RESULT, parse_result, read_result, write_result
from gate.store.trials import GRADES, TRACES, trial_lines
from gate.suite.suite import Suite

Shards = list[tuple[Path, Decision]]


class _Incomplete(Exception):
    """These are not all the shards of one run of this suite."""


def _read(folders: list[Path]) -> Shards:
    shards = []
    for folder in folders:
        try:
            shards.append((folder.parent if folder.name == RESULT else folder, read_result(folder)))
        except Mistake as mistake:
            raise _Incomplete(f"{folder} holds no shard: {mistake.problems[0].cause}") from None
    return sorted(shards, key=lambda shard: shard[1].run.shard or (0, 0))


def _identity(run: RunInfo) -> dict[str, object]:
    return run.identity | {"baseline_due": run.baseline_due}


def _require_one_run(shards: Shards, lock: str, commit: str | None) -> None:
    if not shards:
        raise _Incomplete("no shard was given")
    first = shards[0][1].run
    ours = _identity(first) | {"lock": lock, "commit": commit or first.commit}
    for folder, shard in shards:
        if not (shard.run.shard and first.shard) or shard.run.shard[1] != first.shard[1]:
            raise _Incomplete(f"{folder} is not a shard of this run")
        if foreign := [name for name, value in _identity(shard.run).items() if value != ours[name]]:
            raise _Incomplete(f"{folder} is of another {', '.join(foreign)}")
    assert first.shard
    seen = Counter(shard.run.shard[0] for _, shard in shards if shard.run.shard)
    for fault, numbers in (
        ("is there twice", [number for number, count in seen.items() if count > 1]),
        ("is missing", [number for number in range(1, first.shard[1] + 1) if number not in seen]),
    ):
        if numbers:
            raise _Incomplete(f"shard {some(list(map(str, numbers)))} of {first.shard[1]} {fault}")


def _baseline(folder: Path, digest: str | None) -> Decision | None:
    if digest is None:
        return None
    file = folder / KEPT_BASELINE
    if not file.is_file() or digest_of_file(content := file.read_bytes())[:16] != digest:
        raise _Incomplete(f"{folder} lacks the {KEPT_BASELINE} that its run wrote")
    return parse_result(content, str(file))


def _results(suite: Suite, parts: list[Decision]) -> Results:
    release = parts[0].run.release
    entries = entries_to_run(suite, release=release, judged=is_judged(suite, release=release))
    order = [entry.case.id for entry in entries if not entry.case.hidden]
    cases = {case.id: case for part in parts for case in part.cases}
    if sum(len(part.cases) for part in parts) != len(order) or cases.keys() != set(order):
        raise _Incomplete("the shards do not hold each of this suite's cases once")
    results = Results([cases[name] for name in order])
    for split in ("holdout", "sealed"):
        for totals in filter(None, (getattr(part, split) for part in parts)):
            results.hidden.setdefault(split, []).extend(anonymous_cases(totals))
            results.hidden_digests[split] = totals.digest
    if suite.config.canary.enabled:
        results.canaries = [each for p in parts if p.canary for each in p.canary.results]
    return results


def _add_up(metrics: Metrics, parts: list[Metrics]) -> None:
    """Canaries and hidden cases cost something too, which only each shard's totals tell."""
    metrics.calls = sum(part.calls for part in parts)
    for name in ("tokens", "cost", "judge_cost"):
        if getattr(metrics, name) is not None:
            setattr(metrics, name, sum(getattr(part, name) or 0 for part in parts))
    if metrics.cases and all(part.floor is not None for part in parts if part.cases):
        metrics.floor = sum((part.floor or 0) * part.cases for part in parts) / metrics.cases


def _join_trials(shards: Shards, out: Path) -> None:
    with replacing(out / TRACES) as traces, replacing(out / GRADES) as grades:
        for folder, _ in shards:
            for trace, grade in trial_lines(folder):
                traces.write(trace)
                grades.write(grade)


def _decide(suite: Suite, shards: Shards, lock: Condition, out: Path) -> Decision:
    parts = [shard for _, shard in shards]
    first = parts[0]
    stopped = next((part.run.stopped for part in parts if part.run.stopped), None)
    info = replace(first.run, shard=None, stopped=stopped)
    if not info.fingerprints:
        # The shards ran nothing: the lock stopped them, or `watch` let the change through.
        decided = next((part for part in parts if part.verdict != "pass"), first)
        return replace(decided, run=info)
    baseline = _baseline(shards[0][0], info.baseline)
    rules = Rules(
        policy=suite.config.policy,
        baseline=baseline,
        baseline_due=info.baseline_due,
        pinned=pinned_reference(suite),
        reruns=bool(baseline) and suite.config.trials is None and not info.deep,
    )
    standing, notes = judge_standing(suite, judged=is_judged(suite, release=info.release))
    decision = decide(_results(suite, parts), rules, info, [lock, *standing])
    decision.lock_changes, decision.amendments = first.lock_changes, first.amendments
    decision.notes += [*notes, *first.notes]
    add_remarks(decision, suite, date.fromisoformat(info.date or str(date.today())))
    decision.notes = list(dict.fromkeys(decision.notes))
    _add_up(decision.metrics, [part.metrics for part in parts])
    if info.deep and baseline:
        pool_history(decision, baseline)
    _join_trials(shards, out)
    return decision


def merge_shards(suite: Suite, folders: list[Path], out: Path) -> Decision:
    """Writes `result.json`. A missing, repeated or foreign shard is inconclusive."""
    if out.resolve() in (folder.resolve() for folder in folders):
        raise Mistake.of("--out is one of the shards", "choose another folder")
    clear_verdict(out)
    clear_trials(out)
    check = verify(suite, None)
    locks = [check.condition]
    try:
        shards = _read(folders)
        # Only the shards saw the base branch and the reviews.
        locks[:0] = [c for _, shard in shards for c in shard.conditions if c.name == "lock"]
        _require_one_run(shards, check.digest, head_commit(suite.root))
        suite.require_sound()
        lock = next((each for each in locks if each.status != "pass"), locks[0])
        decision = _decide(suite, shards, lock, out)
    except _Incomplete as why:
        lock = next((each for each in locks if each.status != "pass"), locks[0])
        decision = verdict_of([lock, Condition("run", "unknown", str(why))])
    write_result(decision, out)
    return decision
