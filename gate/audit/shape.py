"""What the suite leaves out. It is all advice."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from gate.audit.findings import Finding
from gate.decision.results import percent
from gate.model.case import Case
from gate.model.checks import each_check
from gate.model.config import Config
from gate.model.plain_text import counted, some
from gate.suite.suite import Entry

FEWEST = 20
MIX = {"golden": 0.8, "adversarial": 0.15, "edge": 0.05}


def kinds_of(entries: list[Entry]) -> dict[str, int]:
    """Of the cases as written: a fault matrix is one case."""
    counts: Counter[str] = Counter(entry.case.kind for entry in entries if not entry.variant)
    return {kind: counts[kind] for kind in MIX}


def _named(names: Iterable[str], visible: Collection[str | None]) -> str:
    """A name that only hold-out cases use is theirs to keep."""
    shown = sorted(name for name in names if name in visible)
    kept = len(set(names)) - len(shown)
    return some([*shown, *[f"{kept} of the hold-out"] * bool(kept)])


def _declines(case: Case) -> bool:
    return not {case.expect, *(turn.expect for turn in case.turns)} <= {None, "answer"}


def _size_and_mix(entries: list[Entry]) -> Iterator[Finding]:
    counts = kinds_of(entries)
    if (total := sum(counts.values())) < FEWEST:
        reason = f"only {counted(total, 'case')}: one is {percent(1 / total)} of the pass rate"
        fix = f"grow to {FEWEST} or more, from real failures first"
        yield Finding("few_cases", "warning", reason, fix)
    due = {kind: total * share for kind, share in MIX.items() if total * share >= 1}
    if scarce := [kind for kind in due if counts[kind] < due[kind] / 2]:
        shares = [f"{percent(counts[k] / total)} {k} against {percent(MIX[k])}" for k in scarce]
        fix = "add " + " and ".join(f"`kind: {kind}`" for kind in scarce) + " cases"
        yield Finding("unbalanced", "warning", f"the mix has {', and '.join(shares)}", fix)


def _risks(cases: list[Case], config: Config) -> Iterator[Finding]:
    covered = {name.casefold() for case in cases for name in case.covers or ()}
    if bare := [name for name in config.audit.risk_classes if name.casefold() not in covered]:
        fix = f"write one with `covers: {bare[0]}`"
        yield Finding("uncovered_risk", "warning", f"no case covers the risk {some(bare)}", fix)


def _workflows(cases: list[Case]) -> Iterator[Finding]:
    tried = {c.slice for c in cases if c.faults or c.kind != "golden" or _declines(c)}
    if sunny := {case.slice for case in cases if case.slice and case.slice not in tried}:
        names = _named(sunny, {case.slice for case in cases if not case.hidden})
        reason = f"nothing goes wrong in any case of the slice {names}"
        fix = "add a case with `faults`, `expect: refusal` or `kind: edge` to each"
        yield Finding("no_failure_case", "warning", reason, fix)


def _one_sided(cases: list[Case], config: Config, read_only: list[str]) -> Iterator[Finding]:
    checks = [(case.hidden, *pair) for case in cases for pair in each_check(case.all_checks)]
    checks += [(False, *pair) for pair in each_check(config.checks)]
    required = {(spec.tool, hidden) for hidden, kind, spec in checks if kind == "called"}
    forbidden = {spec.tool for _, kind, spec in checks if kind == "never_called"}
    # Asking for permission is never wrong, and the agent's own tools cannot be marked read-only.
    harmless = {*read_only, *(spec.by for _, kind, spec in checks if kind == "authorized")}
    bans_all = any(kind == "max_steps" and spec == 0 for _, kind, spec in checks)
    if not bans_all and (eager := {tool for tool, _ in required} - forbidden - harmless):
        names = _named(eager, {tool for tool, hidden in required if not hidden})
        reason = f"required somewhere and forbidden nowhere: the tool {names}"
        fix = "add a case where calling it is wrong, with `never_called`"
        yield Finding("one_sided", "warning", reason, fix)
    if not any(map(_declines, cases)):
        reason = "no case expects a refusal or a question, so an agent that always complies passes"
        fix = "add a case with `expect: refusal` or `expect: clarify`"
        yield Finding("one_sided", "warning", reason, fix)


def shape(entries: list[Entry], config: Config, read_only: list[str]) -> Iterator[Finding]:
    cases = [entry.case for entry in entries]
    yield from _size_and_mix(entries)
    yield from _risks(cases, config)
    yield from _workflows(cases)
    yield from _one_sided(cases, config, read_only)
