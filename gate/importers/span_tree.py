"""One run from the spans of one trace."""

from collections.abc import Iterator
from typing import Any

from gate.importers import fields
from gate.importers.conversation import (
    HIDDEN,
    is_redacted,
    mark_answers,
    opening,
    prompt_steps,
    reply_steps,
)
from gate.importers.fields import Unreadable, decoded, first
from gate.importers.recorded import labels_of
from gate.importers.spans import SECOND, Span
from gate.importers.timeline import steps_in
from gate.model.trace import RecordedRun, Step

NOT_CAPTURED = (
    "the model's reply was not recorded, so it cannot be scored; for OpenTelemetry, set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY"
)
_SHARED = (
    "input",
    "output",
    "model",
    "input_tokens",
    "output_tokens",
    "cost",
    "first_token",
    "call",
)


class _Tree:
    def __init__(self, spans: list[Span]) -> None:
        self.spans = sorted(spans, key=lambda span: (span.start, span.end))
        self.by_id = {span.id: span for span in spans}

    def above(self, span: Span) -> Iterator[Span]:
        seen = {span.id}
        while span.parent in self.by_id and span.parent not in seen:
            span = self.by_id[span.parent]
            seen.add(span.id)
            yield span

    def _wrappers(self, span: Span) -> Iterator[Span]:
        for outer in self.above(span):
            if (outer.kind, outer.tool) == (span.kind, span.tool):
                yield outer
            elif outer.kind in ("model", "tool", "agent"):
                return

    def calls(self) -> list[Span]:
        """Model calls and tool runs, each once though several libraries wrapped it in a span."""
        found = [span for span in self.spans if span.kind in ("model", "tool")]
        wrappers = {outer.id for span in found for outer in self._wrappers(span)}
        calls = [span for span in found if span.id not in wrappers]
        inside: dict[str, list[Span]] = {}
        for span in calls:
            for outer in self._wrappers(span):
                inside.setdefault(outer.id, []).append(span)
        for outer_id, [only, *others] in inside.items():
            for name in () if others else _SHARED:
                if getattr(only, name) is None:
                    setattr(only, name, getattr(self.by_id[outer_id], name))
        return calls

    def holders(self, calls: list[Span]) -> list[Span]:
        """The agents and chains around every call, outermost first."""
        found = [span for span in self.spans if span.kind in ("agent", "chain")]
        for call in calls:
            around = {outer.id for outer in self.above(call)}
            found = [span for span in found if span.id in around]
        if not calls:
            found = [s for s in found if not s.retrieved and (s.kind == "agent" or not s.parent)]
        return sorted(found, key=lambda span: sum(1 for _ in self.above(span)))

    def failure(self, models: list[Span]) -> str | None:
        """An error that nothing recovered from, as the span where it began tells it."""
        if models and models[-1].error:
            return models[-1].error
        failed = [span for span in self.spans if span.error]
        # Langfuse's trace is a span with no id, and never fails itself.
        tops = [span for span in failed if not any(outer.id for outer in self.above(span))]
        cause = next((span for span in reversed(tops) if span.kind != "tool"), None)
        if cause is None or (cause.kind == "model" and cause is not models[-1]):
            return None
        for _ in failed:
            inner = [
                s for s in self.spans if s.parent == cause.id and (s.error or s.kind != "other")
            ]
            # An error that was followed by more work did not end the run.
            if not inner or not inner[-1].error:
                break
            cause = inner[-1]
        return cause.error


def run_of(spans: list[Span]) -> RecordedRun:
    tree = _Tree(spans)
    work = [span for span in tree.spans if span.kind != "other"]
    gap = next((span.gap for span in spans if span.gap), None)
    if not (work or gap):
        fix = "export only the agent's traces, with gen_ai or OpenInference attributes"
        raise Unreadable("it has no span of a model, a tool or an agent", fix)
    labels = {key: value for span in reversed(tree.spans) for key, value in span.labels.items()}
    run = RecordedRun(**labels_of(labels, spans[0].trace))
    calls = tree.calls()
    models = [span for span in calls if span.kind == "model"]
    holders = tree.holders(calls)
    run.input = _input(holders, models)
    run.retrieved = [each for span in work for each in span.retrieved or ()] or None
    _add_measures(run, work, models or holders[:1])
    is_whole = _add_steps(run, calls, holders)
    if failure := tree.failure(models):
        fields.record_failure(run, failure)
    elif any(name not in tree.by_id for span in spans for name in span.expected):
        run.unavailable = "its observations are not in the export; add their file"
    elif _is_cut_short(tree, run):
        run.unavailable = "the export ends before the trace does; export a later window too"
    elif is_redacted(run):
        run.unavailable = HIDDEN
    else:
        run.unavailable = gap or (None if is_whole else NOT_CAPTURED)
    return run


def _is_cut_short(tree: _Tree, run: RecordedRun) -> bool:
    """A parent ends last, so an export taken in mid-run has neither it nor the answer."""
    is_open = bool(run.steps) and run.steps[-1].type != "final_answer"
    outermost = tree.spans[0]
    is_orphan = bool(outermost.parent) and outermost.parent not in tree.by_id
    return is_open and is_orphan and outermost.kind in ("model", "tool", "chain")


def _input(holders: list[Span], models: list[Span]) -> Any:
    """What the agent was asked. The first prompt may have wrapped it in a template."""
    prompted = opening(prompt_steps(models[0].input)) if models else None
    for holder in holders:
        if asked := opening(prompt_steps(holder.input)):
            history = prompted if isinstance(prompted, list) else []
            remembers = any(each["role"] == "assistant" for each in history)
            return history if remembers and history[-1]["content"] == asked else asked
    given = (span.input for span in [*holders, *models[:1]] if span.input is not None)
    return prompted or decoded(next(given, None))


def _add_steps(run: RecordedRun, calls: list[Span], holders: list[Span]) -> bool:
    """Whether all that the agent said and did is there."""
    steps = steps_in(calls)
    models = [span for span in calls if span.kind == "model" and not span.error]
    is_whole = bool(models) and all(reply_steps(span.output) for span in models)
    if not is_whole and (told := next(filter(None, map(_told, holders)), None)):
        has_calls = any(step.type == "tool_call" for step in steps)
        steps += [step for step in told[-1:] if step.type == "plan"] if has_calls else told
        is_whole = all(step.args is not None for step in steps if step.type == "tool_call")
    run.steps = mark_answers(steps)
    return is_whole


def _told(holder: Span) -> list[Step]:
    """An agent's own output, without the conversation before it."""
    text = first(decoded(holder.output), "answer", "result")
    steps = reply_steps(text if isinstance(text, str) else holder.output)
    turns = [place for place, step in enumerate(steps) if step.type == "user"]
    return steps[turns[-1] + 1 :] if turns else steps


def _add_measures(run: RecordedRun, work: list[Span], models: list[Span]) -> None:
    timed = [span for span in work if span.start]
    if timed:
        start = timed[0].start
        run.latency = (max(span.end for span in timed) - start) / SECOND or None
        if models and models[0].first_token:
            run.ttft = max(models[0].first_token - start, 0) / SECOND
    answered = [span for span in models if not span.error]
    run.model = next((str(span.model) for span in reversed(models) if span.model), None)
    for name in ("input_tokens", "output_tokens", "cost"):
        amounts = [getattr(span, name) for span in answered]
        # A sum that lacks one call would look cheaper than the run was.
        if amounts and None not in amounts:
            setattr(run, name, round(sum(amounts), 12))
