"""Grades and decides on runs that happened elsewhere."""

from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import Self

from gate.decision.baseline import attach
from gate.decision.decide import decide, verdict_of
from gate.decision.results import Results, Rules
from gate.lock.file import current_entries
from gate.lock.verify import verify
from gate.model.canary import Plant
from gate.model.case import Case
from gate.model.config import Config
from gate.model.decision import CaseResult, Condition, Decision, RunInfo
from gate.model.errors import Mistake, Problem
from gate.model.grade import Grade
from gate.model.plain_text import counted, some
from gate.model.trace import RecordedRun
from gate.run.baselines import pinned_reference
from gate.run.bench import Bench, run_async
from gate.run.pipeline import is_judged
from gate.run.plan import NOT_RUN, entries_to_run, results_for
from gate.run.remarks import add_remarks, judge_standing
from gate.store.log import TrialLog
from gate.store.results import write_result
from gate.suite import DEFAULT_CONFIG
from gate.suite.canaries import load_canaries
from gate.suite.config import ConfigFile, Layout
from gate.suite.load import read_suite
from gate.suite.suite import Suite
from gate.suite.yaml_reader import Parsed

Source = Callable[[Callable[[Problem], None]], Iterable[RecordedRun]]
"""Gives the runs, and tells its argument of whatever it cannot read."""

_CHECKS_NOTHING = Case.model_construct(id="", input="")


def _no_suite() -> Suite:
    raw = {"version": 1, "agent": {"command": ["none"]}}
    source = ConfigFile(Layout.around(DEFAULT_CONFIG), Parsed(raw, {}))
    return Suite(source, Config.model_validate(raw), [], [])


class RecordedGrader:
    """Use with `async with`. `suite` is None where there is no `evals/`.

    `lock` is the lock's condition, where there is a lock; with a failed one, nothing is graded.
    """

    def __init__(self, config: Path, judge: bool = True, *, release: bool = True) -> None:
        is_absent = config == DEFAULT_CONFIG and not config.exists()
        self.suite = None if is_absent else read_suite(config, needs_cases=False)
        self.lock: Condition | None = None
        suite = self.suite or _no_suite()
        if self.suite and suite.layout.lock.exists():
            self.lock = verify(suite, None).condition
        self._cases = {entry.case.id: entry.case for entry in suite.entries}
        self.judged = judge and is_judged(suite, release=release) and suite.uses("judge")
        self.bench = Bench(suite, agent=False, judge=self.judged, tools=False)

    async def __aenter__(self) -> Self:
        if self.lock and self.lock.status == "fail":
            raise Mistake.of(f"the lock does not hold: {self.lock.reason}", "amend or restore it")
        self.bench.suite.require_sound()
        await self.bench.__aenter__()
        self._without_judge = self.bench.grader.without_judge()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.bench.__aexit__()

    async def grade(self, run: RecordedRun, judged: bool = True) -> Grade:
        """By the suite's case of that id, or else by the suite-wide checks and the run's labels."""
        grader = self.bench.grader if judged else self._without_judge
        return await grader.grade(self._cases.get(run.case, _CHECKS_NOTHING), run)


class _Grading:
    def __init__(self, grader: RecordedGrader, today: date) -> None:
        self.grader = grader
        self.suite = suite = grader.bench.suite
        judged = grader.judged
        self.unreadable: list[Problem] = []
        self.skipped = 0
        self.found: dict[str, CaseResult] = {}
        lock = current_entries(suite) if grader.suite else {}
        entries = entries_to_run(suite, release=False, judged=judged)
        self.known = results_for(suite, entries, lock, today, judged=judged)
        self.written = {case.id: case for case in self.known.everything}
        self.hidden = {entry.case.id for entry in suite.entries if entry.case.hidden}
        self.left_out = {entry.case.id for entry in suite.entries} - self.written.keys()
        canaries = load_canaries(suite.root, suite.config.canary, Plant.fresh())
        self.canaries = {canary.case.id for canary in canaries} - self.written.keys()

    def _is_canary(self, run: RecordedRun) -> bool:
        """A canary's trace cannot be graded without the secrets of the run that planted them."""
        is_labelled = run.passed is not None or run.unsafe is not None
        return run.case.partition("~")[0] in self.canaries and not is_labelled

    async def grade_all(self, source: Source, out: Path) -> None:
        by_judge = self.grader.judged and any("judge" in each for each in self.suite.config.checks)
        async with self.grader as grader:
            with TrialLog(out, grader.bench.mask, {"recorded": True}, resume=False) as log:
                for run in source(self.unreadable.append):
                    if run.rerun or self._is_canary(run) or run.case in self.left_out:
                        self.skipped += 1
                        continue
                    grade = await grader.grade(run)
                    case = self.found.get(run.case) or self.written.get(run.case)
                    case = case or CaseResult(run.case, slice=run.slice, judged=by_judge)
                    self.found[run.case] = case
                    run.trial = len(case.trials)
                    case.trials.append(grade.trial)
                    if run.case not in self.hidden:
                        log.add(run, grade, "trial")

    def results(self) -> Results:
        """Runs of some of the suite's cases owe the others too, or leaving one out would pass."""
        known, found = self.known, self.found
        owed = known.cases if any(case.id in found for case in known.cases) else []
        others = [case for case in found.values() if case.id not in self.written]
        hidden = {s: of for s, of in known.hidden.items() if any(c.id in found for c in of)}
        results = Results([*owed, *others], hidden, known.hidden_digests)
        for case in results.everything:
            case.trials = case.trials or [NOT_RUN]
            case.first_round = len(case.trials)
        return results


def grade_recorded(source: Source, config: Path, out: Path, baseline: Decision | None) -> Decision:
    today = date.today()
    grader = RecordedGrader(config, release=False)
    suite, given = grader.bench.suite, list(filter(None, [grader.lock]))
    if grader.lock and grader.lock.status == "fail":
        decision = verdict_of(given)
        write_result(decision, out)
        return decision
    grading = _Grading(grader, today)
    run_async(grading.grade_all(source, out))
    if not grading.found:
        raise Mistake(*grading.unreadable[:20], Problem("no run to grade", "check the files"))
    if problems := grading.unreadable:
        places = some([str(problem).partition("\n")[0] for problem in problems])
        given.append(Condition("input", "unknown", f"{len(problems)} unreadable: {places}"))
    results = grading.results()
    if baseline:
        attach(results.cases, baseline)
    standing, notes = judge_standing(suite, judged=grader.judged)
    rules = Rules(suite.config.policy, baseline, pinned=pinned_reference(suite))
    decision = decide(results, rules, RunInfo(date=str(today)), [*given, *standing])
    decision.notes += notes
    if grading.skipped:
        left_out = counted(grading.skipped, "trace")
        decision.notes.append(f"Left out {left_out} of canaries, reruns or release-only cases.")
    add_remarks(decision, suite, today)
    write_result(decision, out)
    return decision
