"""Which cases ask nearly the same thing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise

from gate.model.case import Case
from gate.model.wire import as_text

NEAR = 0.7
NEAR_WITHOUT_TEMPLATE = 0.4
# Wording that more cases share than this is a template. The cap also bounds the work for a case.
TEMPLATE_USES = 50
# Chinese, Japanese and Thai set no spaces, so there each character stands for a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = f"[^\\W_{_UNSPACED}]+|[{_UNSPACED}]"
_ASCII_WORDS = str.maketrans({chr(code): " " for code in range(128) if not chr(code).isalnum()})


def words_of(text: str) -> list[str]:
    if text.isascii():
        return text.lower().translate(_ASCII_WORDS).split()
    return re.findall(_WORD, unicodedata.normalize("NFKC", text).casefold())


def _features(case: Case) -> frozenset[str]:
    """The words that the agent is shown, and each pair of neighbours among them."""
    said = [each["content"] for turn in case.script for each in turn if each["role"] != "system"]
    given = [*(each.text for each in case.context or ()), *map(as_text, (case.vars or {}).values())]
    text = " ".join([*said, *given])
    words = words_of(text) or [text]
    return frozenset([*words, *map(" ".join, pairwise(words))])


def _near_pairs(texts: list[frozenset[str]]) -> Iterator[tuple[int, int]]:
    """By Jaccard's index, which must also hold up without the template's words."""
    uses = Counter(chain.from_iterable(texts))
    most = min(TEMPLATE_USES, max(8, len(texts) // 2))
    holders: dict[str, list[int]] = {}
    sizes: list[int] = []
    for place, text in enumerate(texts):
        own = [holders.setdefault(each, []) for each in text if uses[each] <= most]
        sizes.append(len(own))
        for other, shared in Counter(chain.from_iterable(own)).items():
            if shared >= NEAR_WITHOUT_TEMPLATE * (len(own) + sizes[other] - shared):
                common = len(text & texts[other])
                if common >= NEAR * (len(text) + len(texts[other]) - common):
                    yield place, other
        for each in own:
            each.append(place)


def near_duplicates(cases: list[Case]) -> list[list[int]]:
    """Every case's place, in groups that are linked by near-duplicates. Most groups hold one."""
    alike: dict[frozenset[str], list[int]] = {}
    for place, case in enumerate(cases):
        alike.setdefault(_features(case), []).append(place)
    leaders = list(range(len(alike)))

    def leader(member: int) -> int:
        while leaders[member] != member:
            leaders[member] = leaders[leaders[member]]
            member = leaders[member]
        return member

    for one, other in _near_pairs(list(alike)):
        leaders[leader(one)] = leader(other)
    groups: dict[int, list[int]] = {}
    for member, places in enumerate(alike.values()):
        groups.setdefault(leader(member), []).extend(places)
    return [sorted(group) for group in groups.values()]
