"""The sections that no report folds away: the conditions, and what qualifies the verdict."""

from gate.model.decision import Decision
from gate.model.plain_text import counted, some
from gate.report.failures import canaries, problems
from gate.report.outline import Section, Styled, code, filled
from gate.report.wording import share


def notices(decision: Decision) -> list[Section]:
    return filled(
        Section(
            "Conditions",
            columns=("Condition", "Why"),
            rows=[(Styled(each.name, each.status), each.reason) for each in decision.conditions],
            kind="conditions",
        ),
        Section("Notes", _notes(decision)),
        Section(
            "Changes to the yardstick",
            columns=("Entry", "Class", "Change"),
            rows=[(code(each.entry), each.kind, each.how) for each in decision.lock_changes],
        ),
        Section(
            "Amendments",
            columns=("What", "Why", "Effect on earlier results"),
            rows=[(each.what, each.why, each.effect) for each in decision.amendments],
        ),
        Section(
            "Waivers",
            columns=("Waived", "Until", "Why"),
            rows=[(code(each.id), each.until, each.reason) for each in decision.waivers],
        ),
        _unmeasured(decision),
    )


def _notes(decision: Decision) -> list[str]:
    notes = []
    stopped = decision.run.stopped
    if stopped and not any(stopped in each.reason for each in decision.conditions):
        notes.append(f"The run stopped early: {stopped}")
    if decision.sealed:
        notes.append("The sealed split was opened for this run.")
    for name, split in (("hold-out", decision.holdout), ("sealed", decision.sealed)):
        if split and split.overfitting:
            notes.append(
                f"Overfitting: the {name} split passes {share(split.pass_rate)}, too far behind "
                "dev. The agent may be tuned to the cases that it can see."
            )
    if decision.comparison and len(axes := decision.comparison.changed_axes) > 1:
        notes.append(
            f"Several things changed at once ({', '.join(axes)}), so a difference from the "
            "baseline cannot be put down to one of them."
        )
    return [*notes, *decision.notes]


def _unmeasured(decision: Decision) -> Section:
    """One outage hits many cases, so they are grouped by cause."""
    causes: dict[tuple[str, str], list[str]] = {}
    for case in decision.cases:
        if case.outcome == "unknown":
            reason = next((each.reason for each in problems(case)), "not all trials were run")
            causes.setdefault(("case", reason), []).append(case.id)
    for canary in canaries(decision):
        if canary.outcome == "unmeasured":
            causes.setdefault(("canary", canary.reason), []).append(canary.id)
    commonest = sorted(causes.items(), key=lambda cause: -len(cause[1]))
    return Section(
        "Not measured",
        columns=("How many", "Which", "Why"),
        rows=[(counted(len(ids), noun), some(ids, 2), why) for (noun, why), ids in commonest],
    )
