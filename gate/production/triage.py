"""`triage`: from failed runs to masked draft cases, outside the locked suite."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gate.model.case import Case
from gate.model.errors import Exit
from gate.model.plain_text import counted
from gate.model.trace import RecordedRun
from gate.production.drafts import (
    LABELS,
    Incident,
    choose_checks,
    draft_of,
    failed_checks,
    incident_id,
    wording,
    wording_of,
)
from gate.production.findings import cleared, write_json
from gate.production.intake import SECRET, Intake, Observer
from gate.production.personal_data import Recogniser
from gate.production.replay import Replayer, conversation_of
from gate.production.sample import Graded, Sample
from gate.production.stand_ins import StandIns
from gate.run.recorded import RecordedGrader
from gate.store.case_files import write_cases
from gate.suite.config import require_outside_suite

_HEADER = """\
Drafted from production. Masking finds much, but not all: read it before you commit it.
Make its checks say what is right, then run `agent-eval-gate adopt`."""
_COUNTS = {
    "infrastructure": "Runs set aside: an outage, or an incomplete record",
    "failed": "Failed runs",
    "no_input": "  set aside: no input was recorded",
    "duplicates": "  merged as duplicates",
    "incidents": "Incidents",
    "covered": "  already covered by the suite",
    "hidden": "  matching a hold-out or sealed case",
    "drafted_before": "  drafted earlier",
    "postponed": "  left for later; see --most",
    "not_reproduced": "  dropped: did not reproduce",
    "reproduced": "  drafted, and reproduced",
    "unconfirmed": "  drafted, but unconfirmed",
}
_ALWAYS_SHOWN = ("failed", "incidents", "covered")


@dataclass(frozen=True)
class Options:
    reruns: int
    most: int
    sample: float
    max_cost: float
    phone_region: str


class _Triage:
    def __init__(self, observer: Observer, options: Options) -> None:
        self.observer = observer
        self.options = options
        self.counts = Counter(dict.fromkeys(_COUNTS, 0))
        self.incidents: dict[str, Incident] = {}
        self.met_outage = False
        self._recogniser = Recogniser(options.phone_region)
        self._asking: dict[str, list[Case]] = {}
        for case in observer.cases.values():
            said = wording([message for turn in case.script for message in turn])
            self._asking.setdefault(said, []).append(case)

    async def take(self, graded: Graded) -> None:
        run, seen, observer = graded.run, graded.judged or graded.seen, self.observer
        if seen.status != "fail" or (run.unavailable and seen.safety != "fail"):
            self.counts["infrastructure"] += bool(run.unavailable)
            return
        self.counts["failed"] += 1
        if conversation_of(run) is None:
            self.counts["no_input"] += 1
            return
        stand_ins = StandIns(run, self._recogniser, observer.mask, observer.secrets)
        masked = stand_ins.run(run)
        name = incident_id(masked, seen.failures)
        if name in self.incidents:
            self.incidents[name].times += 1
            self.counts["duplicates"] += 1
            return
        self.incidents[name] = incident = Incident(name, run, stand_ins, seen.failures)
        await self._look_in_suite(incident, masked)
        if incident.standing == "unconfirmed":
            # The judge remembers its answers, so this grade costs nothing.
            plain = replace(run, case="")
            grade = await observer.grader.grade(plain, graded.judged is not None)
            choose_checks(incident, failed_checks(observer.suite, grade), observer.suite)

    async def _look_in_suite(self, incident: Incident, masked: RecordedRun) -> None:
        """A case covers an incident if it asks the same, and its checks catch the recording."""
        run, cases = incident.run, self.observer.cases
        named = [cases[name] for name in (incident.id, run.case) if name in cases]
        alike = [(case, run) for case in (*named, *self._asking.get(wording_of(run), ()))]
        alike += [(case, masked) for case in self._asking.get(wording_of(masked), ())]
        if any(case.hidden for case, _ in alike):
            incident.standing = "hidden"
        elif incident.id in cases:
            incident.standing = "covered"
        else:
            for case, recording in alike:
                unlabelled = replace(recording, case=case.id, passed=None, unsafe=None)
                judged = incident.kinds == {"judge"}
                if (await self.observer.observe(unlabelled, judged=judged)).status == "fail":
                    incident.standing = "covered"

    async def _fails_again(
        self, replayer: Replayer, incident: Incident, run: RecordedRun
    ) -> bool | None:
        """None where the reruns cannot tell, with the reason in `incident.why`."""
        case, observer = Case.model_validate(draft_of(incident)), self.observer
        kinds = incident.kinds - {*LABELS} or {kind for check in case.checks for kind in check}
        is_judged = "judge" in kinds and observer.grader.judged
        doubt = None
        for _ in range(self.options.reruns):
            replayed, diverged = await replayer.replay(run)
            grade = await observer.grader.bench.grader.grade(case, replayed)
            failed = {each.check for each in observer.read(replayed, grade).failures}
            # An agent may crash on the error that a call outside the recording gets.
            if failed & (kinds - {"agent"} if diverged else kinds):
                if failed != {SECRET}:
                    return True
                doubt = "the secret leaks again, but no check of the draft sees that"
            elif replayed.unavailable:
                doubt, self.met_outage = "the agent was unavailable", True
            elif diverged:
                doubt = "the agent made a call that is not in the recording"
            elif grade.trial.status != "pass":
                doubt = "the rerun did not fail in the same way, nor pass"
            elif incident.kinds <= {*LABELS} and not is_judged:
                doubt = "the reply was another, and no check says whether it is right"
        incident.why = doubt or incident.why
        return None if doubt else False

    async def rerun(self, replayer: Replayer, incident: Incident) -> None:
        run, masked = incident.run, incident.stand_ins.run(incident.run)
        if obstacle := replayer.obstacle(run):
            incident.why = f"it was not rerun, because {obstacle}"
            return
        again = await self._fails_again(replayer, incident, masked)
        is_changed = (masked.input, masked.steps) != (run.input, run.steps)
        if again is False and is_changed:
            again = await self._fails_again(replayer, incident, run)
            if again:
                incident.why = "it fails again only with the values that were masked"
                return
        if again is not None:
            incident.standing = "reproduced" if again else "not_reproduced"
            incident.why = "it failed again, with tools answered from the recording"

    def to_draft(self, out: Path) -> list[Incident]:
        """The most frequent first. A draft that a person may have edited is never written over."""
        open_ = [each for each in self.incidents.values() if each.standing == "unconfirmed"]
        open_.sort(key=lambda incident: -incident.times)
        chosen = 0
        for incident in open_:
            if (out / f"{incident.id}.yaml").exists():
                incident.standing = "drafted_before"
            elif (chosen := chosen + 1) > self.options.most:
                incident.standing = "postponed"
        return [each for each in open_ if each.standing == "unconfirmed"]


def _write_draft(incident: Incident, out: Path, needs_state: bool) -> dict[str, Any]:
    draft, file = draft_of(incident), out / f"{incident.id}.yaml"
    to_do = [incident.why] * (incident.standing == "unconfirmed")
    to_do += ["its check is made up"] * incident.is_made_up
    if needs_state and incident.run.tool_uses and "state" not in draft:
        to_do.append("the suite's tools may need a `state:`, which was not recorded")
    write_cases(file, [draft], "\n".join([_HEADER, *(f"Check: {each}." for each in to_do)]))
    return {
        "id": incident.id,
        "file": str(file),
        "times": incident.times,
        "standing": incident.standing,
        "failed": sorted(incident.kinds),
        "masked": dict(incident.stand_ins.counts),
        "to_check": to_do,
    }


async def triage(
    paths: Sequence[Path], config: Path, out: Path, options: Options
) -> tuple[str, Exit]:
    """The summary, and whether all could be looked at."""
    grader = RecordedGrader(config, judge=options.sample > 0)
    require_outside_suite(out, grader.bench.suite.layout, grader.bench.suite.config)
    result, intake = cleared(out, "triage.json"), Intake(paths)
    async with grader:
        observer = Observer(grader)
        work, sample = (
            _Triage(observer, options),
            Sample(observer, options.sample, options.max_cost),
        )
        async for graded in sample.graded(intake):
            await work.take(graded)
        intake.require_runs(observer.mask)
        chosen = work.to_draft(out)
        if grader.suite and options.reruns and chosen:
            async with Replayer(grader.suite, out) as replayer:
                await replayer.work_through(chosen, lambda each: work.rerun(replayer, each))
    settings = observer.suite.config
    drafts = [
        _write_draft(incident, out, bool(settings.tools or settings.hooks))
        for incident in chosen
        if incident.standing != "not_reproduced"
    ]
    counts = work.counts
    counts.update(
        [each.standing for each in work.incidents.values()], incidents=len(work.incidents)
    )
    figures = {"runs": intake.runs, **counts, "drafts": drafts, "unreadable": intake.figures()}
    write_json(result, figures, observer.mask)
    shown = (name for name in _COUNTS if counts[name] or name in _ALWAYS_SHOWN)
    lines = [f"{counted(len(drafts), 'draft')} from {counted(intake.runs, 'run')}", ""]
    lines += [f"{counts[name]:>7,}  {_COUNTS[name]}" for name in shown]
    lines += [""] if drafts else []
    for draft in drafts:
        lines.append(f"{draft['file']}: failed {', '.join(draft['failed'])}, {draft['times']:,}×")
        lines += [f"  check: {each}" for each in draft["to_check"]]
    lines += [f"The judge stopped early: {sample.stopped}."] if sample.stopped else []
    lines += intake.lines()
    if drafts:
        lines += ["", f"Read them for personal data, then run: agent-eval-gate adopt {out}"]
    is_whole = not (intake.unreadable or work.met_outage)
    return observer.mask.text("\n".join(lines)), Exit.PASS if is_whole else Exit.INCONCLUSIVE
