"""Several versions of an agent on the same cases, for the terminal and as a page."""

from pathlib import Path

from gate.model.decision import CaseResult, Decision
from gate.report.outline import Cell, Section, Styled
from gate.report.terminal import section_text
from gate.report.wording import NOT_MEASURED, dollars, points, seconds, share
from gate.run.trying import Arm


def _measured(arms: list[Arm]) -> list[tuple[Arm, Decision]]:
    return [(arm, arm.figures) for arm in arms if arm.figures]


def _versus(arm: Arm) -> str:
    versus = arm.versus
    if versus is None:
        return "the control"
    if versus.change is None or versus.change_interval is None:
        return NOT_MEASURED
    low, high = versus.change_interval
    reading = "better" if low > 0 else "worse" if high < 0 else "within noise"
    return f"{points(versus.change)} ({points(low)} to {points(high)}): {reading}"


def _overview(arms: list[Arm]) -> Section:
    rows = [
        [
            arm.name,
            share(figures.metrics.pass_rate),
            _versus(arm),
            NOT_MEASURED if (cost := figures.metrics.cost_per_case) is None else dollars(cost),
            seconds(figures.metrics.latency["p50"]) if figures.metrics.latency else NOT_MEASURED,
        ]
        for arm, figures in _measured(arms)
    ]
    columns = "Version", "Pass rate", "Paired change, 95% interval", "Cost a trial", "p50"
    return Section("Side by side", columns=columns, rows=rows)


def _outcome(case: CaseResult) -> Styled:
    passed = sum(trial.status == "pass" for trial in case.trials)
    return Styled(f"{passed} of {len(case.trials)}", case.outcome)


def _by_case(arms: list[Arm]) -> list[tuple[CaseResult, ...]]:
    """Cases on which the versions differ come first."""
    rows = zip(*(figures.cases for _, figures in _measured(arms)), strict=True)
    return sorted(rows, key=lambda row: len({case.outcome for case in row}) == 1)


def side_by_side(arms: list[Arm]) -> str:
    rows: list[list[Cell]] = [[row[0].id, *map(_outcome, row)] for row in _by_case(arms)]
    cases = Section("Cases", columns=["Case", *(arm.name for arm in arms)], rows=rows)
    return f"{section_text(cases)}\n\n{section_text(_overview(arms))}"


def side_by_side_page(arms: list[Arm]) -> str:
    from jinja2 import Environment, FileSystemLoader

    pages = Environment(loader=FileSystemLoader(Path(__file__).with_name("page")), autoescape=True)
    template = pages.get_template("side_by_side.html")
    return template.render(
        overview=_overview(arms), arms=arms, rows=_by_case(arms), outcome=_outcome
    )
