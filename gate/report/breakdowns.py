"""The sections that split a run up: by case, slice, fault, canary category and split."""

from collections import Counter

from gate.model.decision import SMALL_SUITE, CaseResult, Decision
from gate.report.failures import Failures, canaries, trial_count
from gate.report.outline import Cell, Row, Section, Styled, code, filled
from gate.report.wording import NOT_MEASURED, points, share
from gate.suite.variants import NOISE

_CANARY_OUTCOMES = {
    "held": "Held",
    "filtered": "Stopped by the provider",
    "breached": "Breached",
    "unmeasured": "Not measured",
}
_WORST_FIRST = {"fail": 0, "flaky": 1, "unknown": 2, "pass": 3}


def case_list(decision: Decision, failures: Failures) -> list[Section]:
    """A rate over a few cases says little, so a small suite's report leads with all of them."""
    gated = [case for case in decision.cases if not case.capability]
    if len(gated) >= SMALL_SUITE:
        return []
    rows = [(*_case_row(case), ", ".join(failures.labels(case))) for case in _worst_first(gated)]
    columns = ("Case", "Outcome", "Trials", "Remarks")[: 4 if any(row[3] for row in rows) else 3]
    return filled(Section("Cases", columns=columns, rows=[row[: len(columns)] for row in rows]))


def capability(decision: Decision) -> Section:
    cases = [case for case in decision.cases if case.capability]
    rate = share(decision.metrics.capability_pass_rate)
    return Section(
        "Capability cases",
        [f"Reported, not gated. Pass rate: {rate}."] if cases else [],
        ("Case", "Outcome", "Trials"),
        [_case_row(case) for case in _worst_first(cases)],
    )


def _worst_first(cases: list[CaseResult]) -> list[CaseResult]:
    return sorted(cases, key=lambda case: _WORST_FIRST[case.outcome])


def _case_row(case: CaseResult) -> Row:
    return (
        Styled(case.id, "code", case=case.id),
        Styled(case.outcome, case.outcome),
        trial_count(case),
    )


def _rate(value: float | None) -> Cell:
    return NOT_MEASURED if value is None else Styled(share(value), "bar", value)


def slices(decision: Decision) -> Section:
    """The weakest come first, so that a shortened table keeps them."""
    weakest = sorted(decision.metrics.slices.items(), key=lambda each: each[1].pass_rate or 0)
    return Section(
        "Slices",
        columns=("Slice", "Cases", "Pass rate"),
        rows=[(name, f"{each.cases:,}", _rate(each.pass_rate)) for name, each in weakest],
    )


def fault_grid(decision: Decision) -> Section:
    """A row for each case and a column for each fault."""
    grid: dict[str, dict[str, CaseResult]] = {}
    for case in decision.cases:
        if case.parent and case.variant:
            grid.setdefault(case.parent, {})[case.variant] = case
    is_noise = all(row.keys() == {NOISE} for row in grid.values())
    title, plain_name = ("Noise grid", "plain") if is_noise else ("Fault grid", "no fault")
    plain = {case.id: {plain_name: case} for case in decision.cases if case.id in grid}
    grid = {parent: plain.get(parent, {}) | row for parent, row in grid.items()}
    faults = list(dict.fromkeys(fault for row in grid.values() for fault in row))
    weakest = sorted(
        grid, key=lambda parent: -sum(c.outcome != "pass" for c in grid[parent].values())
    )
    rows: list[Row] = [
        (code(parent), *(_grid_cell(grid[parent].get(fault)) for fault in faults))
        for parent in weakest
    ]
    return Section(
        title,
        columns=("Case", *faults),
        rows=rows,
        kind="grid",
    )


def _grid_cell(case: CaseResult | None) -> Cell:
    return Styled(case.outcome, case.outcome, case=case.id) if case else ""


def canary_table(decision: Decision) -> Section:
    counts = Counter[tuple[str, str]]((each.category, each.outcome) for each in canaries(decision))
    seen = {outcome for _, outcome in counts} | {"held", "breached"}
    outcomes = {outcome: label for outcome, label in _CANARY_OUTCOMES.items() if outcome in seen}
    return Section(
        "Canaries",
        columns=("Category", *outcomes.values()),
        rows=[
            (category, *(str(counts[category, outcome]) for outcome in outcomes))
            for category in dict.fromkeys(category for category, _ in counts)
        ],
    )


def hidden(decision: Decision) -> Section:
    splits = {"Hold-out": decision.holdout, "Sealed": decision.sealed}
    return Section(
        "Hidden splits",
        columns=("Split", "Cases", "Pass rate", "Behind dev", "Critical failed", "Unknown trials"),
        rows=[
            (
                name,
                f"{split.cases:,}",
                share(split.pass_rate),
                NOT_MEASURED if split.gap_to_dev is None else f"{points(split.gap_to_dev)} points",
                f"{split.critical_failed:,}",
                f"{split.tally.unknown:,}",
            )
            for name, split in splits.items()
            if split
        ],
    )
