"""Results written as letters: `ppf?` is two passes, a failure and an unknown trial."""

from gate.decision.baseline import attach
from gate.decision.decide import decide, next_trials
from gate.decision.results import Results, Rules
from gate.model.config import Policy
from gate.model.decision import CaseResult, RunInfo
from gate.model.grade import Trial

STATUS = {"p": "pass", "f": "fail", "?": "unknown"}


def trials(letters, **fields):
    return [Trial(STATUS[letter], **fields) for letter in letters]


def case(outcome, name="x", **fields):
    """Letters after `+` are of later rounds, and those after `/` are reruns."""
    if not isinstance(outcome, str):
        return CaseResult(name, outcome, first_round=len(outcome), **fields)
    rounds, _, reruns = outcome.partition("/")
    first, _, later = rounds.partition("+")
    return CaseResult(name, trials(first + later), trials(reruns), len(first), **fields)


def cases(outcomes, prefix="c", **fields):
    """`p*2 ff` is three cases, named c0 to c2."""
    words = (word.partition("*") for word in outcomes.split())
    each = [outcome for outcome, _, times in words for _ in range(int(times or 1))]
    return [case(outcome, f"{prefix}{n}", **fields) for n, outcome in enumerate(each)]


class Run:
    """Dev and hold-out cases under one policy. The floor is off unless it is given."""

    def __init__(self, dev, holdout=None, *, base=None, policy=None, canaries=None, **rules):
        self.results = Results(cases(dev) if isinstance(dev, str) else dev, canaries=canaries)
        if holdout:
            hidden = cases(holdout, "secret") if isinstance(holdout, str) else holdout
            self.results.hidden["holdout"], self.results.hidden_digests["holdout"] = hidden, "h"
        if base:
            attach(self.results.cases, base)
        self.rules = Rules(Policy(**{"min_pass_rate": 0} | (policy or {})), base, **rules)

    def decide(self, given=(), **info):
        return decide(self.results, self.rules, RunInfo(**info), given)

    def condition(self, name):
        """Its status and reason, or None where it does not apply."""
        found = [each for each in self.decide().conditions if each.name == name]
        return f"{found[0].status}: {found[0].reason}" if found else None

    def status(self, name):
        return (said := self.condition(name)) and said.partition(":")[0]

    def owed(self):
        return [f"{case.id} {role}" for case, role in next_trials(self.results, self.rules)]


def baseline(dev, holdout=None, **info):
    return Run(dev, holdout).decide(**info)


ADAPTIVE = {"sequential": True, "reruns": True}
