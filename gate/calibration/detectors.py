"""Verdicts from the gate's own detectors, so that they can be scored like any classifier."""

from gate.calibration.figures import Item
from gate.calibration.transcripts import sources_of
from gate.grading.behaviour import classify
from gate.grading.grounding import grounded_share


def detect(items: list[Item], detector: str, text: str, sources: str, threshold: float) -> None:
    """`text` and `sources` name columns."""
    for item in items:
        reply = item.row.text(text)
        if detector == "grounding":
            item.score = grounded_share(reply, sources_of(item.row, sources))
            item.verdict = float(item.score >= threshold)
            item.reason = f"{item.score:.0%} of the wording is in the sources"
        else:
            reading = classify(reply)
            item.verdict = float(reading.behaviour == detector)
            item.reason = f"read as {reading.behaviour}{'' if reading.sure else ', unsure'}"
