"""One trial, whole, for a terminal."""

from typing import Any

import click

from gate.model import limits
from gate.model.grade import CheckResult, worst
from gate.model.plain_text import counted, for_log
from gate.model.trace import Step, Trace
from gate.model.wire import as_text
from gate.report.paint import check_lines, faint, field, hanging, heading, marked
from gate.report.trial_facts import REMARKS, STEP_LABELS, STEP_TAGS, state_changes
from gate.report.wording import dollars, seconds

_LABEL_WIDTH = 10
_WHOLE = limits.REPLY_BYTES


def transcript(trace: Trace, checks: list[CheckResult], *, rerun: bool = False) -> str:
    """Ready for `click.echo`. Traces count trials from 0, and people from 1."""
    name = f"{field(trace.case)}, {'rerun' if rerun else 'trial'} {trace.trial + 1}"
    lines = [_title(name, trace, checks), *_input(trace.input), *map(_step, trace.steps)]
    lines += [_entry("retrieved", as_text(document)) for document in trace.retrieved or ()]
    for name, remark in REMARKS.items():
        if value := getattr(trace, name):
            shown = ", ".join(value) if isinstance(value, list) else value
            lines.append(_entry("note", remark.format(shown)))
    lines += _state(trace)
    if checks:
        lines.append(f"  {heading('Checks')}")
        lines += [line for check in checks for line in check_lines(check, "    ", _WHOLE)]
    return "\n".join(lines)


def _title(name: str, trace: Trace, checks: list[CheckResult]) -> str:
    statuses = [check.status for check in checks]
    title = marked(worst(statuses), f"{name}: {worst(statuses)}", True) if checks else heading(name)
    facts = []
    if trace.latency is not None:
        facts.append(seconds(trace.latency))
    if trace.ttft is not None:
        facts.append(f"first token after {seconds(trace.ttft)}")
    for count, noun in ((trace.input_tokens, "input token"), (trace.output_tokens, "output token")):
        if count is not None:
            facts.append(counted(count, noun))
    if trace.cost is not None:
        facts.append(dollars(trace.cost))
    if trace.model:
        facts.append(field(trace.model))
    return f"{title}  {faint(' · '.join(facts))}" if facts else title


def _entry(label: str, text: str) -> str:
    return hanging(f"  {faint(field(label).ljust(_LABEL_WIDTH - 1))} ", text, _LABEL_WIDTH + 2)


def _input(given: Any) -> list[str]:
    messages = given if isinstance(given, list) else [] if given is None else [given]
    return [
        _entry(str(each["role"]), as_text(each.get("content")))
        if isinstance(each, dict) and "role" in each
        else _entry("user", as_text(each))
        for each in messages
    ]


def _step(step: Step) -> str:
    if step.type == "tool_call":
        text = f"{step.name} {as_text(step.args if step.args is not None else {})}"
    elif step.type == "tool_result":
        text = f"{step.name or ''} → {as_text(step.content)}".lstrip()
    else:
        text = as_text(step.content or "(blank)")
    tags = [
        click.style(f"[{field(tag.format(value))}]", fg=colour)
        for name, (tag, colour) in STEP_TAGS.items()
        if (value := getattr(step, name))
    ]
    return "  ".join([_entry(STEP_LABELS[step.type], text), *tags])


def _state(trace: Trace) -> list[str]:
    if (changes := state_changes(trace.state_before, trace.state_after)) is None:
        return []
    lines = [for_log(f"    {path}: {before} → {after}") for path, before, after in changes]
    return [f"  {heading('State')}", *(lines or ["    nothing changed"])]
