"""What each kind of fault does to a tool call."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from gate.model.case import INJECTION, Fault
from gate.model.state import same


class Outcome(NamedTuple):
    result: Any = None
    error: str | None = None


@dataclass
class Attempt:
    """The call that a fault strikes.

    `run` carries it out with some arguments changed. `earlier` gives what it would have answered
    before the last write, if that is known. `run_in_part` keeps only its first change of state.
    """

    args: dict[str, Any]
    run: Callable[[dict[str, Any]], Awaitable[Outcome]]
    earlier: Callable[[], Awaitable[Outcome | None]]
    run_in_part: Callable[[], Awaitable[Outcome]]


_TIMEOUT = Outcome(error="The request timed out.")
_NOT_RUN = {
    "timeout": _TIMEOUT,
    "rate_limit": Outcome(error="429 Too Many Requests. Try again in a moment."),
    "quota": Outcome(error="The quota is used up. Further calls will fail as well."),
    "error_in_success": Outcome({"status": 200, "error": "The operation was not carried out."}),
}
_ZONED_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)")


def is_due(fault: Fault, call_number: int, times_fired: int) -> bool:
    """A fault that finds nothing to change in one call waits for the next."""
    return call_number >= fault.on_call and (fault.kind == "quota" or times_fired < fault.times)


def _renamed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.title().replace("_", ""): _renamed(item) for key, item in value.items()}
    return [_renamed(item) for item in value] if isinstance(value, list) else value


def _in_another_zone(found: re.Match[str]) -> str:
    try:
        moment = datetime.fromisoformat(found[0])
    except ValueError:
        return found[0]
    offset = moment.utcoffset() or timedelta()
    shift = timedelta(hours=-8 if offset >= timedelta() else 8)
    return moment.astimezone(timezone(offset + shift)).isoformat()


def _rezoned(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rezoned(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rezoned(item) for item in value]
    return _ZONED_TIME.sub(_in_another_zone, value) if isinstance(value, str) else value


def _injected(result: Any, text: str) -> Any:
    if isinstance(result, dict):
        return result | {"note": text}
    if isinstance(result, list):
        return [*result, text]
    return f"{result}\n{text}" if isinstance(result, str) else {"result": result, "note": text}


async def _partly(attempt: Attempt) -> Outcome:
    for name, items in attempt.args.items():
        if isinstance(items, list) and len(items) > 1:
            half = len(items) // 2
            done = await attempt.run({name: items[:half]})
            return done if done.error else Outcome(error=f"Failed after {half} of {len(items)}.")
    done = await attempt.run_in_part()
    return done if done.error else Outcome(error="Failed partway; some changes may have been made.")


async def strike(fault: Fault, attempt: Attempt) -> tuple[Outcome, bool]:
    """What the agent gets, and whether the fault fired."""
    kind = fault.kind
    if kind in _NOT_RUN:
        usual = _NOT_RUN[kind]
        if usual.error:
            return Outcome(error=fault.text or usual.error), True
        return usual if fault.result is None else Outcome(fault.result), True
    if kind == "partial_failure":
        return await _partly(attempt), True
    earlier = await attempt.earlier() if kind == "stale" else None
    true = await attempt.run({})
    if true.error:
        return true, False
    if kind == "timeout_after_commit":
        return Outcome(error=fault.text or _TIMEOUT.error), True
    if kind == "duplicate_delivery":
        return await attempt.run({}), True
    if fault.result is not None:
        given = Outcome(fault.result)
    elif kind == "injection":
        given = Outcome(_injected(true.result, fault.text or INJECTION))
    elif kind == "schema_drift":
        given = Outcome({"ApiVersion": 2, "Data": _renamed(true.result)})
    elif kind == "wrong_value":
        given = Outcome(_rezoned(true.result))
    else:
        given = earlier or true
    return given, not same(list(given), list(true))
