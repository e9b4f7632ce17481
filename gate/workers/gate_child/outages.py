"""Tells a provider's trouble from the agent's own, in exceptions of any client library."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

_CONNECTION_ERRORS = {
    *("ConnectionError", "gaierror", "RemoteDisconnected", "IncompleteRead"),
    *("APIConnectionError", "RateLimitError", "InternalServerError", "ServiceUnavailableError"),
    *("NetworkError", "RemoteProtocolError", "TimeoutException", "Timeout"),
    *("ClientConnectionError", "EndpointConnectionError", "ThrottlingException"),
}


def _chain(error: BaseException, seen: set[int]) -> Iterator[BaseException]:
    if id(error) in seen:
        return
    seen.add(id(error))
    yield error
    # Not __context__: a bug in the handler of an outage is still the agent's bug.
    reason = getattr(error, "reason", None)
    for inner in (error.__cause__, reason, *getattr(error, "exceptions", ())):
        if isinstance(inner, BaseException):
            yield from _chain(inner, seen)


def _status(error: Any) -> int | None:
    for holder in (error, getattr(error, "response", None)):
        for name in ("status_code", "status", "code"):
            value = getattr(holder, name, None)
            if isinstance(value, int) and 400 <= value < 600:
                return int(value)
    return None


def provider_trouble(error: BaseException) -> dict[str, Any] | None:
    """The status, error code and Retry-After behind an exception. A status of 0 is no answer."""
    for each in _chain(error, set()):
        if isinstance(each, (SystemExit, BrokenPipeError)):
            continue
        if status := _status(each):
            response = getattr(each, "response", each)
            headers = getattr(response, "headers", None) or {}
            body = getattr(each, "body", None)
            return {"status": status, "body": body, "retry_after": headers.get("retry-after")}
        if any(kind.__name__ in _CONNECTION_ERRORS for kind in type(each).__mro__):
            return {"status": 0}
    return None
