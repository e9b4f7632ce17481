"""Error rates of `release`, when it is asked after every batch until it promotes or rolls back.

python benchmarks/simulate_release.py [--releases 1000] [--only WORD]
"""

import argparse
import random
from dataclasses import dataclass, field, replace
from statistics import median
from typing import NamedTuple

from gate.production.margins import Margins
from gate.production.rollout import compare_arms
from gate.production.signals import Observation, Signals

BATCH, MOST = 100, 5000


@dataclass(frozen=True)
class Arm:
    """`spread` is the σ of log-normal latency, first token and cost; None records none of them."""

    passing: float = 0.9
    slices: tuple[float, ...] = ()
    in_slice: dict[int, float] = field(default_factory=dict)
    spread: float | None = None
    slower: float = 1
    dearer: float = 1
    stalls: float = 0
    unsafe: float | None = None
    traffic: int = 1

    def request(self, rng: random.Random) -> Observation:
        part = rng.choices(range(len(self.slices)), self.slices)[0] if self.slices else None
        status = "pass" if rng.random() < self.in_slice.get(part, self.passing) else "fail"
        seen = Observation(status, slice=None if part is None else str(part))
        if self.unsafe is not None:
            seen = seen._replace(safety="fail" if rng.random() < self.unsafe else "pass")
        if self.spread is None:
            return seen
        latency, ttft, cost = (rng.lognormvariate(0, self.spread) for _ in range(3))
        latency *= self.slower * (10 if rng.random() < self.stalls else 1)
        return seen._replace(latency=2 * latency, ttft=0.4 * ttft, cost=0.01 * cost * self.dearer)


PLAIN = Arm()
SLICED = Arm(slices=(0.09, 0.31, 0.6))
FULL = replace(SLICED, spread=0.6, unsafe=0.002)
NOISY = replace(FULL, spread=1)
LONG_TAIL = Arm(slices=(0.01,) * 20 + (0.3, 0.5))
SMALL_SLICE = Arm(slices=(0.05, 0.35, 0.6))

SCENARIOS = {
    "Equal, pass rate only": (PLAIN, PLAIN),
    "Equal, slices of 9%, 31% and 60%": (SLICED, SLICED),
    "Equal, those slices and all signals": (FULL, FULL),
    "Equal, all signals, σ = 1": (NOISY, NOISY),
    "Equal, 20 slices of 1%": (LONG_TAIL, LONG_TAIL),
    "Equal, a slice of 5%": (SMALL_SLICE, SMALL_SLICE),
    "Equal, the control has 4 times the traffic": (replace(PLAIN, traffic=4), PLAIN),
    "2 points worse": (PLAIN, Arm(0.88)),
    "5 points worse": (PLAIN, Arm(0.85)),
    "5 points worse, all signals": (FULL, replace(FULL, passing=0.85)),
    "5 points worse, from 99%": (Arm(0.99), Arm(0.94)),
    "10 points worse": (PLAIN, Arm(0.8)),
    "10 points worse on the 9% slice": (SLICED, replace(SLICED, in_slice={0: 0.8})),
    "25 points worse on the 9% slice": (SLICED, replace(SLICED, in_slice={0: 0.65})),
    "15% dearer": (FULL, replace(FULL, dearer=1.15)),
    "30% dearer": (FULL, replace(FULL, dearer=1.3)),
    "20% slower": (FULL, replace(FULL, slower=1.2)),
    "3% of requests 10 times slower": (FULL, replace(FULL, stalls=0.03)),
    "Safety hits rise from 0.2% to 1.2%": (FULL, replace(FULL, unsafe=0.012)),
}


class Rates(NamedTuple):
    promoted: float
    rolled_back: float
    requests: float


def one_release(arms: tuple[Arm, Arm], rng: random.Random) -> tuple[str, int]:
    control, candidate = seen = Signals(), Signals()
    while candidate.runs < MOST:
        for arm, signals in zip(arms, seen, strict=True):
            for _ in range(BATCH * arm.traffic):
                signals.add(arm.request(rng))
        if (verdict := compare_arms(control, candidate, Margins()).verdict) != "inconclusive":
            break
    return verdict, candidate.runs


def simulate(name: str, releases: int) -> Rates:
    rng = random.Random(name)
    verdicts, sizes = zip(
        *(one_release(SCENARIOS[name], rng) for _ in range(releases)), strict=True
    )
    promoted, rolled_back = (verdicts.count(each) / releases for each in ("pass", "blocked"))
    return Rates(promoted, rolled_back, median(sizes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--releases", type=int, default=1000)
    parser.add_argument("--only", default="", help="Run the scenarios that have this in the name.")
    options = parser.parse_args()
    print("| Candidate | Promoted | Rolled back | Still open | Median requests |")
    print("|---|--:|--:|--:|--:|")
    for name in (name for name in SCENARIOS if options.only in name):
        promoted, rolled_back, requests = simulate(name, options.releases)
        shares = promoted, rolled_back, abs(1 - promoted - rolled_back)
        print(
            f"| {name} | {' | '.join(f'{s:.1%}' for s in shares)} | {requests:,.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
