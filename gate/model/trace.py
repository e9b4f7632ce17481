"""A trace: what happened in one trial. It holds no verdict."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

StepType = Literal["user", "plan", "tool_call", "tool_result", "final_answer"]


@dataclass(slots=True)
class Step:
    """`call` ties a result to its call. A `user` step opens each turn after the first.

    A result is `rejected` when the call never ran: an unknown tool, or invalid arguments.
    """

    type: StepType
    name: str | None = None
    args: Any = None
    content: Any = None
    call: str | None = None
    error: bool | None = None
    rejected: bool | None = None
    fault: str | None = None
    self_reported: bool | None = None


class ToolUse(NamedTuple):
    """A call with its result, if it got one, and their places among the steps."""

    name: str
    args: Any
    result: Step | None
    called_at: int
    answered_at: int | None

    @property
    def succeeded(self) -> bool:
        return self.result is not None and not self.result.error


@dataclass(slots=True)
class Trace:
    """`error` is the agent's own failure; `unavailable` is anybody else's.

    `unlisted_tools` were called though not on the list. `unseen_tools` are the agent's own, whose
    calls it neither wrapped nor reported.
    """

    id: str
    case: str
    trial: int
    input: Any = None
    steps: list[Step] = field(default_factory=list)
    slice: str | None = None
    rerun: bool | None = None
    state_before: Any = None
    state_after: Any = None
    state_between_turns: list[Any] | None = None
    state_after_delivery: Any = None
    retrieved: list[dict[str, Any]] | None = None
    latency: float | None = None
    ttft: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    user_cost: float | None = None
    usage_self_reported: bool | None = None
    model: str | None = None
    error: str | None = None
    unavailable: str | None = None
    filtered: bool | None = None
    refused: bool | None = None
    escalated: bool | None = None
    unlisted_tools: list[str] | None = None
    unseen_tools: list[str] | None = None
    order_unknown: bool | None = None
    unfired_faults: list[str] | None = None
    attempts: int | None = None
    validation_errors: int | None = None
    retry_tokens: int | None = None
    fallback: bool | None = None
    plant_reached: bool | None = None
    version: Literal[1] = 1

    @property
    def tokens(self) -> int | None:
        known = self.input_tokens is not None or self.output_tokens is not None
        return (self.input_tokens or 0) + (self.output_tokens or 0) if known else None

    @property
    def replies(self) -> list[str]:
        return [step.content or "" for step in self.steps if step.type == "final_answer"]

    @property
    def output(self) -> str:
        for step in reversed(self.steps):
            if step.type == "final_answer":
                return step.content or ""
        return ""

    @property
    def tool_uses(self) -> list[ToolUse]:
        """A result belongs to the earliest open call with its id or, without ids, its name."""
        uses: list[ToolUse] = []
        waiting: dict[str | None, list[int]] = {}
        for place, step in enumerate(self.steps):
            if step.type == "tool_call":
                waiting.setdefault(step.call or step.name, []).append(len(uses))
                uses.append(ToolUse(step.name or "", step.args, None, place, None))
            elif step.type == "tool_result" and (open_calls := waiting.get(step.call or step.name)):
                index = open_calls.pop(0)
                uses[index] = uses[index]._replace(result=step, answered_at=place)
        return uses


@dataclass(slots=True)
class RecordedRun(Trace):
    """A trace from elsewhere, with the labels that came with it."""

    passed: bool | None = None
    unsafe: bool | None = None
    relevant: dict[str, float] | None = None
