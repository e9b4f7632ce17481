"""How much of a reply's wording stands in its sources."""

import re


def grounded_share(reply: str, sources: list[str]) -> float:
    words = re.findall(r"\w+", re.sub(r"\[[^\[\]\n]+\]", " ", reply).casefold())
    known = set(re.findall(r"\w+", " ".join(sources).casefold()))
    return sum(word in known for word in words) / len(words) if words else 0.0
