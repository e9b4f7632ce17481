"""The audit, from the suite to `audit.json`."""

from pathlib import Path

from gate.audit.agent_files import agent_files
from gate.audit.duplicates import duplicates
from gate.audit.findings import Finding, Report
from gate.audit.floors import audit_floors
from gate.audit.history import history, past_results
from gate.audit.leaks import leaks
from gate.audit.profiles import audit_profiles
from gate.audit.references import audit_references
from gate.audit.shape import kinds_of, shape
from gate.audit.trials import Played
from gate.model import wire
from gate.model.errors import Mistake, choice_hint
from gate.model.plain_text import counted
from gate.run.bench import Bench, mask_for, run_async
from gate.run.plan import entries_to_run
from gate.store.files import write_whole
from gate.suite.sources import tool_names
from gate.suite.suite import Entry, Suite

AUDIT = "audit.json"
_OUTAGES = ("available", "judge", "expect")


def _require_sound_call(suite: Suite, out: Path, *, judge: bool) -> None:
    config, folder = suite.config, out.resolve()
    if suite.layout.evals.resolve() in (folder, *folder.parents):
        raise Mistake.of(f"{AUDIT} would land among the locked files", "choose another --out")
    if judge and not config.judge:
        raise Mistake.of("--judge, but the suite has no judge", "add 'judge:' to the config")
    tools = [*tool_names(suite.root, config), *config.agent.tools]
    for name in config.audit.writes:
        if name not in tools:
            fix = choice_hint(name, tools) if tools else "list it under 'agent.tools'"
            raise Mistake(suite.source.problem(f"no tool {name!r}", fix, "audit", "writes"))


def _once_each(plays: list[Played], status: str) -> list[Played]:
    return list({each.entry.case.id: each for each in plays if each.status == status}.values())


def _note_the_unsettled(
    by_stubs: list[Played], by_references: list[Played], report: Report
) -> None:
    """A check that raises on a stub's reply lets nothing through, so it leaves no question open."""
    plays = [*by_stubs, *by_references]
    report.undecided.about(each.entry for each in _once_each(plays, "undecided"))
    if not (unknown := _once_each(plays, "unknown")):
        return
    reason = f"a trial could not be graded in {counted(len(unknown), 'case')}"
    fix = "mend what failed; a check should fail an odd reply, and not raise"
    seen = ((each.entry, each.why) for each in unknown)
    report.findings.append(Finding("unmeasured", "warning", reason, fix).detailing(seen))
    problems = (problem for each in by_stubs for problem in each.trial.problems)
    has_outage = any(each.status == "unknown" and each.check in _OUTAGES for each in problems)
    if has_outage or any(each.status == "unknown" for each in by_references):
        report.verdict = "inconclusive"


async def _play(suite: Suite, entries: list[Entry], report: Report, *, judge: bool) -> None:
    async with Bench(suite, agent=False, judge=judge) as bench:
        by_stubs = await audit_floors(bench, entries, report)
        replays = await audit_references(bench, entries, report)
        await audit_profiles(bench, entries, replays, report)
        _note_the_unsettled(by_stubs, [each.reference for each in replays], report)
        report.findings += shape(entries, suite.config, bench.stage.read_only)


def audit(suite: Suite, out: Path, past: list[Path], *, judge: bool) -> Report:
    """Needs no lock, and writes nothing but `audit.json`. Sealed cases are read, never played."""
    _require_sound_call(suite, out, judge=judge)
    report = Report()
    results, files = past_results(past, suite.root / ".gate", report), agent_files(suite, out)
    entries = entries_to_run(suite, release=False, judged=True)
    report.kinds, report.searched, report.past_results = kinds_of(entries), len(files), len(results)
    run_async(_play(suite, entries, report, judge=judge))
    report.findings += [*leaks(suite, files), *duplicates(suite.entries), *history(suite, results)]
    report.findings.sort(key=lambda finding: finding.severity != "error")
    if any(finding.severity == "error" for finding in report.findings):
        report.verdict = "fail"
    write_whole(out / AUDIT, mask_for(suite.config).json(wire.dump(report)))
    return report
