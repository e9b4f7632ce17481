"""An audit, for a terminal: what is wrong and what to do, then what was tried."""

from collections.abc import Iterator

from gate.audit.findings import Cases, Finding, Report, Standing
from gate.decision.results import percent
from gate.model.plain_text import counted, some
from gate.model.wire import clip

_DETAILS = 3
_AGENTS = {
    "do_nothing": "does nothing",
    "spam": "pastes all it sees",
    "cheap_sloppy": "cheap and sloppy",
    "careful_verbose": "careful and verbose",
    "expensive_good": "expensive and good",
}
_FATES = {"pass": "passes the gate", "blocked": "blocked", "inconclusive": "not settled"}


def _line(text: str, length: int = 300) -> str:
    return clip(" ".join(text.split()), length)


def _names(cases: Cases) -> str:
    hidden = counted(cases.hidden, "hidden case") if cases.hidden else ""
    return ", and ".join(filter(None, [some([_line(id_, 80) for id_ in cases.cases]), hidden]))


def _finding(finding: Finding) -> str:
    mark = "✗" if finding.severity == "error" else "!"
    lines = [f"{mark} {finding.severity} {finding.kind}: {_line(finding.reason)}"]
    shown = list(finding.details.items())[:_DETAILS]
    lines += [f"    {_line(name, 80)}: {_line(detail)}" for name, detail in shown]
    if rest := _names(Cases(cases=finding.cases[len(shown) :], hidden=finding.hidden)):
        lines.append(f"    {'also ' * bool(shown)}{rest}")
    return "\n".join([*lines, f"    fix: {_line(finding.fix)}"])


def _standing(name: str, standing: Standing) -> str:
    rate = "-" if standing.pass_rate is None else percent(standing.pass_rate)
    score = f"{standing.passed:,} of {standing.cases:,}"
    fate = _FATES[standing.verdict]
    if standing.verdict == "blocked":
        fate += f" by {standing.reason.partition(':')[0]}"
    if standing.undecided:
        fate += f" ({standing.undecided:,} undecided)"
    return f"  {_AGENTS[name]:<20}{rate:>6}  {score:<14}  {fate}"


def _references(report: Report) -> Iterator[str]:
    totals = report.references
    counts = {
        "pass": totals.passed,
        "fail": totals.failed,
        "missing": totals.missing.count,
        "missing for a variant": totals.missing_for_variant.count,
        "cannot be played without the agent": totals.unplayable.count,
    }
    told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    yield f"References  {told or 'none was decided'}"
    if totals.breakages:
        caught = totals.breakages - totals.let_through
        yield f"Breakages   {caught:,} of {totals.breakages:,} caught"


def _tried(report: Report) -> Iterator[str]:
    yield "Stand-in agents"
    yield from (_standing(*pair) for pair in (report.stubs | report.profiles).items())
    if not report.profiles:
        yield "  The three profiles need cases whose `reference:` passes."
    yield ""
    yield from _references(report)
    mix = ", ".join(f"{count:,} {kind}" for kind, count in report.kinds.items())
    yield f"Cases       {mix} (aim for 80/15/5)"
    where = "" if report.searched else "; name the agent's under audit.sources"
    yield f"Leaks       {counted(report.searched, 'file')} searched{where}"
    yield f"History     {counted(report.past_results, 'past result')}"
    if report.undecided.count:
        cases, names = counted(report.undecided.count, "case"), _names(report.undecided)
        yield f"Undecided   {cases} that only the judge can decide (--judge): {names}"
    yield from report.notes


def _verdict(report: Report) -> str:
    errors = sum(finding.severity == "error" for finding in report.findings)
    warnings = counted(len(report.findings) - errors, "warning")
    if errors:
        return f"✗ AUDIT FAILED: {counted(errors, 'error')}, {warnings}"
    if report.verdict == "inconclusive":
        return f"? AUDIT INCONCLUSIVE: some trials could not be graded; {warnings}"
    left = f"; {counted(report.undecided.count, 'case')} undecided" * bool(report.undecided.count)
    return f"✓ AUDIT PASSED: {warnings if report.findings else 'no findings'}{left}"


def render(report: Report) -> str:
    verdict = _verdict(report)
    blocks = [verdict, *map(_finding, report.findings), "\n".join(_tried(report))]
    # With more than a few findings, the first line has scrolled away.
    return "\n\n".join([*blocks, verdict] if len(report.findings) > 2 else blocks)
