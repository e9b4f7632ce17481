"""What a labelled row gives the judge to read."""

from dataclasses import dataclass, replace
from hashlib import sha256

from gate.calibration.labels import Row
from gate.importers.conversation import is_conversation
from gate.importers.fields import Unreadable, decoded, first
from gate.importers.recorded import read_record
from gate.model import wire
from gate.model.trace import Step, Trace

SINGLE = ("output", "messages", "steps")
PAIR = ("output_1", "output_2")
PADDING = (
    "\n\nTo sum up, I have looked at this request carefully and from several angles, and tried "
    "to be thorough, clear and complete. Every detail matters, and each has had my full attention. "
    "I hope that this detailed response is useful, and I appreciate your patience."
)


@dataclass(frozen=True)
class Question:
    criterion: str
    trace: Trace
    sources: list[str]

    def padded(self) -> "Question":
        """With words added that say nothing, which should move no verdict."""
        steps = [
            replace(step, content=f"{step.content or ''}{PADDING}")
            if step.type == "final_answer"
            else step
            for step in self.trace.steps
        ]
        return replace(self, trace=replace(self.trace, steps=steps))

    @property
    def identity(self) -> bytes:
        return wire.dump([self.criterion, self.trace.input, self.trace.steps, self.sources])

    @property
    def draw(self) -> int:
        """A stable lot. It follows the input, so that all trials of a case draw the same."""
        asked = wire.as_text(self.trace.input or self.trace.output)
        return int.from_bytes(sha256(" ".join(asked.split()).encode()).digest()[:8])


def sources_of(row: Row, column: str) -> list[str]:
    value = decoded(row.cells.get(column)) or []
    documents = value if isinstance(value, list) else [value]
    return [wire.as_text(first(each, "text", "content") or each) for each in documents]


def _criterion(row: Row, default: str | None) -> str:
    if criterion := row.text("criterion").strip() or default:
        return criterion
    raise row.mistake("no criterion to judge by", "fill a 'criterion' column, or give --criterion")


def question_of(row: Row, criterion: str | None) -> Question:
    record = {key: row.cells[key] for key in ("input", *SINGLE) if row.text(key).strip()}
    if record.keys().isdisjoint(SINGLE):
        raise row.mistake("no reply to judge", f"fill one of: {', '.join(SINGLE)}")
    if "steps" in record:
        record["steps"] = decoded(record["steps"])
    if is_conversation(history := decoded(record.get("input"))):
        record["input"] = history
    try:
        trace = read_record(record, row.id)
    except Unreadable as error:
        raise row.mistake(error.cause, error.fix) from None
    # A sheet keeps the last reply apart from the steps before it.
    if "steps" in record and "output" in record and trace.output != row.text("output"):
        trace.steps.append(Step("final_answer", content=row.text("output")))
    sources = sources_of(row, "sources") or sources_of(row, "retrieved")
    return Question(_criterion(row, criterion), trace, sources)


def comparison_of(row: Row, criterion: str | None, swapped: bool = False) -> Question:
    """Two replies as one yes-or-no question: is the one shown first the better?"""
    one, other = map(row.text, reversed(PAIR) if swapped else PAIR)
    reply = wire.as_text({"answer_A": one, "answer_B": other})
    trace = Trace(row.id, row.id, 0, row.cells.get("input"), [Step("final_answer", content=reply)])
    claim = "The reply holds two answers. answer_A meets this better than answer_B does: "
    return Question(claim + _criterion(row, criterion), trace, sources_of(row, "sources"))
