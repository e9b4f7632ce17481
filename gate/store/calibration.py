"""`evals/calibration.json`: how well one judge agreed with people on held-out labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from gate.model.errors import Mistake
from gate.store.files import write_whole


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
    try:
        return TypeAdapter(Calibration).validate_json(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise Mistake.of("not UTF-8", fix, path) from None
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",) and first["type"] != "missing":
            raise Mistake.of("a newer release wrote this", "upgrade the gate", path) from None
        cause = f"not a calibration: {'.'.join(map(str, first['loc']))} {first['msg']}"
        raise Mistake.of(cause, fix, path) from None
