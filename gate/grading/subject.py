"""What a check looks at, and what it answers."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gate.model.case import Case
from gate.model.grade import Status
from gate.model.trace import ToolUse, Trace
from gate.model.wire import as_text


class Finding(NamedTuple):
    """Texts come whole: they are cut only after secrets have been masked."""

    status: Status
    reason: str
    expected: str | None = None
    actual: str | None = None


def passed(reason: str) -> Finding:
    return Finding("pass", reason)


def failed(reason: str, expected: Any = None, actual: Any = None) -> Finding:
    sides = (None if side is None else as_text(side) for side in (expected, actual))
    return Finding("fail", reason, *sides)


def unknown(reason: str) -> Finding:
    return Finding("unknown", reason)


@dataclass(slots=True)
class Subject:
    """A trace, or one turn of it. Checks leave figures in `measures`."""

    case: Case
    trace: Trace
    output: str
    measures: dict[str, float] = field(default_factory=dict)
    _uses: list[ToolUse] | None = None

    @property
    def uses(self) -> list[ToolUse]:
        if self._uses is None:
            self._uses = self.trace.tool_uses
        return self._uses

    @property
    def said(self) -> list[str]:
        """All that a reader saw. Of several attempts at a task, only the last stands."""
        return [self.output] if self.case.attempts > 1 else self.trace.replies or [""]

    @property
    def documents(self) -> list[dict[str, Any]]:
        """What was retrieved or, for an agent that retrieves nothing, what it was given."""
        if self.trace.retrieved is not None:
            return self.trace.retrieved
        given = enumerate(self.case.context or (), start=1)
        return [{"id": each.id or str(number), "text": each.text} for number, each in given]

    def turns(self) -> list["Subject"]:
        trace = self.trace
        starts = [0, *(at + 1 for at, step in enumerate(trace.steps) if step.type == "user")]
        states = [trace.state_before, *(trace.state_between_turns or ()), trace.state_after]
        states += [None] * len(starts)
        turns = []
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True)):
            before, after = states[number : number + 2]
            turn = replace(
                trace, steps=trace.steps[start:end], state_before=before, state_after=after
            )
            turns.append(Subject(self.case, turn, turn.output, self.measures))
        return turns
