"""The labels that nobody tunes the judge on, and the record that is made from them."""

from pathlib import Path

from gate.calibration.figures import Item, Method, figures_of, imputed
from gate.calibration.transcripts import Question
from gate.grading.judge import judge_digest
from gate.model.config import Agreement, Config, Judge
from gate.model.errors import Mistake
from gate.store.calibration import Calibration, write_calibration

FEWEST = 20
FEWEST_OF_A_KIND = 3
# More unanswered rows than this share is an outage, which must not replace a good record.
MOST_UNANSWERED = 0.2


def set_apart(rows: list[tuple[Item, Question]]) -> list[Item]:
    """Hides the held-out rows, and returns those that count: no copies, and none tuned on."""
    has_split = any(item.row.held_out is not None for item, _ in rows)
    for item, question in rows:
        item.hidden = bool(item.row.held_out if has_split else question.draw % 2)
    tuned_on = {question.identity for item, question in rows if not item.hidden}
    kept = {question.identity: item for item, question in rows if item.hidden}
    return [item for identity, item in kept.items() if identity not in tuned_on]


def require_enough(kept: list[Item], file: str) -> None:
    passes, fails = (sum(item.truth == label for item in kept) for label in (1.0, 0.0))
    if passes + fails < FEWEST or min(passes, fails) < FEWEST_OF_A_KIND:
        cause = f"too few held-out labels to save: {passes} pass and {fails} fail, copies left out"
        fix = (
            f"label more: {FEWEST} are needed, and {FEWEST_OF_A_KIND} of each kind; "
            "without a 'split' column about half of the rows are held out"
        )
        raise Mistake.of(cause, fix, file)


def default_file(root: Path, config: Config) -> Path:
    return root / (config.policy.min_agreement or Agreement(kappa=0)).file


def save(kept: list[Item], method: Method, judge: Judge, path: Path) -> None:
    """A row that the judge could not answer counts against it."""
    items = imputed(kept, method, right=False)
    overall = figures_of(items, method)
    critical = figures_of([item for item in items if item.row.critical], method)
    missed = sum(item.row.critical and (item.truth, item.verdict) == (0, 1) for item in items)
    record = Calibration(
        version=1,
        judge=judge_digest(judge),
        kappa=overall.cohen_kappa,
        interval=overall.intervals["cohen_kappa"],
        labels=overall.labels,
        critical_kappa=critical.cohen_kappa,
        critical_missed=missed,
    )
    write_calibration(record, path)
