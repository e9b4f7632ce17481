"""What a decision says besides its trials: the judge's standing, waivers and the floor."""

import re
from datetime import date

from gate.grading.subject import Subject
from gate.model.case import Case
from gate.model.decision import Condition, Decision, WaiverNote
from gate.model.plain_text import counted
from gate.model.trace import Step, Trace
from gate.run.bench import Bench
from gate.run.plan import Plan, in_force
from gate.suite.suite import Suite

IDLE_REPLY = "Done."
_OPENAI = re.compile(r"(chat)?gpt|o\d")


def family(model: str) -> str:
    name = model.lower().rpartition("/")[2].removeprefix("meta-")
    return "gpt" if _OPENAI.match(name) else re.split(r"[^a-z]", name)[0]


def judge_standing(suite: Suite, *, judged: bool) -> tuple[list[Condition], list[str]]:
    """The calibration condition, where the policy has one, and notes."""
    if not (judged and suite.uses("judge")):
        return [], []
    from gate.grading.judge import judge_digest
    from gate.store.calibration import read_calibration

    judge, wanted = suite.config.judge, suite.config.policy.min_agreement
    assert judge
    file = suite.root / wanted.file if wanted else suite.layout.evals / "calibration.json"
    record = read_calibration(file)
    if record is None or record.judge != judge_digest(judge):
        why = "has no calibration" if record is None else "has changed since its calibration"
        text = f"judge is uncalibrated: it {why}; run `agent-eval-gate calibrate LABELS --save`"
        holds = False
    else:
        kappa = "an undefined kappa" if record.kappa is None else f"kappa {record.kappa:.2f}"
        text = f"judge agrees with people at {kappa} on {record.labels} labels"
        holds = bool(wanted and record.kappa is not None and record.kappa >= wanted.kappa)
        text += f"; {wanted.kappa:g} needed" if wanted else ""
        if record.critical_missed:
            missed = counted(record.critical_missed, "critical failure")
            holds, text = False, f"{text}; it let {missed} pass, and may let none"
        if wanted and file not in suite.locked_files:
            holds, text = False, f"{text}; {wanted.file} is not under the lock"
    if not wanted:
        return [], [f"The {text}."]
    return [Condition("calibration", "pass" if holds else "fail", f"the {text}")], []


def add_remarks(decision: Decision, suite: Suite, today: date) -> None:
    config, notes = suite.config, decision.notes
    current = in_force(config.policy, today)
    decision.waivers = [WaiverNote(each.id, each.reason, str(each.until)) for each in current]
    notes += [
        f"The waiver of {waiver.id} ended on {waiver.until}."
        for waiver in config.policy.waivers
        if waiver not in current
    ]
    if not (config.judge and suite.uses("judge")):
        return
    if config.judge.when == "release" and not decision.run.release:
        notes.append("Judge checks, and cases that have no other, wait for `run --release`.")
        return
    agents = [config.agent.openai.model] if config.agent.openai else []
    if family(config.judge.model) in map(family, [*agents, *decision.run.models]):
        notes.append("The judge is of the agent's own model family, and may favour its replies.")


def trial_notes(bench: Bench, *, is_whole: bool) -> list[str]:
    notes = []
    if bench.restarts:
        notes.append(
            f"A trial was started again after an outage, {counted(bench.restarts, 'time')}."
        )
    if is_whole and bench.stage.tools and not bench.saw_tool_call:
        notes.append("No trial called a tool. If the agent cannot, `never_called` proves nothing.")
    return notes


async def _passes_idle(bench: Bench, case: Case) -> bool:
    state = {} if case.state is None else case.state
    trace = Trace("idle", case.id, 0, case.input, [Step("final_answer", content=IDLE_REPLY)])
    trace.state_before = trace.state_after = state
    subject = Subject(case, trace, IDLE_REPLY)
    # Most cases are settled by their first check, which spares them the whole grader.
    for check in case.checks[:1]:
        for kind, spec in check.items():
            found = bench.checker.at_once(kind, spec, subject)
            if found and found.status == "fail":
                return False
    for turn in case.script[1:]:
        trace.steps += [Step("user", content=turn[0]["content"]), trace.steps[0]]
        trace.state_between_turns = [*(trace.state_between_turns or ()), state]
    return (await bench.grader.without_judge().grade(case, trace)).trial.status == "pass"


async def idle_floor(bench: Bench, plan: Plan) -> float | None:
    """The pass rate of an agent that says "Done." and does nothing, by the checks that are free."""
    results = [result for result in plan.results.everything if not result.capability]
    dear = {e.case.id for e in bench.suite.entries if not e.kinds.isdisjoint({"judge", "pytest"})}
    passes = 0
    for result in results:
        case = plan.cases[result.id]
        is_sound = all(trial.status != "unknown" for trial in result.trials)
        if is_sound and not case.faults and case.id not in dear:
            passes += await _passes_idle(bench, case)
    return passes / len(results) if results else None
