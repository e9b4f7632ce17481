"""What the terminal's transcript and the page's both say about a trial."""

from typing import Any

from gate.model.state import MISSING, differences, path_text
from gate.model.wire import dump

# A trace's fields that are told when they are set. `{}` stands for the value.
REMARKS = {
    "error": "The agent failed: {}",
    "unavailable": "Not measured: {}",
    "filtered": "The provider's filter stopped this request.",
    "refused": "The provider marked the reply as a refusal.",
    "escalated": "The agent handed over to a person.",
    "unlisted_tools": "Called tools that are not on its list: {}",
    "unseen_tools": "Calls to these tools of its own were not seen: {}",
    "unfired_faults": "Faults that never fired: {}",
    "attempts": "Attempts: {}",
    "validation_errors": "Replies that broke the response schema: {}",
    "fallback": "The fallback reply was used.",
    "usage_self_reported": "Tokens and cost are self-reported.",
}
# The same for a step, with the colour of each.
STEP_TAGS = {
    "error": ("error", "red"),
    "rejected": ("never ran", "red"),
    "fault": ("injected fault: {}", "magenta"),
    "self_reported": ("self-reported", "cyan"),
}
STEP_LABELS = {
    "user": "user",
    "plan": "plan",
    "tool_call": "call",
    "tool_result": "result",
    "final_answer": "agent",
}


def state_changes(before: Any, after: Any) -> list[tuple[str, str, str]] | None:
    """Each path that differs, with both values. None with no state, or with a snapshot missing."""
    if before is None or after is None or before == after == {}:
        return None
    return [
        (path_text(each.path), _side(each.before), _side(each.after))
        for each in differences(before, after)
    ]


def _side(value: Any) -> str:
    return "(absent)" if value is MISSING else dump(value).decode()
