"""The trials that a run owes from the start."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from gate.decision.baseline import attach, comparable_totals
from gate.decision.results import Results, Rules
from gate.lock.entries import Entries
from gate.model.case import Case
from gate.model.config import Policy, Waiver
from gate.model.decision import CaseResult, Decision
from gate.model.digest import digest_of
from gate.model.errors import Mistake
from gate.model.grade import Trial
from gate.run.fingerprints import Yardsticks
from gate.suite.suite import Entry, Suite

USUAL_TRIALS = 3
NOT_RUN = Trial("unknown")

Shard = tuple[int, int]


@dataclass
class Plan:
    """`results` holds each owed trial as unknown, until the scheduler has measured it."""

    results: Results
    rules: Rules
    cases: dict[str, Case] = field(default_factory=dict)


def in_force(policy: Policy, today: date) -> list[Waiver]:
    return [waiver for waiver in policy.waivers if today <= waiver.until]


def share_of(items: list[Any], shard: Shard | None) -> list[Any]:
    return items[shard[0] - 1 :: shard[1]] if shard else items


def entries_to_run(suite: Suite, *, release: bool, judged: bool) -> list[Entry]:
    if release and suite.sealed_absent:
        cause = "--release opens the sealed cases, and they are not here"
        raise Mistake(suite.source.problem(cause, "check them out first", "splits", "sealed"))

    def can_be_graded(entry: Entry) -> bool:
        case = entry.case
        return judged or entry.kinds != {"judge"} or bool(case.expect or case.relevant)

    return [
        entry
        for entry in suite.entries
        if (release or entry.case.split != "sealed") and can_be_graded(entry)
    ]


def result_for(entry: Entry, digest: str | None, waived: set[str], *, judged: bool) -> CaseResult:
    case = entry.case
    return CaseResult(
        id=case.id,
        critical=case.risk == "critical",
        capability=case.suite == "capability",
        judged=judged and "judge" in entry.kinds,
        waived=not case.hidden and (case.id in waived or entry.parent in waived),
        slice=case.slice,
        parent=entry.parent,
        variant=entry.variant,
        file=entry.file,
        line=entry.line,
        digest=digest,
    )


def results_for(
    suite: Suite,
    entries: list[Entry],
    lock: Entries,
    today: date,
    *,
    judged: bool,
    trusted: Entries | None = None,
    shard: Shard | None = None,
) -> Results:
    """A result for each case, with no trial yet."""
    yardsticks = Yardsticks(suite, lock, judged=judged)
    waived = {waiver.id for waiver in in_force(suite.config.policy, today)}
    results = Results([])
    for entry in share_of(entries, shard):
        result = result_for(entry, yardsticks.of(entry), waived, judged=judged)
        result.added = trusted is not None and entry.key not in trusted
        split = entry.case.split
        (results.cases if split == "dev" else results.hidden.setdefault(split, [])).append(result)
    for split in ("holdout", "sealed"):
        if digests := sorted(yardsticks.of(each) for each in entries if each.case.split == split):
            results.hidden_digests[split] = digest_of(digests)[:16]
    return results


def shares_cases(baseline: Decision, suite: Suite) -> bool:
    theirs = {case.id for case in baseline.cases}
    return bool(baseline.holdout) or any(entry.case.id in theirs for entry in suite.entries)


def owe_first_round(results: Results, rules: Rules, trials: int) -> None:
    """In a sequential run, a case that has a baseline to lean on starts with one trial."""
    least = max(rules.policy.min_pass_hat_k, default=1)
    if rules.baseline:
        attach(results.cases, rules.baseline)
    for split, cases in {"dev": results.cases, **results.hidden}.items():
        has_totals = split != "dev" and comparable_totals(rules.baseline, results, split)
        for case in cases:
            is_lean = rules.sequential and (case.on_base or has_totals) and not case.critical
            case.first_round = max(1 if is_lean else trials, least)
            case.trials = [NOT_RUN] * case.first_round
