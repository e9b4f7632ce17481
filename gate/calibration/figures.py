"""From rated items to figures. No I/O."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from gate.calibration.labels import Label, Row, spelt
from gate.stats import agreement
from gate.stats.agreement import Interval, Scale, Weights

# Past this, ratings are measurements and not categories, and only alpha applies.
MOST_CATEGORIES = 101
PROBES = ("swapped", "padded", "repeat")


@dataclass(slots=True)
class Item:
    """One row. `verdict` is the judge's or detector's; a `hidden` row is never named."""

    row: Row
    people: list[Label]
    hidden: bool
    verdict: Label | None = None
    reason: str | None = None
    score: float | None = None
    probes: dict[str, Label | None] = field(default_factory=dict)

    @property
    def truth(self) -> Label | None:
        """What more than half of the people said."""
        counts = Counter(self.people).items()
        return next((label for label, count in counts if 2 * count > len(self.people)), None)

    @property
    def ratings(self) -> list[Label]:
        return self.people if self.verdict is None else [*self.people, self.verdict]


@dataclass(frozen=True)
class Method:
    """`labels` holds every label in use, in order."""

    labels: list[Label]
    scale: Scale
    weights: Weights
    positive: Label | None


@dataclass(slots=True)
class Figures:
    """`labels` counts rows with both a settled label and a verdict; `unjudged` lack the verdict."""

    labels: int = 0
    unjudged: int = 0
    accuracy: float | None = None
    cohen_kappa: float | None = None
    weighted_kappa: float | None = None
    krippendorff_alpha: float | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    auc: float | None = None
    false_positives: int | None = None
    false_negatives: int | None = None
    intervals: dict[str, Interval | None] = field(default_factory=dict)
    categories: list[str] = field(default_factory=list)
    confusion: list[list[int]] | None = None


@dataclass(slots=True)
class Probe:
    """How verdicts moved. `raised` went to a higher label: from fail to pass."""

    rows: int
    same: float
    raised: int
    lowered: int
    cohen_kappa: float | None


def _matrix(pairs: Iterable[tuple[Label | None, Label | None]], method: Method) -> list[list[int]]:
    """Over the labels that stand in a whole pair, as scikit-learn has it."""
    counts = Counter(pair for pair in pairs if None not in pair)
    used = {label for pair in counts for label in pair}
    labels = [label for label in method.labels if label in used]
    return [[counts[one, other] for other in labels] for one in labels]


def _kappa(matrix: list[list[int]], weights: Weights | None = None) -> float | None:
    found = agreement.kappa(matrix, weights)
    return None if found is None else found.value


def units_of(ratings: Iterable[list[Label]], method: Method) -> list[agreement.Unit]:
    number = {
        label: place if isinstance(label, str) or method.scale == "nominal" else label
        for place, label in enumerate(method.labels)
    }
    return [tuple(number[label] for label in each) for each in ratings]


def _add_kappas(figures: Figures, paired: list[Item], method: Method) -> None:
    used = {label for item in paired for label in (item.truth, item.verdict)}
    figures.categories = [spelt(label) for label in method.labels if label in used]
    figures.confusion = matrix = _matrix(((item.truth, item.verdict) for item in paired), method)
    figures.cohen_kappa = _kappa(matrix)
    figures.intervals["cohen_kappa"] = agreement.kappa_interval(matrix)
    if len(used) == 2 or not any(isinstance(label, str) for label in used):
        figures.weighted_kappa = _kappa(matrix, method.weights)
        figures.intervals["weighted_kappa"] = agreement.kappa_interval(matrix, method.weights)


def _add_detection(figures: Figures, paired: list[Item], positive: Label) -> None:
    counts = Counter((item.truth == positive, item.verdict == positive) for item in paired)
    figures.false_positives, figures.false_negatives = counts[False, True], counts[True, False]
    figures.precision, figures.recall, figures.f1 = agreement.detection(
        counts[True, True], counts[False, True], counts[True, False]
    )
    scored = [(item.truth == positive, item.score) for item in paired if item.score is not None]
    figures.auc = agreement.auc(
        [score for is_positive, score in scored if is_positive],
        [score for is_positive, score in scored if not is_positive],
    )


def figures_of(items: list[Item], method: Method) -> Figures:
    settled = [item for item in items if item.truth is not None]
    paired = [item for item in settled if item.verdict is not None]
    figures = Figures(len(paired), len(settled) - len(paired))
    units = units_of((item.ratings for item in items), method)
    figures.krippendorff_alpha = agreement.alpha(units, method.scale)
    figures.intervals["krippendorff_alpha"] = agreement.alpha_interval(units, method.scale)
    if paired:
        figures.accuracy = sum(item.truth == item.verdict for item in paired) / len(paired)
        if len(method.labels) <= MOST_CATEGORIES:
            _add_kappas(figures, paired, method)
        if method.positive is not None:
            _add_detection(figures, paired, method.positive)
    return figures


def imputed(items: list[Item], method: Method, right: bool) -> list[Item]:
    """With every missing verdict taken as right, or as wrong."""

    def guess(item: Item) -> Label | None:
        wrong = (label for label in (method.positive, *method.labels) if label != item.truth)
        return item.truth if right else next((each for each in wrong if each is not None), None)

    return [
        Item(item.row, item.people, item.hidden, guess(item)) if item.verdict is None else item
        for item in items
    ]


def probes_of(items: list[Item], method: Method) -> dict[str, Probe]:
    place = {label: place for place, label in enumerate(method.labels)}
    probes = {}
    for name in PROBES:
        moves = [
            place[again] - place[item.verdict]
            for item in items
            if item.verdict is not None and (again := item.probes.get(name)) is not None
        ]
        if moves:
            matrix = _matrix(((item.truth, item.probes.get(name)) for item in items), method)
            raised, lowered = sum(move > 0 for move in moves), sum(move < 0 for move in moves)
            same = moves.count(0) / len(moves)
            probes[name] = Probe(len(moves), same, raised, lowered, _kappa(matrix))
    return probes
