"""An incident, and the draft case that it becomes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from gate.model import wire
from gate.model.checks import STATE_KINDS
from gate.model.digest import digest_of
from gate.model.grade import CheckResult, Grade
from gate.model.plain_text import counted
from gate.model.trace import RecordedRun
from gate.model.values import listed
from gate.production.findings import one_line
from gate.production.intake import SECRET
from gate.production.replay import conversation_of
from gate.production.stand_ins import StandIns
from gate.suite.suite import Suite

Standing = Literal[
    "reproduced",
    "unconfirmed",
    "not_reproduced",
    "covered",
    "hidden",
    "drafted_before",
    "postponed",
]

LABELS = ("recorded", "unsafe")
_PIECE = 80
_NOTE_LENGTH = 2000


@dataclass
class Incident:
    """Runs that asked the same and failed the same checks. `run` is the first of them."""

    id: str
    run: RecordedRun
    stand_ins: StandIns
    failures: tuple[CheckResult, ...]
    times: int = 1
    standing: Standing = "unconfirmed"
    why: str = "it was not rerun"
    checks: list[Any] = field(default_factory=list)
    is_made_up: bool = False

    @property
    def kinds(self) -> set[str]:
        return {failure.check for failure in self.failures}


def wording(said: Any) -> str:
    """What stays the same when a request is typed again, or with another long number in it."""
    texts = [each["content"] if isinstance(each, dict) else each for each in said]
    words = re.findall(r"\w+|[^\w\s.,!?]", " ".join(texts).casefold())
    return re.sub(r"\d{4,}", "0", " ".join(words))


def wording_of(run: RecordedRun) -> str:
    said = conversation_of(run) or {}
    return wording([*listed(said.get("input", [])), *(t["input"] for t in said.get("turns", ()))])


def incident_id(masked: RecordedRun, failures: tuple[CheckResult, ...]) -> str:
    kinds = sorted({failure.check for failure in failures})
    return f"incident-{digest_of([wording_of(masked), kinds])[:8]}"


def failed_checks(suite: Suite, grade: Grade) -> list[Any]:
    """The suite-wide checks that failed, as they were written. A kind's results come in order."""
    seen, failed = Counter[str](), []
    for kind, spec in (p for c in listed(suite.source.raw.get("checks") or []) for p in c.items()):
        results = [result for result in grade.checks if result.check == kind][seen[kind] :]
        seen[kind] += 1
        if results and results[0].status == "fail":
            failed.append({kind: spec})
    return failed


def _repeats_it(incident: Incident) -> dict[str, Any]:
    """Fails where the agent does again just what it did."""
    run, masked = incident.run, incident.stand_ins.run(incident.run)
    # A piece that masking left alone, so that it holds for the draft and the recording alike.
    pieces = (piece.strip()[:_PIECE] for piece in incident.stand_ins.between(run.output))
    if len(piece := max(pieces, key=len)) >= min(len(run.output.strip()), 8) > 0:
        return {"not_contains": piece} if len(piece) >= 8 else {"not_regex": _whole(piece)}
    if masked.tool_uses:
        return {"never_called": masked.tool_uses[-1].name}
    return {"not_regex": _whole(masked.output)}


def _whole(reply: str) -> str:
    return rf"^\s*{re.escape(reply.strip())}\s*$"


def choose_checks(incident: Incident, failed: list[Any], suite: Suite) -> None:
    """The checks that failed. Where only a label, a leak or a crash did, one is made up."""
    # A check that masking would change is left to the suite, which adds it to every case.
    incident.checks = [
        check
        for check in failed
        if incident.stand_ins.value(check) == check and STATE_KINDS.isdisjoint(check)
    ]
    if failed or incident.kinds.isdisjoint({*LABELS, SECRET}):
        incident.is_made_up = not (failed or suite.config.checks)
        incident.checks += [{"regex": r"\S"}] * incident.is_made_up
        return
    incident.is_made_up = True
    incident.checks = [_repeats_it(incident)]
    if suite.config.judge and incident.kinds == {"recorded"}:
        incident.checks.append({"judge": "task_completion"})


def _notes(incident: Incident, masked: RecordedRun) -> str:
    standing = f"{incident.standing.title()}: {incident.why}"
    lines = [f"Seen {counted(incident.times, 'time')}. {standing}."]
    # No reasons: they quote the run cut short, and masking would miss half a value.
    lines.append(f"Failed: {', '.join(sorted(incident.kinds))}")
    lines += [f"Error: {masked.error}"] if masked.error else []
    for use in masked.tool_uses:
        result = wire.as_text(use.result.content) if use.result else "no result"
        lines.append(f"Called {use.name}({wire.as_text(use.args or {})}) → {result}")
    lines += [f"Replied: {reply}" for reply in masked.replies]
    return "\n".join(one_line(line, _NOTE_LENGTH) for line in lines)


def draft_of(incident: Incident) -> dict[str, Any]:
    masked = incident.stand_ins.run(incident.run)
    draft = {
        "id": incident.id,
        **(conversation_of(masked) or {}),
        "origin": f"production trace {masked.id}",
        "slice": masked.slice and masked.slice.strip(),
        "labelled_by": "model" if incident.is_made_up else None,
        "state": masked.state_before if isinstance(masked.state_before, dict) else None,
        "checks": incident.checks,
        "notes": _notes(incident, masked),
    }
    return {name: value for name, value in draft.items() if value}
