"""What a failed request means: wait and retry, give up on the run, or blame the request."""

import math
from datetime import UTC, datetime
from typing import Any

from gate.model.errors import Halt, Unavailable
from gate.model.wire import as_text, clip

_SPENT = ("insufficient_quota", "credit_balance_exhausted", "organization_usage_limit_exceeded")
_FILTERS = (
    *("content_filter", "content_policy_violation", "invalid_prompt"),
    *("bio_policy", "misalignment_policy_violation"),
)


class Throttled(Unavailable):
    """The provider asks for fewer requests."""


class Filtered(Exception):
    """The provider's own filter stopped the request."""


class Rejected(Exception):
    """The request itself is wrong, so sending it again cannot help."""


def retry_after(seconds: str | None, milliseconds: str | None = None) -> float | None:
    for text, unit in ((milliseconds, 0.001), (seconds, 1.0)):
        try:
            if math.isfinite(wait := float(text or "") * unit):
                return max(wait, 0)
        except ValueError:
            continue
    from email.utils import parsedate_to_datetime

    try:
        return max((parsedate_to_datetime(seconds or "") - datetime.now(UTC)).total_seconds(), 0)
    except (TypeError, ValueError):
        return None


def _details(body: Any) -> dict[str, Any]:
    body = body[0] if isinstance(body, list) and body else body
    body = body.get("error", body) if isinstance(body, dict) else body
    return body if isinstance(body, dict) else {"message": body or ""}


def failure(status: int, body: Any, wait: float | None = None) -> Exception:
    """A status of 200 is an error inside a reply; 0 is no reply at all."""
    details = _details(body)
    codes = [str(details.get(key)) for key in ("code", "type")]
    if status == 200 and codes[0].isdigit():
        status = int(codes[0])
    message = " ".join(as_text(details.get("message") or "").split())
    said = f"HTTP {status}: {clip(message, 2000)}".removesuffix(": ") if status else message
    is_moderation = status == 403 and "reasons" in (details.get("metadata") or {})
    if is_moderation or any(code in _FILTERS for code in codes):
        return Filtered(said)
    if status == 402 or any(c in _SPENT or c.endswith("_spend_limit_exceeded") for c in codes):
        return Halt(f"the quota is spent ({said})")
    if status in (401, 403):
        return Halt(f"the key was refused; check it and api_key_env ({said})")
    if status == 429 or "rate_limit_exceeded" in codes:
        return Throttled(f"rate limited ({said})", wait=wait)
    if status in (0, 200, 408, 409) or status >= 500:
        return Unavailable(said, wait=wait)
    return Rejected(said)
