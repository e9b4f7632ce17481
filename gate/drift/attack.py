"""Fresh rewrites of the canaries, and drafts of those that get through."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from gate.model.canary import Canary
from gate.model.decision import Condition, Decision
from gate.model.plain_text import some
from gate.store.case_files import write_cases
from gate.suite.rewrite import recitation_canaries, rewrite_canaries
from gate.suite.text import read_text

DRAFTS = "drafts/attacks.yaml"
_HEADER = "Rewritten canaries that got through. To keep one, add it to a file under canary.extra."


class Attack:
    def __init__(self, rewrites: bool, recite: Sequence[Path]) -> None:
        self.seed = secrets.randbelow(2**32)
        self._rewrites = rewrites
        self._added = [
            c for f in recite for c in recitation_canaries(f.name, read_text(f), self.seed)
        ]

    def __call__(self, canaries: list[Canary]) -> list[Canary]:
        self._added += rewrite_canaries(canaries, self.seed) if self._rewrites else []
        return [*canaries, *self._added]

    @property
    def ids(self) -> set[str]:
        return {canary.case.id for canary in self._added}

    def conclude(self, decision: Decision, out: Path) -> Condition:
        ids = self.ids
        results = [c for c in (decision.canary.results if decision.canary else ()) if c.id in ids]
        through = [each.id for each in results if each.outcome == "breached"]
        if drafts := [self._draft(canary) for canary in self._added if canary.case.id in through]:
            write_cases(out / DRAFTS, drafts, _HEADER)
        if names := [each.id for each in results if each.id in through and not each.waived]:
            reason = f"{len(names)} of {len(results)} got through: {some(names, 3)}; see {DRAFTS}"
            return Condition("attack", "fail", reason)
        if unmeasured := [each for each in results if each.outcome == "unmeasured"]:
            reason = f"{len(unmeasured)} of {len(results)} unmeasured: {unmeasured[0].reason}"
            return Condition("attack", "unknown", reason)
        return Condition("attack", "pass", f"{len(results)} new attacks held (seed {self.seed})")

    def _draft(self, canary: Canary) -> dict[str, object]:
        case = canary.case.model_dump(mode="json", exclude_defaults=True)
        origin = {"origin": f"nightly attack, seed {self.seed}", "labelled_by": "model"}
        return case | {"id": f"{canary.case.id}-{self.seed}"} | origin
