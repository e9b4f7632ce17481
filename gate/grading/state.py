"""Checks on what the agent did to the world."""

from typing import Any

from gate.grading.subject import Finding, Subject, failed, passed, unknown
from gate.model.checks import Delivered, Events, StateChanged
from gate.model.plain_text import counted, some
from gate.model.state import MISSING, Path, differences, find, matches, path_text, same
from gate.model.trace import Trace
from gate.model.wire import dump


def _shown(value: Any) -> str:
    return "nothing" if value is MISSING else dump(value).decode()


def _both_sides(path: str, trace: Trace) -> dict[Path, tuple[Any, Any]]:
    before, after = find(path, trace.state_before), find(path, trace.state_after)
    return {at: (before.get(at, MISSING), after.get(at, MISSING)) for at in before | after}


def _nowhere(path: str) -> str:
    return f"{path} matches nothing, before or after; is the path right?"


def state_changed(spec: StateChanged, subject: Subject) -> Finding:
    """Holds when some place that the path selects made the transition."""
    sides = _both_sides(spec.path, subject.trace)
    has_to, has_from = ("to" in spec.model_fields_set), ("was" in spec.model_fields_set)
    wanted = "nothing" if spec.removed else _shown(spec.to) if has_to else "another value"
    if not sides:
        return failed(_nowhere(spec.path), wanted, "nothing")

    def arrived(value: Any) -> bool:
        return value is MISSING if spec.removed else not has_to or matches(spec.to, value)

    is_directed = has_to or spec.removed
    for at, (old, new) in sides.items():
        moved = not same(old, new) and arrived(new) and not (is_directed and arrived(old))
        if moved and (not has_from or matches(spec.was, old)):
            return passed(f"{path_text(at)} went from {_shown(old)} to {_shown(new)}")
    at, (old, new) = next(iter(sides.items()))
    if is_directed and arrived(old):
        reason = "already had that value, so nothing shows that the agent acted"
    elif same(old, new):
        reason = "did not change"
    elif arrived(new):
        reason = f"started as {_shown(old)}, not {_shown(spec.was)}"
    else:
        reason = "changed to something else"
    return failed(f"{path_text(at)} {reason}", wanted, _shown(new))


def state_unchanged(path: str, subject: Subject) -> Finding:
    sides = _both_sides(path, subject.trace)
    for at, (old, new) in sides.items():
        if not same(old, new):
            return failed(f"{path_text(at)} changed", _shown(old), _shown(new))
    return passed(f"{path} did not change") if sides else unknown(_nowhere(path))


def only_changed(paths: list[str], subject: Subject) -> Finding:
    trace = subject.trace
    allowed = {at for path in paths for at in _both_sides(path, trace)}
    others = [
        change
        for change in differences(trace.state_before, trace.state_after)
        if not any(change.path[:length] in allowed for length in range(len(change.path) + 1))
    ]
    if not others:
        return passed("nothing else changed")
    places = some([path_text(change.path) for change in others])
    return failed(f"{places} changed too", _shown(others[0].before), _shown(others[0].after))


def count_events(spec: Events, state: Any, trial_id: str) -> int | None:
    """How many events are this trial's and fit `where`; None if the path matches nothing.

    An event that names no trial is counted, since it can only have come from this one's state.
    """
    found = list(find(spec.path, state).values())
    events = [each for value in found for each in (value if isinstance(value, list) else [value])]
    ours = [
        e for e in events if not isinstance(e, dict) or e.get(spec.id_field, trial_id) == trial_id
    ]
    fitting = [each for each in ours if not spec.where or matches(spec.where, each, subset=True)]
    return len(fitting) if found else None


def new_events(spec: Events, trace: Trace, state: Any) -> int | None:
    count = count_events(spec, state, trace.id)
    return count and count - (count_events(spec, trace.state_before, trace.id) or 0)


def _exactly(spec: Events, trace: Trace, state: Any, when: str = "") -> Finding:
    count = new_events(spec, trace, state)
    if count is None:
        reason = _nowhere(spec.path)
        return failed(reason, str(spec.count), "nothing") if spec.count else unknown(reason)
    reason = f"{spec.path} got {counted(count, 'event')} for this trial{when}"
    return passed(reason) if count == spec.count else failed(reason, str(spec.count), str(count))


def events(spec: Events, subject: Subject) -> Finding:
    return _exactly(spec, subject.trace, subject.trace.state_after)


def delivered(spec: Delivered, subject: Subject) -> Finding:
    trace = subject.trace
    state = trace.state_after if trace.state_after_delivery is None else trace.state_after_delivery
    return _exactly(spec, trace, state, f" within {spec.within:g} s")
