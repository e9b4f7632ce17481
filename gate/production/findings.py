"""What a production command found, as it is printed and as it is kept."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gate.model import wire
from gate.model.decision import VERDICT_OF, Condition, Verdict
from gate.model.errors import Mistake
from gate.model.grade import Status, worst
from gate.model.mask import Mask
from gate.store.files import write_whole


@dataclass
class Findings:
    """`beside` holds a line for each signal that has no part in the verdict."""

    conditions: list[Condition] = field(default_factory=list)
    beside: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    headline: str = ""
    mask: Mask = field(default_factory=lambda: Mask(()))

    @property
    def verdict(self) -> Verdict:
        """Where nothing was tested, nothing has passed."""
        return VERDICT_OF[worst([each.status for each in self.conditions] or ["unknown"])]

    def add(self, name: str, status: Status, reason: str) -> None:
        self.conditions.append(Condition(name, status, reason))

    def leave_out(self, name: str, how: str) -> None:
        self.beside[name] = f"unmeasured, so left out: {how}"

    def summary(self) -> str:
        rows: list[tuple[str, str, str]] = [(c.status, c.name, c.reason) for c in self.conditions]
        rows += [("-", name, text) for name, text in self.beside.items()]
        rows = [(mark, one_line(self.mask.text(name), 40), text) for mark, name, text in rows]
        width = max((len(name) for _, name, _ in rows), default=0)
        table = [f"  {mark:<7}  {name:<{width}}  {text}" for mark, name, text in rows]
        blocks = [self.headline], table, self.notes
        return self.mask.text("\n\n".join("\n".join(block) for block in blocks if block))

    def write(self, file: Path) -> None:
        kept = {"conditions": self.conditions, "beside": self.beside, "notes": self.notes}
        write_json(file, {"verdict": self.verdict, **kept, **self.figures}, self.mask)


def one_line(text: str, length: int) -> str:
    return wire.clip(" ".join(text.split()), length)


def write_json(file: Path, content: dict[str, Any], mask: Mask) -> None:
    write_whole(file, mask.json(wire.dump({"version": 1, **content})) + b"\n")


def cleared(out: Path, name: str) -> Path:
    """The result's path. An earlier result must not outlive a call that fails."""
    if out.exists() and not out.is_dir():
        raise Mistake.of("--out is a file", "name a folder", out)
    (out / name).unlink(missing_ok=True)
    return out / name
