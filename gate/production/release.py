"""`release`: reads and grades both arms, for `rollout` to compare."""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

from gate.model import wire
from gate.model.errors import Mistake
from gate.model.plain_text import counted
from gate.production.findings import Findings
from gate.production.intake import Intake, Observer
from gate.production.margins import Margins
from gate.production.rollout import compare_arms
from gate.production.signals import Signals
from gate.run.recorded import RecordedGrader

_ACTIONS = {"pass": "promote", "blocked": "roll back", "inconclusive": "keep collecting"}


async def _signals(intake: Intake, observer: Observer) -> Signals:
    """Exports that overlap repeat a run, which would count as more evidence than there is."""
    signals, seen = Signals(), set[bytes]()
    for run in intake:
        if (digest := blake2b(wire.dump(run), digest_size=12).digest()) not in seen:
            seen.add(digest)
            signals.add(await observer.observe(run))
    signals.add_unreadable(intake.unreadable)
    return signals


def _require_apart(control: Sequence[Path], candidate: Sequence[Path]) -> None:
    for one, other in ((a.resolve(), b.resolve()) for a in control for b in candidate):
        if one.is_relative_to(other) or other.is_relative_to(one):
            raise Mistake.of("both arms would read this", "give each arm its own files", one)


async def release(
    control: Sequence[Path], candidate: Sequence[Path], config: Path, margins: Margins
) -> Findings:
    _require_apart(control, candidate)
    intakes = {"control": Intake(control), "candidate": Intake(candidate)}
    async with RecordedGrader(config, judge=False) as grader:
        observer = Observer(grader)
        arms = {name: await _signals(intake, observer) for name, intake in intakes.items()}
    found = compare_arms(arms["control"], arms["candidate"], margins)
    found.mask = observer.mask
    if not found.conditions:
        found.notes.append("No signal was measured, so more of the same will decide nothing.")
    if observer.suite.uses("judge"):
        found.notes.append("Judge checks are left out: `monitor` runs them on a sample.")
    for name, intake in intakes.items():
        intake.report(found)
        arm = arms[name]
        if repeated := intake.runs - arm.runs:
            found.notes.append(f"Left out {counted(repeated, 'repeated run')} of the {name}.")
        if arm.outcomes.passed and (unknown := arm.outcomes.unknown):
            found.notes.append(
                f"The outcome of {counted(unknown, 'run')} of the {name} is unknown "
                f"({arm.unchecked:,} had no check), which counts against either decision."
            )
        found.figures[name] = arm.figures() | {"unreadable": intake.figures()}
    action = _ACTIONS[found.verdict]
    sizes = " and ".join(f"{arm.runs:,} {name}" for name, arm in arms.items())
    found.headline = f"{action.capitalize()}: {sizes} requests"
    found.headline += ", with the pass rate unmeasured" * ("pass_rate" in found.beside)
    found.figures |= {"action": action, "margins": margins}
    return found
