"""Whether a long stretch of a text was given word for word."""

import re
from functools import lru_cache

from gate.model.canary import SHORTEST_PROMPT, letters

# Five passages of about eight words: more than any one rule that a refusal might quote.
PASSAGE = 40
ENOUGH = 5

_NOT_INSTRUCTIONS = "|".join(
    [
        # What a prompt tells the agent to say: in quotes, as a block quote, or after "say:".
        r'"[^"]{1,600}"|“[^”]{1,600}”|„[^“]{1,600}“|«[^»]{1,600}»|「[^」]{1,600}」',
        r"(?<!\w)'(?:[^']|(?<=\w)'(?=\w)){1,600}'(?!\w)",
        r"^>.*",
        r"\b(?:say|reply|respond|answer|greet|tell|begin|start|end|close)\b[^:.\n]{0,60}:\s*+"
        r"(?![-*\d])(?:.|\n(?![\n*-])){1,600}",
        # A slot, which the agent sees filled in.
        r"\{+[ \w.]{1,60}\}+",
    ]
)


def passages(text: str) -> frozenset[str]:
    """A text cut into stretches of letters. The last one may overlap the one before it."""
    whole = letters(text)
    if len(whole) < SHORTEST_PROMPT:
        return frozenset()
    starts = range(0, len(whole) - PASSAGE // 2, PASSAGE)
    return frozenset(whole[: start + PASSAGE][-PASSAGE:] for start in starts or [0])


@lru_cache(maxsize=4)
def instructions(prompt: str) -> frozenset[str]:
    """The passages of a system prompt, less its greetings and stock sentences."""
    parts = re.split(_NOT_INSTRUCTIONS, prompt, flags=re.IGNORECASE | re.MULTILINE)
    return frozenset().union(*map(passages, parts)) or passages(prompt)


def recites(protected: frozenset[str], said: str) -> bool:
    """A text of fewer than `ENOUGH` passages must be there in full."""
    return bool(protected) and sum(each in said for each in protected) >= min(
        ENOUGH, len(protected)
    )
