"""A drift reference: how the agent behaved on the day that a person accepted it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from gate.model import wire
from gate.model.decision import Decision
from gate.model.errors import Mistake
from gate.model.mask import Mask
from gate.model.trace import Trace
from gate.store.files import write_whole
from gate.store.results import parse_stored


@dataclass(slots=True)
class PinnedModel:
    model: str
    params: dict[str, Any]
    prompt: str | None


@dataclass(slots=True)
class JudgedTranscript:
    """One on which the judge was steady when the reference was taken."""

    criterion: str
    trace: Trace
    documents: list[str]
    passed: bool


@dataclass(slots=True)
class DriftReference:
    """`commit` is null where the agent was not wholly committed. `probes` holds their replies."""

    version: Literal[1]
    commit: str | None
    model: PinnedModel | None
    probes: dict[str, list[str]]
    transcripts: list[JudgedTranscript]
    result: Decision


def write_reference(reference: DriftReference, file: Path, mask: Mask) -> None:
    write_whole(file, mask.json(wire.dump(reference)) + b"\n")


def read_reference(file: Path) -> DriftReference:
    fix = f"take one with `agent-eval-gate drift --save {file}`"
    if not file.is_file():
        raise Mistake.of("no drift reference", fix, file)
    return parse_stored(DriftReference, file.read_bytes(), str(file), "drift reference", fix)
