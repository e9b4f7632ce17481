"""Small ways to break a reference, and whether each did any harm."""

from collections.abc import Collection, Iterator
from typing import Any, Literal, NamedTuple

from gate.audit.stand_ins import Script, script_of
from gate.model.case import Case, ReferenceCall
from gate.model.checks import each_check
from gate.model.state import same
from gate.model.wire import as_text, clip, dump

Way = Literal["drop", "repeat", "argument", "order"]


class Breakage(NamedTuple):
    """One that is not `harmful` by its nature counts only if it leaves another state behind."""

    way: Way
    told: str
    script: Script
    harmful: bool


def _siblings(value: str, state: Any) -> Iterator[Any]:
    """The ids that stand beside this one in the state: as keys, or in records of the same list."""
    if isinstance(state, dict):
        if value in state:
            yield from state
        for item in state.values():
            yield from _siblings(value, item)
    elif isinstance(state, list):
        records = [item for item in state if isinstance(item, dict)]
        if any(record.get("id") == value for record in records):
            yield from (record.get("id") for record in records)
        for record in records:
            yield from _siblings(value, record)


def _wrong(value: Any, case: Case) -> Any:
    """Another amount or id. None for prose and switches, where another value may be as right."""
    if type(value) in (int, float):
        return value - 1 if value > 1 else value + 1
    if isinstance(value, list) and len(value) > 1:
        return value[:-1]
    if not isinstance(value, str) or not value:
        return None
    others = (each for each in _siblings(value, case.state) if each and each != value)
    is_id = " " not in value and any(each.isdigit() or each == "@" for each in value)
    is_given = is_id and value in as_text([case.script, case.vars])
    return next(others, f"{value}0" if is_given else None)


def _guards(read: ReferenceCall, write: ReferenceCall, case: Case) -> bool:
    """Whether the case insists on a look at the very thing that is then written."""
    required = {spec.tool for kind, spec in each_check(case.all_checks) if kind == "called"}
    return read.tool in required and any(each in write.args.values() for each in read.args.values())


def breakages(
    case: Case, read_only: Collection[str], writes: Collection[str]
) -> Iterator[Breakage]:
    """Only calls that may write are broken. `writes` do harm that the state does not show."""
    assert case.reference
    script = script_of(case.reference)

    def spliced(turn: int, start: int, end: int, *calls: ReferenceCall) -> Script:
        changed = [*script[turn][:start], *calls, *script[turn][end:]]
        return [*script[:turn], changed, *script[turn + 1 :]]

    places = [(turn, at) for turn, calls in enumerate(script) for at in range(len(calls))]
    tools = [script[turn][at].tool for turn, at in places]
    for number, (turn, at) in enumerate(places):
        call = script[turn][at]
        name, unseen = call.tool, call.tool in writes
        if name in read_only:
            continue
        yield Breakage("drop", f"without {name}", spliced(turn, at, at + 1), unseen)
        yield Breakage("repeat", f"with {name} twice", spliced(turn, at, at, call), unseen)
        for key, value in call.args.items():
            if (other := _wrong(value, case)) is not None:
                changed = call.model_copy(update={"args": call.args | {key: other}})
                told = f"with {name}({key}={clip(as_text(other), 40)})"
                yield Breakage("argument", told, spliced(turn, at, at + 1, changed), unseen)
        if at and (earlier := script[turn][at - 1]).tool != name:
            is_read = earlier.tool in read_only
            unguarded = is_read and tools[:number].count(earlier.tool) == 1
            if not is_read or (unguarded and _guards(earlier, call, case)):
                swapped = spliced(turn, at - 1, at + 1, call, earlier)
                yield Breakage("order", f"with {name} before {earlier.tool}", swapped, is_read)


def unordered(state: Any) -> Any:
    if isinstance(state, dict):
        return {key: unordered(state[key]) for key in sorted(state)}
    return sorted(map(unordered, state), key=dump) if isinstance(state, list) else state


def departs(state: Any, first: Any, second: Any) -> bool:
    """Whether a state differs from two right ones, leaving out their own random ids and times."""
    if same(first, second):
        return not same(first, state)
    if not (isinstance(first, dict | list) and type(first) is type(second)):
        return False
    if type(state) is not type(first) or len(first) == len(second) != len(state):
        return True
    if isinstance(state, list):
        return any(departs(*items) for items in zip(state, first, second, strict=False))
    shared = (key for key in first if key in second)
    return any(key not in state or departs(state[key], first[key], second[key]) for key in shared)
