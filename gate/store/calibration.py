"""`evals/calibration.json`: how well one judge agreed with people on held-out labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from gate.store.files import write_whole
from gate.store.results import parse_stored


@dataclass(slots=True)
class Calibration:
    """`judge` is the digest of the judge that was measured; the record holds for no other.

    `critical_missed` counts critical rows that people failed and the judge passed.
    """

    version: Literal[1]
    judge: str
    kappa: float | None
    interval: tuple[float, float] | None
    labels: int
    critical_kappa: float | None
    critical_missed: int


def write_calibration(calibration: Calibration, path: Path) -> None:
    write_whole(path, TypeAdapter(Calibration).dump_json(calibration, indent=2) + b"\n")


def read_calibration(path: Path) -> Calibration | None:
    if not path.is_file():
        return None
    fix = "write it again with 'agent-eval-gate calibrate LABELS --save'"
    return parse_stored(Calibration, path.read_bytes(), str(path), "calibration", fix)
