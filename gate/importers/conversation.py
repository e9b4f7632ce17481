"""A run's input and steps, from prompts, replies and transcripts."""

from typing import Any

from gate.importers.fields import decoded, first
from gate.importers.messages import ROLES, is_message, steps_of
from gate.model import wire
from gate.model.trace import Step, Trace

REDACTED = frozenset(
    {"__REDACTED__", "[REDACTED]", "<REDACTED>", "REDACTED", "redacted-by-litellm"}
)
_BODY_KEYS = frozenset(
    {
        "content",
        "parts",
        "tool_calls",
        "function_call",
        "refusal",
        "call_id",
        "arguments",
        "summary",
    }
)
HIDDEN = "its content was redacted, so it cannot be scored"
MISSING = "the agent's reply was not recorded, so it cannot be scored"


def is_conversation(value: Any) -> bool:
    """Judged strictly: a reply may itself be JSON with a `role` or a `type` in it."""
    if type(value) is not list or not value or not is_message(head := value[0]):
        return False
    if "role" in head and str(head["role"]).lower() not in ROLES:
        return False
    return not _BODY_KEYS.isdisjoint(head) or {"id", "type"} <= head.keys()


def prompt_steps(given: Any) -> list[Step]:
    """What a model or an agent was given: text, messages, or a request that holds either."""
    value = decoded(given)
    if is_conversation(value):
        return steps_of(value)
    if is_conversation([value]):
        return steps_of([value])
    if type(value) is list:
        return prompt_steps(value[0]) if len(value) == 1 else []
    if type(value) is dict:
        keys = "messages", "contents", "new_message", "input", "prompt", "query", "question"
        return prompt_steps(first(value, *keys))
    return [Step("user", content=value)] if type(value) is str and value else []


def reply_steps(given: Any) -> list[Step]:
    """What a model produced: text, messages, or a provider's answer that holds them."""
    value = decoded(given)
    if is_conversation(value):
        return steps_of(value)
    if type(value) is dict:
        if is_conversation([value]):
            return steps_of([value])
        choices = first(value, "choices", "candidates")
        choice = choices[0] if choices and type(choices) is list else None
        if type(message := first(choice, "message", "content")) is dict:
            return steps_of([{"role": "assistant"} | message])
        if first(choice, "finish_reason") and type(text := first(choice, "text")) is str:
            return [Step("plan", content=text)]
        for key in ("output", "messages", "message", "content"):
            if is_conversation(inner := value.get(key)) or is_conversation([inner]):
                return reply_steps(inner)
        if value.get("object") in ("chat.completion", "response"):
            return []
    return [] if given is None else [Step("plan", content=wire.as_text(given))]


def opening(steps: list[Step]) -> Any:
    """The input that these steps stand for: one text, or messages where there is a history."""
    said = [step for step in steps if step.type == "user" or (step.type == "plan" and step.content)]
    if len(said) == 1 and said[0].type == "user":
        return said[0].content
    roles = {"user": "user", "plan": "assistant"}
    return [{"role": roles[step.type], "content": step.content} for step in said] or None


def split_opening(steps: list[Step]) -> tuple[Any, list[Step]]:
    """A transcript's input, which ends with the user's first turn, and what followed."""
    end = 0
    for place, step in enumerate(steps):
        if step.type == "user":
            end = place + 1
        elif end or step.type != "plan":
            break
    return opening(steps[:end]), steps[end:]


def mark_answers(steps: list[Step]) -> list[Step]:
    """A text that ends its turn is an answer, and so is the last text of all."""
    names: dict[str | None, str | None] = {}
    ending = last = None
    for step in steps:
        if step.type == "plan":
            ending = last = step
        elif step.type == "tool_call":
            ending, names[step.call] = None, step.name
        elif step.type == "tool_result":
            step.name = step.name or names.get(step.call)
        elif ending is not None:
            ending.type, ending = "final_answer", None
    if last is not None:
        last.type = "final_answer"
    return [step for step in steps if step.type != "plan" or step.content]


def is_redacted(trace: Trace) -> bool:
    """Whether something that checks read, a text or a call's arguments, is hidden as a whole."""
    for step in trace.steps:
        value = step.args if step.type == "tool_call" else step.content
        if type(value) is str and step.type != "tool_result" and value in REDACTED:
            return True
    return False
