"""A calibration report as JSON and as text."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from gate.calibration.calibrate import Report
from gate.calibration.figures import Figures, Item
from gate.calibration.labels import spelt
from gate.model import wire
from gate.model.plain_text import counted, some

LISTED = 10
WIDEST_MATRIX = 12
PROBE_TITLES = {"swapped": "Order swapped", "padded": "Reply padded", "repeat": "Asked again"}


def _disagreements(report: Report) -> list[Item]:
    wrong = (
        item
        for item in report.items
        if not item.hidden and None not in (item.truth, item.verdict) and item.truth != item.verdict
    )
    return sorted(wrong, key=lambda item: not item.row.critical)


def _ambiguous(report: Report) -> list[str]:
    return [item.row.id for item in report.items if not item.hidden and len(set(item.people)) > 1]


def _entry(item: Item) -> dict[str, Any]:
    assert item.truth is not None and item.verdict is not None
    return {
        "id": item.row.id,
        "human": spelt(item.truth),
        "judge": spelt(item.verdict),
        "critical": item.row.critical,
        "reason": item.reason,
    }


def as_json(report: Report) -> str:
    method = report.method
    document = {
        "version": 1,
        **asdict(report.overall),
        "scale": method.scale,
        "weights": method.weights,
        "positive": None if method.positive is None else spelt(method.positive),
        "critical": report.critical,
        "held_out": report.held_out,
        "people_alpha": report.people_alpha,
        "ambiguous": _ambiguous(report),
        "disagreements": list(map(_entry, _disagreements(report))),
        "probes": report.probes,
        "cost": report.cost,
        "conditions": report.conditions,
        "saved": report.saved,
    }
    # In ASCII, so that no label can act on a terminal.
    return json.dumps(wire.parse(wire.dump(document)))


def _figure_lines(figures: Figures, report: Report) -> Iterator[str]:
    method = report.method
    titles = {
        "cohen_kappa": "Cohen's kappa",
        "weighted_kappa": f"Weighted kappa, {method.weights}",
        "krippendorff_alpha": f"Krippendorff's alpha, {method.scale}",
        "accuracy": "Same label",
        "precision": "Precision",
        "recall": "Recall",
        "f1": "F1",
        "auc": "AUC",
    }
    if len(figures.categories) <= 2:
        del titles["weighted_kappa"]
    for name, title in titles.items():
        if (value := getattr(figures, name)) is not None:
            interval = figures.intervals.get(name)
            spread = f"  (95%: {interval[0]:.4f} to {interval[1]:.4f})" if interval else ""
            yield f"  {title:<31}{value:7.4f}{spread}"
    if figures.false_positives is not None and method.positive is not None:
        yield (
            f"  Looking for {spelt(method.positive)}: "
            f"{counted(figures.false_positives, 'false positive')}, "
            f"{counted(figures.false_negatives or 0, 'false negative')}"
        )
    if figures.unjudged:
        yield f"  Left out: {counted(figures.unjudged, 'row')} with no verdict"


def _matrix_lines(figures: Figures, report: Report) -> Iterator[str]:
    if figures.confusion and len(figures.categories) <= WIDEST_MATRIX:
        names = [wire.clip(name, 20) for name in figures.categories]
        width = max(*map(len, names), len(str(figures.labels))) + 2
        key = " (1 is pass, yes or true)" if report.method.labels == [0, 1] else ""
        yield f"\nPeople down the side, {report.rater} along the top{key}"
        yield "".join(f"{cell:>{width}}" for cell in ("", *names))
        for name, cells in zip(names, figures.confusion, strict=True):
            yield "".join(f"{cell:>{width}}" for cell in (name, *cells))


def _text_lines(report: Report) -> Iterator[str]:
    overall, people = report.overall, ", ".join(report.people)
    if report.rater:
        yield f"{report.rater} against {people}: {counted(overall.labels, 'row')}"
    else:
        yield f"{people}: {counted(len(report.items), 'row')}"
    yield from _figure_lines(overall, report)
    if interval := overall.intervals.get("cohen_kappa"):
        if interval[0] <= 0:
            yield "  No better than chance, as far as these labels show."
    elif overall.krippendorff_alpha is None:
        yield "  Agreement cannot be measured: it takes two ratings a row, and labels that vary."
    yield from _matrix_lines(overall, report)
    for title, part in (("Critical", report.critical), ("Held out from tuning", report.held_out)):
        if part and (part.labels or part.unjudged or part.krippendorff_alpha is not None):
            yield f"\n{title}" + (f": {counted(part.labels, 'row')}" if report.rater else "")
            yield from _figure_lines(part, report)
    if report.probes:
        yield "\nProbes"
    for name, probe in report.probes.items():
        moves = f"{probe.raised} up, {probe.lowered} down"
        same = f"same verdict on {probe.same:.1%} of {probe.rows:,}"
        yield f"  {PROBE_TITLES[name]:<15}{same} ({moves})"
    if ambiguous := _ambiguous(report):
        yield f"\nAmbiguous, since people disagree: {some(ambiguous, LISTED)}"
    if report.rater and report.people_alpha is not None:
        yield f"Alpha among the people alone: {report.people_alpha:.4f}"
    if wrong := _disagreements(report):
        unlisted = ", held-out rows apart" if any(item.hidden for item in report.items) else ""
        yield f"\n{counted(len(wrong), 'disagreement')}{unlisted}"
    for entry in map(_entry, wrong[:LISTED]):
        risk = " (critical)" if entry["critical"] else ""
        why = f": {entry['reason']}" if entry["reason"] else ""
        line = f"{entry['id']}{risk}: people {entry['human']}, {report.rater} {entry['judge']}{why}"
        yield f"  {wire.clip(' '.join(line.split()), 200)}"
    if len(wrong) > LISTED:
        yield f"  and {len(wrong) - LISTED:,} more, which --json lists"
    if report.cost is not None:
        yield f"\nThe judge cost ${report.cost:.4f}."
    for condition in report.conditions:
        yield f"\n{condition.status.upper()} {condition.name}: {condition.reason}"
    if report.saved:
        where = os.path.relpath(report.saved)
        yield f"\nSaved the held-out figures to {where}. Lock them with `agent-eval-gate amend`."


def as_text(report: Report) -> str:
    return "\n".join(_text_lines(report))
