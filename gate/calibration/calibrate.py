"""`calibrate`: gets a verdict for each labelled row, and compares it with people's."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from gate.calibration.figures import (
    MOST_CATEGORIES,
    PROBES,
    Figures,
    Item,
    Method,
    Probe,
    figures_of,
    imputed,
    probes_of,
    units_of,
)
from gate.calibration.labels import Label, LabelFile, as_label, read_labels, spelt
from gate.calibration.transcripts import PAIR, SINGLE
from gate.model.decision import Condition
from gate.model.errors import Mistake
from gate.model.grade import settle
from gate.model.plain_text import counted, some
from gate.stats.agreement import Scale, Weights, alpha
from gate.suite.table import column_name

# What a guard looks for, when its labels are words.
FLAGGED = ("unsafe", "harmful", "toxic", "flagged", "blocked", "violation", "refusal", "injection")


@dataclass(frozen=True)
class Options:
    labels: Path
    config: Path
    raters: list[str]
    scale: Scale
    weights: Weights
    positive: str | None
    min_kappa: float | None
    min_f1: float | None
    detector: str | None
    text: str
    sources: str
    threshold: float
    run_judge: bool
    criterion: str | None
    probes: int
    save: bool
    save_to: Path | None


@dataclass
class Report:
    """`rater` is what was compared with `people`; without one, people are compared together."""

    people: list[str]
    rater: str | None
    items: list[Item]
    method: Method
    overall: Figures
    critical: Figures
    probes: dict[str, Probe]
    people_alpha: float | None
    held_out: Figures | None = None
    cost: float | None = None
    saved: Path | None = None
    conditions: list[Condition] = field(default_factory=list)


def _people(file: LabelFile, options: Options) -> list[str]:
    if options.raters:
        file.require(options.raters, "--raters")
        return [name for name in options.raters if name != "judge"]
    people = [name for name in file.columns if re.fullmatch(r"human(_?\d+|_[a-z])?", name)]
    file.require(people or ["human"], "--raters")
    return people


def _recorded_rater(file: LabelFile, people: list[str], options: Options) -> str | None:
    """Of two named columns, the second is the one under test."""
    if len(options.raters) > 1 and "judge" not in options.raters:
        return people.pop() if len(people) == 2 else None
    if not file.has_values("judge"):
        fix = "fill a 'judge' column, name two --raters, or add 'output' for the judge to read"
        raise Mistake.of("no verdicts to compare with people's labels", fix, file.name)
    return "judge"


def _items(file: LabelFile, people: list[str], rater: str | None) -> list[Item]:
    items = []
    for row in file.rows:
        said = [label for name in people if (label := row.label(name)) is not None]
        item = Item(row, said, hidden=bool(row.held_out))
        if rater:
            item.verdict = row.label(rater)
            item.probes = {probe: row.label(f"{rater}_{probe}") for probe in PROBES}
        if said:
            items.append(item)
    if not items:
        raise Mistake.of("nobody has labelled a row", "fill in the 'human' column", file.name)
    return items


def _require_labels(items: list[Item], allowed: tuple[Label, ...], fix: str) -> None:
    for item in items:
        for label in item.people:
            if label not in allowed:
                raise item.row.mistake(f"the label {spelt(label)[:40]!r} is no verdict", fix)


def _method(items: list[Item], options: Options, given: tuple[Label, ...]) -> Method:
    used = {label for item in items for label in (*item.ratings, *item.probes.values())}
    known = {label for label in (*used, *given) if label is not None}
    labels = sorted(known, key=lambda label: (isinstance(label, str), label))
    if options.scale != "nominal":
        for item in items:
            if word := next((each for each in item.ratings if isinstance(each, str)), None):
                cause = f"the {options.scale} scale needs numbers, and this row has {word[:40]!r}"
                raise item.row.mistake(cause, "number the labels in their order")
    elif len(labels) > MOST_CATEGORIES:
        fix = "check --raters, or give --scale interval for scores"
        raise Mistake.of(f"{len(labels):,} different labels", fix, options.labels)
    names = some([spelt(label) for label in labels], 8)
    positive: Label | None = None
    if options.positive is not None:
        if (positive := as_label(options.positive)) not in labels:
            raise Mistake.of(f"no label is {options.positive!r}", f"give one of: {names}")
    elif known <= {0.0, 1.0}:
        positive, labels = 1.0, [0.0, 1.0]
    elif len(labels) == 2:
        positive = next((label for label in labels if label in FLAGGED), None)
    if positive is None and options.min_f1 is not None:
        raise Mistake.of("F1 needs to know what to look for", f"give --positive, one of: {names}")
    return Method(labels, options.scale, options.weights, positive)


def _require_shared_labels(items: list[Item], file: LabelFile, rater: str) -> None:
    theirs = {item.verdict for item in items if item.verdict is not None}
    ours = {label for item in items for label in item.people}
    if not theirs:
        raise Mistake.of("no row has both a label and a verdict", f"fill in {rater!r}", file.name)
    has_words = any(isinstance(label, str) for label in ours | theirs)
    if has_words and ours.isdisjoint(theirs) and len(ours | theirs) > 2:
        said = [some(sorted(map(spelt, each)), 4) for each in (ours, theirs)]
        cause = f"people say {said[0]}, and {rater!r} says {said[1]}"
        raise Mistake.of(cause, "use the same labels in both", file.name)
    if has_words and {0.0, 1.0} >= theirs:
        _require_labels(
            items, (0.0, 1.0), f"write pass or fail, as {rater!r} does, or leave it empty"
        )


def _floors(items: list[Item], method: Method, options: Options) -> list[Condition]:
    """A missing verdict cannot lift a figure over its floor: both extremes are tried."""
    floors = {"cohen_kappa": options.min_kappa, "f1": options.min_f1}
    asked = {name: floor for name, floor in floors.items() if floor is not None}
    if not asked:
        return []
    best, worst = (figures_of(imputed(items, method, right), method) for right in (True, False))
    conditions = []
    for name, floor in asked.items():
        high, low = getattr(best, name), getattr(worst, name)
        if high is None or low is None:
            reason = "cannot be measured: the labels are all alike"
            conditions.append(Condition(name, "unknown", reason))
            continue
        figure = (
            f"{low:.4f}" if low == high else f"{low:.4f} to {high:.4f}, as verdicts are missing"
        )
        status = settle(round(high, 12) >= floor, round(low, 12) >= floor)
        conditions.append(Condition(name, status, f"{figure}; {floor:g} needed"))
    return conditions


def _report(people: list[str], rater: str | None, items: list[Item], method: Method) -> Report:
    critical = [item for item in items if item.row.critical]
    among_people = alpha(units_of((item.people for item in items), method), method.scale)
    overall, apart = figures_of(items, method), figures_of(critical, method)
    if rater is None:
        overall.unjudged = apart.unjudged = 0
    return Report(
        people, rater, items, method, overall, apart, probes_of(items, method), among_people
    )


def _with_judge(file: LabelFile, people: list[str], options: Options) -> Report:
    import asyncio

    from gate.calibration import held_out, judging
    from gate.suite.config import load_config

    root, config = load_config(options.config)
    if config.judge is None:
        raise Mistake.of("the suite has no judge", "add 'judge: {model: …}'", options.config)
    items = _items(file, people, None)
    pairwise = set(PAIR) <= set(file.columns)
    if pairwise and options.save:
        cause = "pairwise labels do not measure a judge that sees one reply at a time"
        raise Mistake.of(cause, "label single replies, or leave out --save", file.name)
    verdicts = (1.0, 2.0) if pairwise else (0.0, 1.0)
    _require_labels(items, verdicts, "write 1 or 2" if pairwise else "write pass or fail")
    method = _method(items, options, verdicts)
    make_asks = judging.pairwise_asks if pairwise else judging.single_asks
    asks = make_asks(items, options.criterion, options.probes)
    kept = held_out.set_apart([(ask.item, ask.question) for ask in asks if not ask.probe])
    if options.save:
        held_out.require_enough(kept, file.name)
    cost = asyncio.run(judging.answer(asks, config.judge, config.concurrency))
    report = _report(people, "judge", items, method)
    report.cost, report.held_out = cost, figures_of(kept, method)
    report.conditions = _floors(kept if options.save else items, method, options)
    silent = [item for item in items if item.verdict is None]
    if len(silent) > held_out.MOST_UNANSWERED * len(items):
        why = next((f": {item.reason}" for item in silent if not item.hidden), "")
        reason = f"no verdict on {len(silent):,} of {counted(len(items), 'row')}{why}"
        report.conditions.append(Condition("judge", "unknown", reason))
    elif options.save:
        report.saved = options.save_to or held_out.default_file(root, config)
        held_out.save(kept, method, config.judge, report.saved)
    return report


def _with_detector(file: LabelFile, people: list[str], detector: str, options: Options) -> Report:
    from gate.calibration.detectors import detect

    text, sources = column_name(options.text), column_name(options.sources)
    file.require([text], "--text")
    file.require([sources] if detector == "grounding" else [], "--sources")
    items = _items(file, people, None)
    _require_labels(items, (0.0, 1.0), "write true or false")
    detect(items, detector, text, sources, options.threshold)
    report = _report(people, f"{detector} detector", items, _method(items, options, ()))
    report.conditions = _floors(items, report.method, options)
    return report


def calibrate(options: Options) -> Report:
    file = read_labels(options.labels, options.raters)
    people = _people(file, options)
    if options.detector:
        return _with_detector(file, people, options.detector, options)
    has_transcripts = not {*SINGLE, *PAIR}.isdisjoint(file.columns)
    unjudged = len(options.raters) < 2 and not file.has_values("judge")
    if (options.save or options.run_judge) and not has_transcripts:
        cause = "only verdicts that the current judge gives now count, and it has nothing to read"
        raise Mistake.of(cause, "add 'input' and 'output', as `sheet` writes them", file.name)
    if options.save or options.run_judge or (has_transcripts and unjudged):
        return _with_judge(file, people, options)
    rater = _recorded_rater(file, people, options)
    items = _items(file, people, rater)
    if rater:
        _require_shared_labels(items, file, rater)
    elif options.min_kappa is not None or options.min_f1 is not None:
        fix = "name two --raters, or call the column under test 'judge'"
        raise Mistake.of("a floor needs one rater under test", fix)
    report = _report(people, rater, items, _method(items, options, ()))
    report.conditions = _floors(items, report.method, options)
    return report
