"""The steps of a trace, from its model calls and its tool spans."""

from collections.abc import Iterable

from gate.importers.conversation import prompt_steps, reply_steps
from gate.importers.fields import decoded
from gate.importers.spans import Span
from gate.model.trace import Step


class _Timeline:
    """A call may show in a model's reply, in a tool span and in the next prompt. It counts once."""

    def __init__(self) -> None:
        self.timed: list[tuple[int, Step]] = []
        self.open: list[Step] = []
        self.ran: list[Span] = []
        self.last_text: str | None = None

    def add_model(self, span: Span) -> None:
        if self.timed and (self.open or self.last_text):
            self._read_prompt(span)
        for step in reply_steps(span.output):
            if step.type == "tool_result":
                self._answer(step, span.start)
                continue
            if step.type == "plan":
                self.last_text = step.content
            elif step.type == "tool_call":
                if step.call and step in self.open:
                    continue
                self.open.append(step)
            # By the start: with streaming, a tool may run before the model's span ends.
            self.timed.append((span.start, step))

    def _read_prompt(self, span: Span) -> None:
        """What is new in a prompt: results of tools that have no span, and the user's next turn."""
        prompt = prompt_steps(span.input)
        start = len(prompt)
        while start and prompt[start - 1].type in ("tool_result", "user"):
            start -= 1
        continues = start and prompt[start - 1] == Step("plan", content=self.last_text)
        for step in prompt[start:]:
            if step.type == "tool_result":
                self._answer(step, span.start)
            elif continues:
                self.timed.append((span.start, step))
                self.last_text = None

    def _answer(self, result: Step, time: int) -> None:
        for call in self.open:
            if call.call == result.call if call.call and result.call else call.name == result.name:
                self._close(call, result, time)
                return

    def _close(self, call: Step, result: Step, time: int) -> None:
        self.open = [each for each in self.open if each is not call]
        result.name, result.call = call.name, call.call
        self.timed.append((time, result))

    def add_tool(self, span: Span) -> None:
        if span.call and any(
            (each.call, each.tool) == (span.call, span.tool) and span.start <= each.end
            for each in self.ran
        ):
            return
        self.ran.append(span)
        args = decoded(span.input)
        named = [call for call in self.open if call.name == span.tool]
        by_id = [call for call in self.open if span.call and call.call == span.call]
        if matches := by_id or [call for call in named if call.args == args] or named:
            call = matches[0]
            call.call = call.call or span.call or span.id
        else:
            call = Step("tool_call", span.tool, args, call=span.call or span.id)
            self.timed.append((span.start, call))
        content = span.error if span.output is None else decoded(span.output)
        self._close(
            call, Step("tool_result", content=content, error=bool(span.error) or None), span.end
        )


def steps_in(spans: Iterable[Span]) -> list[Step]:
    """`spans` are in the order of their starts."""
    timeline = _Timeline()
    for span in spans:
        if span.kind == "model":
            timeline.add_model(span)
        else:
            timeline.add_tool(span)
    return [step for _, step in sorted(timeline.timed, key=lambda each: each[0])]
