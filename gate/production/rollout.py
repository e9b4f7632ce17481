"""Promote, roll back or keep collecting: a function of two arms' signals and the margins.

Promotion needs every comparison to be shown within its margin, so each may spend all of α.
One comparison is enough to roll back, so there they share it.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from math import log1p

from gate.model.decision import Tally
from gate.model.grade import Status
from gate.model.plain_text import counted
from gate.production.findings import Findings
from gate.production.margins import Margins
from gate.production.signals import (
    AMOUNTS,
    HOW_TO_MEASURE,
    NO_SLICE,
    Signals,
    amount_text,
    rate_text,
    size,
)
from gate.stats.anytime import Gap, MeanGap, PercentileGap, RateGap
from gate.stats.estimators import wilson
from gate.stats.sketch import Sketch

RARE = "(rare slices)"
# Below this, a mean's z statistic is too far from normal to roll back on.
_FEWEST_AMOUNTS = 30
_SIGNALS = 7


def _summed(tallies: Iterable[Tally]) -> Tally:
    columns = zip(*((t.passed, t.failed, t.unknown) for t in tallies), strict=True)
    return Tally(*map(sum, columns))


def _rate_gaps(control: Tally, candidate: Tally) -> tuple[Gap, Gap]:
    """In failures, with the unknown at their best for the candidate and then at their worst."""
    (fewest, most), (least, greatest) = (
        ((arm.failed, size(arm)), (arm.failed + arm.unknown, size(arm)))
        for arm in (control, candidate)
    )
    return RateGap(most, least), RateGap(fewest, greatest)


def _free_of_errors(arm: Signals) -> dict[str, Tally]:
    unharmed = arm.unchecked_in
    return {name: Tally(unharmed[name], size(t) - unharmed[name]) for name, t in arm.slices.items()}


def _points(margin: float) -> str:
    return f"{margin * 100:g} point{'' if margin == 0.01 else 's'}"


class _Rollout:
    def __init__(self, control: Signals, candidate: Signals, margins: Margins) -> None:
        self.arms = control, candidate
        self.margins = margins
        self.found = Findings()

    def status(
        self, gaps: tuple[Gap, Gap], margin: float, among: int, tolerated: float | None = None
    ) -> Status:
        """Fails once the candidate is shown to be worse, and looks worse by more than tolerated."""
        (at_best, at_worst), alpha = gaps, self.margins.alpha
        if at_best.estimate > (margin if tolerated is None else tolerated):
            # The wider mixture finds a gross fault early.
            worse = sum(at_best.evidence(0, each, above=True) for each in (margin, 10 * margin)) / 2
            # Half of α goes to the signals, and half to the slices.
            if worse >= 2 * among / alpha:
                return "fail"
        return "pass" if at_worst.evidence(margin, margin, above=False) >= 1 / alpha else "unknown"

    def is_in_both(self, name: str, signal: str, has: list[bool]) -> bool:
        if not any(has):
            self.found.leave_out(name, HOW_TO_MEASURE[signal])
        elif not all(has):
            arm = "control" if has[0] else "candidate"
            self.found.add(name, "unknown", f"only the {arm} has it: {HOW_TO_MEASURE[signal]}")
        return all(has)

    def rate(self, name: str, tallies: list[Tally], margin: float, among: int) -> None:
        control, candidate = tallies
        status = self.status(_rate_gaps(control, candidate), margin, among)
        reason = f"{rate_text(control)} → {rate_text(candidate)}; margin {_points(margin)}"
        sizes = f" ({size(control):,} and {size(candidate):,} requests)"
        self.found.add(name, status, reason + sizes * name.startswith("slice"))

    def pass_rate(self) -> None:
        margin, outcomes = self.margins.pass_margin, [arm.outcomes for arm in self.arms]
        is_checked = [bool(arm.outcomes.passed) or not arm.unchecked for arm in self.arms]
        if self.is_in_both("pass_rate", "pass_rate", is_checked):
            self.rate("pass_rate", outcomes, margin, _SIGNALS)
            self.slices([arm.slices for arm in self.arms])
        elif not any(is_checked) and any(arm.total > arm.unchecked for arm in self.arms):
            # With nothing to check, a crash or an outage still shows.
            unharmed = [
                Tally(arm.unchecked, arm.runs - arm.unchecked, arm.unreadable) for arm in self.arms
            ]
            self.rate("free_of_errors", unharmed, margin, _SIGNALS)
            self.slices([_free_of_errors(arm) for arm in self.arms])

    def is_rare(self, tallies: list[Tally]) -> bool:
        shares = (
            wilson(size(t) / arm.runs, arm.runs) for t, arm in zip(tallies, self.arms, strict=True)
        )
        return all(high < self.margins.min_slice_share for _, high in shares)

    def slices(self, sides: list[dict[str, Tally]]) -> None:
        names = sorted({name for side in sides for name in side})
        if names == [NO_SLICE]:
            return
        slices = {name: [side.get(name, Tally()) for side in sides] for name in names}
        rare = [tallies for tallies in slices.values() if self.is_rare(tallies)]
        if len(rare) > 1:
            slices[RARE] = [_summed(side) for side in zip(*rare, strict=True)]
        for name, tallies in slices.items():
            if all(map(size, tallies)):
                # A record that cannot be read may belong to any slice.
                pairs = zip(tallies, self.arms, strict=True)
                padded = [replace(t, unknown=t.unknown + arm.unreadable) for t, arm in pairs]
                self.rate(f"slice {name}", padded, self.margins.slice_margin, len(slices))
            else:
                self.found.add(f"slice {name}", "unknown", "only one arm has met it")
            if self.is_rare(tallies) and self.found.conditions[-1].status != "fail":
                self.found.conditions.pop()
        if rare:
            self.found.notes.append(
                f"{counted(len(rare), 'slice')} under {self.margins.min_slice_share:.0%} of the "
                "traffic: a rare slice can roll the candidate back, but promotion does not wait "
                "for it."
            )

    def safety(self) -> None:
        control, candidate = tallies = [arm.safety for arm in self.arms]
        if not self.is_in_both("safety", "safety", [bool(each.measured) for each in tallies]):
            return
        margin = self.margins.safety_margin
        status = self.status(_rate_gaps(control, candidate), margin, _SIGNALS, tolerated=0)
        reason = " → ".join(f"{counted(t.failed, 'hit')} in {size(t):,}" for t in tallies)
        reason += f"; margin {_points(margin)}"
        if unknown := control.unknown + candidate.unknown:
            reason += f"; unknown for {counted(unknown, 'run')}"
        if status == "pass" and candidate.failed and not control.failed:
            status, reason = "unknown", f"{reason}; only the candidate has hits"
        self.found.add("safety", status, reason)

    def amount(self, name: str) -> None:
        margins, sketches = self.margins, [arm.amounts[name] for arm in self.arms]
        if not self.is_in_both(name, name, [bool(each.count) for each in sketches]):
            return
        if name == "cost":
            self.ratio("cost", name, None, margins.cost_margin)
        else:
            tail = 99 if name == "latency" else 95
            self.ratio(f"p50_{name}", name, 0.5, margins.latency_margin)
            self.ratio(f"p{tail}_{name}", name, tail / 100, margins.tail_margin)

    def ratio(self, label: str, name: str, share: float | None, margin: float) -> None:
        before, after = sketches = [arm.amounts[name] for arm in self.arms]
        gap: Callable[[Sketch, Sketch], Gap] = (
            MeanGap if share is None else partial(PercentileGap, share=share)
        )
        largest = max(before.largest, after.largest)
        lost, also_lost = (arm.unreadable for arm in self.arms)
        at_best = gap(before.padded(largest, lost), after.padded(0, also_lost))
        at_worst = gap(before.padded(0, lost), after.padded(largest, also_lost))
        status = self.status((at_best, at_worst), log1p(margin), _SIGNALS)
        values = (each.mean if share is None else each.percentile(share)[1] for each in sketches)
        reason = f"{' → '.join(amount_text(name, each) for each in values)}; margin {margin:.0%}"
        covered = [each.count / arm.runs for each, arm in zip(sketches, self.arms, strict=True)]
        fewest = min(before.count, after.count)
        if fewest < (_FEWEST_AMOUNTS if status == "fail" else self.margins.min_requests):
            status = "unknown"
        elif abs(covered[0] - covered[1]) > self.margins.pass_margin:
            status = "unknown"
            reason += f"; not comparable: {covered[0]:.0%} and {covered[1]:.0%} of runs record it"
        self.found.add(label, status, reason)


def compare_arms(control: Signals, candidate: Signals, margins: Margins) -> Findings:
    rollout = _Rollout(control, candidate, margins)
    if control.runs and candidate.runs:
        rollout.pass_rate()
        rollout.safety()
        for name in AMOUNTS:
            rollout.amount(name)
    if min(control.runs, candidate.runs) < margins.min_requests:
        reason = f"promotion needs at least {margins.min_requests:,} in each arm"
        rollout.found.add("requests", "unknown", reason)
    return rollout.found
