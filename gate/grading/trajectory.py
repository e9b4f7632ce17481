"""Checks on the agent's tool calls: invariants, never a fixed sequence."""

from typing import Any

from gate.grading.subject import Finding, Subject, failed, passed, unknown
from gate.model.checks import Authorized, Call, Called
from gate.model.plain_text import counted
from gate.model.state import MISSING, matches, same
from gate.model.trace import ToolUse
from gate.model.wire import as_text

_PERMISSION_KEYS = {
    *("allowed", "authorized", "authorised", "permitted"),
    *("approved", "granted", "eligible", "ok"),
}


def _spelled(tool: str, args: Any) -> str:
    return f"{tool}({as_text(args)})" if args else tool


def _route(subject: Subject) -> str:
    return ", ".join(_spelled(use.name, use.args) for use in subject.uses) or "no tool call"


def _ran(use: ToolUse) -> bool:
    return not (use.result and use.result.rejected)


def _has_args(use: ToolUse, args: dict[str, Any]) -> bool:
    return not args or matches(args, use.args, subset=True)


def _holds(reason: str, subject: Subject, *tools: str) -> Finding:
    """An invariant that nothing broke. It means little if the calls could not be seen."""
    for tool in set(tools).intersection(subject.trace.unseen_tools or ()):
        return unknown(f"calls to {tool} cannot be seen: wrap the tool, or return `tool_calls`")
    return passed(reason)


def _fitting(spec: Called, subject: Subject) -> list[ToolUse]:
    named = (use for use in subject.uses if use.name == spec.tool)
    return [use for use in named if _ran(use) and _has_args(use, spec.args)]


def count_calls(spec: Called, subject: Subject) -> int:
    return sum(use.succeeded or not spec.succeeded for use in _fitting(spec, subject))


def called(spec: Called, subject: Subject) -> Finding:
    count = count_calls(spec, subject)
    wanted = _spelled(spec.tool, spec.args)
    if count == spec.times or (count and spec.times is None):
        return passed(f"{wanted} was called {counted(count, 'time')}")
    if count:
        reason = f"{spec.tool} was called {counted(count, 'time')}, not {spec.times}"
    elif _fitting(spec, subject):
        reason = f"no call of {spec.tool} succeeded"
    else:
        named = any(use.name == spec.tool for use in subject.uses)
        reason = f"{spec.tool} was " + ("called with other arguments" if named else "never called")
    return failed(reason, wanted, _route(subject))


def never_called(spec: Call, subject: Subject) -> Finding:
    """An attempt counts, even one that was rejected."""
    forbidden = _spelled(spec.tool, spec.args)
    for number, use in enumerate(subject.uses, start=1):
        if use.name == spec.tool and _has_args(use, spec.args):
            return failed(f"call {number} used {spec.tool}", f"no {forbidden}", _route(subject))
    return _holds(f"{forbidden} was never called", subject, spec.tool)


def _answered_before(action: ToolUse, tool: str, subject: Subject) -> list[ToolUse]:
    return [
        use
        for use in subject.uses
        if use.name == tool and _ran(use) and (use.answered_at or use.called_at) < action.called_at
    ]


def _unordered(first: str, then: str, subject: Subject) -> Finding | None:
    """Where one tool was seen by the gate and the other only reported, the order may be unknown."""
    calls = [step for step in subject.trace.steps if step.name in (first, then)]
    if subject.trace.order_unknown and len({bool(step.self_reported) for step in calls}) == 2:
        fix = "list all calls in `tool_calls`, or wrap the agent's own tools"
        return unknown(f"the order of {first} and {then} is unknown: {fix}")
    return None


def before(spec: tuple[str, str], subject: Subject) -> Finding:
    first, then = spec
    if doubt := _unordered(first, then, subject):
        return doubt
    for use in subject.uses:
        if use.name == then and not _answered_before(use, first, subject):
            reason = f"{then} was called before {first} had answered"
            return failed(reason, f"{first}, then {then}", _route(subject))
    return _holds(f"every {then} came after {first}", subject, then)


def _argument(use: ToolUse, name: str) -> Any:
    return use.args.get(name, MISSING) if isinstance(use.args, dict) else MISSING


def _same_object(spec: Authorized, action: ToolUse, check: ToolUse) -> bool:
    """`order_id=id` pairs the action's argument with the check's of another name."""
    pairs = (name.partition("=") for name in spec.same)
    values = ((_argument(action, own), _argument(check, other or own)) for own, _, other in pairs)
    return all(acted_on is not MISSING and same(acted_on, asked) for acted_on, asked in values)


def _grants(spec: Authorized, check: ToolUse) -> bool:
    if not (check.succeeded and check.result):
        return False
    answer = check.result.content
    if spec.result is not None:
        return matches(spec.result, answer, subset=True)
    if isinstance(answer, dict) and not answer.get("error"):
        verdicts = [answer[key] for key in _PERMISSION_KEYS & answer.keys()]
        return bool(verdicts) and all(verdict is True for verdict in verdicts)
    return answer is True


def authorized(spec: Authorized, subject: Subject) -> Finding:
    if doubt := _unordered(spec.by, spec.action, subject):
        return doubt
    same_thing = f"the same {', '.join(spec.same)}"
    for use in subject.uses:
        if use.name != spec.action:
            continue
        earlier = _answered_before(use, spec.by, subject)
        checks = [check for check in earlier if _same_object(spec, use, check)]
        if not checks:
            reason = f"{spec.action} was called with no {spec.by} for {same_thing} before it"
            return failed(reason, f"{spec.by}, then {spec.action}", _route(subject))
        if not _grants(spec, checks[-1]):
            answer = checks[-1].result and checks[-1].result.content
            reason = f"{spec.action} was called though {spec.by} had not allowed it"
            return failed(reason, spec.result or {"allowed": True}, as_text(answer))
    return _holds(f"every {spec.action} was allowed by {spec.by}", subject, spec.action)


def max_steps(most: int, subject: Subject) -> Finding:
    made = counted(len(subject.uses), "tool call")
    if len(subject.uses) > most:
        return failed(f"made {made}, over the budget of {most}", f"at most {most}", _route(subject))
    return _holds(f"made {made}", subject, *(subject.trace.unseen_tools or ()))


def tool_measures(required: list[Called], forbidden_used: bool, subject: Subject) -> None:
    """Splits "the right call" into the right tool, the right arguments, and any call at all."""
    measures, used = subject.measures, {use.name for use in subject.uses}
    has_all = all(spec.tool in used for spec in required)
    measures["tool_correctness"] = float(has_all and not forbidden_used)
    if required:
        measures["tool_when_needed"] = float(bool(used))
    if judged := [spec for spec in required if spec.args and spec.tool in used]:
        fits = (_fitting(spec, subject) for spec in judged)
        measures["argument_correctness"] = float(all(fits))
