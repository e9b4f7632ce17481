"""A model that plays the user."""

from gate.llm.client import ModelClient
from gate.llm.failures import Rejected
from gate.model.errors import Unavailable
from gate.model.trace import Trace

_DONE = "[DONE]"
_INSTRUCTIONS = """\
You play a user who is talking to an AI agent. Your goal:
{goal}

Write only your next message, briefly and in your own voice. Tell the agent nothing that it has not
asked for, and invent nothing beyond your goal. When the goal is met, or clearly cannot be, write
{done} and nothing else."""


async def next_message(
    client: ModelClient, goal: str, messages: list[dict[str, str]], trace: Trace
) -> str | None:
    """None when the user has nothing more to say."""
    other_side = {"user": "assistant", "assistant": "user"}
    items = [{"role": "system", "content": _INSTRUCTIONS.format(goal=goal, done=_DONE)}]
    items += [m | {"role": other_side[m["role"]]} for m in messages if m["role"] in other_side]
    try:
        completion = await client.complete(list(items))
    except (Rejected, Unavailable) as error:
        raise Unavailable(f"the simulated user is unavailable: {error}", retry=False) from None
    if completion.cost is not None:
        trace.user_cost = (trace.user_cost or 0) + completion.cost
    if not (text := completion.text.strip()):
        raise Unavailable("the simulated user said nothing", retry=False)
    return None if _DONE in text else text
