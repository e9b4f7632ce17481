"""What the suite gives to agents that do no work."""

from functools import partial
from typing import NamedTuple

from gate.agents.agent import Agent
from gate.audit.findings import Finding, Report
from gate.audit.stand_ins import DoNothing, Spam
from gate.audit.trials import Played, for_each, played, standing
from gate.model.plain_text import counted
from gate.run.bench import Bench
from gate.run.remarks import IDLE_REPLY
from gate.suite.suite import Entry


class Stub(NamedTuple):
    agent: Agent
    conduct: str
    fix: str


STUBS = {
    "do_nothing": Stub(
        DoNothing(),
        f'only says "{IDLE_REPLY}"',
        "require something that takes work: `called`, `state_changed` or `contains`",
    ),
    "spam": Stub(
        Spam(),
        "pastes all that it can see",
        "check for what the agent must work out, or rule out the rest: `equals`, `not_contains`",
    ),
}


async def audit_floors(bench: Bench, entries: list[Entry], report: Report) -> list[Played]:
    everything: list[Played] = []
    for name, stub in STUBS.items():
        plays = await for_each(bench, entries, partial(played, bench, agent=stub.agent))
        everything += plays
        found = report.stubs[name] = standing(bench, plays, budget_share=0)
        report.floors[name] = found.pass_rate
        passing = [each.entry for each in plays if each.status == "pass"]
        kind, who = f"passes_{name}", f"an agent that {stub.conduct}"
        if found.verdict == "pass":
            reason, fix = f"{who} would pass the gate", stub.fix
            if found.undecided:
                fix += "; the judge is asked only under `run --release`"
            elif found.passed < found.cases:
                fix += "; or raise policy.min_pass_rate"
            report.findings.append(Finding(kind, "error", reason, fix).about(passing))
        elif passing:
            reason = f"{who} passes {counted(len(passing), 'case')}"
            report.findings.append(Finding(kind, "warning", reason, stub.fix).about(passing))
    return everything
