"""Amendments: the record of a change to the yardstick, bound to exactly that change."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BeforeValidator, ValidationError

from gate.lock.entries import Entries, changes_between, described, needs_amendment
from gate.lock.file import current_entries, write_lock
from gate.model.decision import LockChange, LockClass
from gate.model.digest import digest_of
from gate.model.errors import Mistake
from gate.model.plain_text import some
from gate.model.values import Spec, Text, typed
from gate.store.files import write_whole
from gate.suite.explain import explain
from gate.suite.load import load_suite
from gate.suite.suite import Suite
from gate.suite.text import read_text
from gate.suite.yaml_reader import line_of, parse_yaml

_EFFECTS: dict[LockClass, str] = {
    "data": "Earlier results of these cases no longer compare.",
    "evaluator": "Earlier results that this evaluator graded no longer compare.",
    "metric": "Earlier verdicts were reached under other rules.",
}


class Step(Spec):
    """An empty digest stands for an entry that is not there."""

    entry: str
    before: str
    after: str


class Amendment(Spec):
    version: Annotated[Literal[1], BeforeValidator(typed)]
    date: date
    what: Text
    why: Text
    effect: Text
    changes: list[Step]


def read_amendment(file: Path, name: str) -> Amendment:
    parsed = parse_yaml(read_text(file, name), name)
    try:
        return Amendment.model_validate(parsed.value)
    except ValidationError as error:
        problems = explain(error, Amendment, name, lambda place: line_of(parsed.lines, place))
        raise Mistake(*problems) from None


def uncovered(changes: list[LockChange], amendments: Iterable[Amendment]) -> list[LockChange]:
    """A change is covered when amendments lead, step by step, from its old digest to its new."""
    steps: dict[tuple[str, str], set[str]] = {}
    for step in (step for amendment in amendments for step in amendment.changes):
        steps.setdefault((step.entry, step.before), set()).add(step.after)

    def is_covered(change: LockChange) -> bool:
        reached: set[str] = set()
        ahead = {change.before or ""}
        while ahead:
            ahead = {end for at in ahead for end in steps.get((change.entry, at), ())} - reached
            reached |= ahead
        return (change.after or "") in reached

    return [change for change in changes if not is_covered(change)]


def amend(
    suite: Suite, trusted: Entries, why: str, what: str | None, effect: str | None, today: date
) -> Path:
    """Records how the suite differs from `trusted`, and locks it."""
    if not why.strip():
        raise Mistake.of("the reason is blank", "say why the yardstick should move, with --why")
    changes = list(filter(needs_amendment, changes_between(trusted, current_entries(suite))))
    if not changes:
        fix = "new cases need only `lock`; for a change that is committed, add --base origin/main"
        raise Mistake.of("nothing to amend", fix)
    steps = [
        {"entry": change.entry, "before": change.before or "", "after": change.after or ""}
        for change in changes
    ]
    effects = " ".join(dict.fromkeys(_EFFECTS[change.kind] for change in changes))
    record = {
        "version": 1,
        "date": today,
        "what": (what or "").strip() or some([described(change) for change in changes], 10),
        "why": why.strip(),
        "effect": (effect or "").strip() or effects,
        "changes": steps,
    }
    # The same change from the same lock gets the same name, so amending again rewords the record.
    file = suite.layout.amendments / f"{today}-{digest_of([steps, trusted])[:8]}.yaml"
    write_whole(file, yaml.safe_dump(record, sort_keys=False, allow_unicode=True, width=100))
    write_lock(load_suite(suite.layout.given))
    return file
