"""Drives the gate's own planner and decision with simulated agents, and prints the manual's table.

Usage: python benchmarks/simulate_regression.py [RUNS]
"""

import sys
from collections import Counter
from random import Random

from gate.decision.decide import conditions_of, next_trials, verdict_of
from gate.decision.results import Results, Rules, look_at
from gate.model.config import Config, Policy
from gate.model.decision import CaseResult, Decision
from gate.model.grade import Trial
from gate.run.plan import USUAL_TRIALS, owe_first_round

BASELINE_TRIALS = Config.model_fields["baseline_trials"].default
PASS, FAIL, UNKNOWN = Trial("pass"), Trial("fail"), Trial("unknown")


def usual_suite(random, size):
    """Four cases in five pass 99% of the time; the others between 50% and 95%."""
    return [0.99 if n % 5 else random.uniform(0.5, 0.95) for n in range(size)]


def flaky_suite(random, size):
    return [0.99 if n % 5 == 1 else random.uniform(0.3, 0.95) for n in range(size)]


def unchanged(rates, random):
    return rates


def one_broken(rates, random):
    return [0 if n == 1 else rate for n, rate in enumerate(rates)]


def one_at_30(rates, random):
    return [0.3 if n == 1 else rate for n, rate in enumerate(rates)]


def lower_by(points):
    return lambda rates, random: [rate - points / 100 for rate in rates]


def bad_day(rates, random):
    """Noise that all cases of one run share."""
    shift = random.gauss(0, 0.02)
    return [rate + shift for rate in rates]


def gate(random, base_rates, rates, floor, lost=0):
    """The verdict and the agent calls of one pull request. A share of calls is `lost` for good."""

    def trial(rate):
        return UNKNOWN if random.random() < lost else PASS if random.random() < rate else FAIL

    def clean(rate):
        return [PASS if random.random() < rate else FAIL for _ in range(BASELINE_TRIALS)]

    earlier = [CaseResult(str(n), clean(rate)) for n, rate in enumerate(base_rates)]
    baseline = Decision("pass", "", [], cases=earlier)
    rules = Rules(Policy(min_pass_rate=floor), baseline, sequential=True, reruns=True)
    results = Results([CaseResult(str(n)) for n in range(len(rates))])
    owe_first_round(results, rules, USUAL_TRIALS)
    for case in results.cases:
        case.trials = [trial(rates[int(case.id)]) for _ in case.trials]
    while owed := next_trials(results, rules):
        for case, role in owed:
            (case.reruns if role == "rerun" else case.trials).append(trial(rates[int(case.id)]))
    verdict = verdict_of(conditions_of(results, rules, look_at(results, rules))).verdict
    return verdict, sum(len(case.trials) + len(case.reruns) for case in results.cases)


def simulate(runs, size=100, change=unchanged, suite=usual_suite, floor=0.9, lost=0):
    """The share of runs with each verdict, and the mean number of calls."""
    random, verdicts, calls = Random(f"{size} {floor} {lost}"), Counter(), 0
    for _ in range(runs):
        base_rates = suite(random, size)
        verdict, spent = gate(random, base_rates, change(base_rates, random), floor, lost)
        verdicts[verdict] += 1
        calls += spent
    return verdicts["blocked"] / runs, verdicts["inconclusive"] / runs, calls / runs


ROWS = {
    "100 cases, nothing changed": {},
    "100 cases, one stable case broken": {"change": one_broken},
    "100 cases, all 10 points worse": {"change": lower_by(10)},
    "100 cases, all 5 points worse": {"change": lower_by(5)},
    "100 cases, one case falls to 30%": {"change": one_at_30},
    "100 cases, nothing changed, 0.5% of calls lost": {"lost": 0.005},
    "100 cases, nothing changed, run-wide noise of 2 points": {"change": bad_day},
    "100 flaky cases, nothing changed": {"suite": flaky_suite, "floor": 0.5},
    "20 cases, nothing changed": {"size": 20},
    "20 cases, one stable case broken": {"size": 20, "change": one_broken},
    "20 cases, all 10 points worse": {"size": 20, "change": lower_by(10)},
    "20 flaky cases, nothing changed": {"size": 20, "suite": flaky_suite, "floor": 0.4},
    "1,000 cases, nothing changed": {"size": 1000},
    "1,000 cases, one stable case broken": {"size": 1000, "change": one_broken},
}


def main():
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    print("| Suite and change | Blocked | Inconclusive | Mean agent calls |\n|---|--:|--:|--:|")
    for name, settings in ROWS.items():
        count = runs // 4 if settings.get("size") == 1000 else runs
        blocked, inconclusive, calls = simulate(count, **settings)
        print(f"| {name} | {blocked:.1%} | {inconclusive:.1%} | {calls:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
