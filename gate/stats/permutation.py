"""Have the replies to fixed probes moved further than they differ among themselves?"""

from collections import Counter
from itertools import combinations
from math import sqrt
from random import Random
from typing import NamedTuple

from gate.stats.estimators import mean

SHUFFLES = 4000


class Shift(NamedTuple):
    """`size` runs from 0 (the same replies) to 1 (nothing in common). `each` is by probe."""

    size: float
    p: float
    each: list[float]


def _profile(text: str) -> Counter[str]:
    padded = f"  {text[:2000]}  "
    return Counter(padded[at : at + 3] for at in range(len(padded) - 2))


def _distance(left: Counter[str], right: Counter[str]) -> float:
    """Between the texts' letter triples, which needs no words and so suits any script."""
    lengths = sqrt(sum(n * n for n in left.values()) * sum(n * n for n in right.values()))
    return max(0, 1 - sum(count * right[triple] for triple, count in left.items()) / lengths)


def _every_split(before: list[str], after: list[str]) -> list[float]:
    """The energy distance of each way to deal the replies into two groups; the true one first."""
    profiles = [_profile(text) for text in (*before, *after)]
    everyone = range(len(profiles))
    apart = {
        pair: _distance(profiles[pair[0]], profiles[pair[1]]) for pair in combinations(everyone, 2)
    }
    energies = []
    for group in map(set, combinations(everyone, len(before))):
        by_members: dict[int, list[float]] = {0: [], 1: [], 2: []}
        for pair, distance in apart.items():
            by_members[len(group.intersection(pair))].append(distance)
        energies.append(mean(by_members[1]) - (mean(by_members[0]) + mean(by_members[2])) / 2)
    return energies


def shift(probes: list[tuple[list[str], list[str]]]) -> Shift:
    """A permutation test within each probe (Székely and Rizzo). Needs two replies a side."""
    splits = [_every_split(before, after) for before, after in probes]
    each = [energies[0] for energies in splits]
    random = Random(0)
    as_large = sum(sum(map(random.choice, splits)) >= sum(each) - 1e-12 for _ in range(SHUFFLES))
    return Shift(max(0, mean(each)), (as_large + 1) / (SHUFFLES + 1), each)
