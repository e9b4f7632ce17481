"""How well a ranking finds the relevant documents, as trec_eval measures it."""

from collections.abc import Iterable
from math import log2

USUAL = ("mrr", "hit@1", "hit@5", "hit@10", "ndcg@5", "ndcg@10")


def _discounted(gains: Iterable[float]) -> float:
    """Järvelin and Kekäläinen (2002), with the grade itself as the gain."""
    return sum(gain / log2(rank + 1) for rank, gain in enumerate(gains, start=1))


def retrieval_measure(name: str, retrieved: list[str], relevant: dict[str, float]) -> float:
    """`name` is `mrr`, or `mrr`, `hit`, `recall` or `ndcg` with `@k`.

    A document is relevant when its grade is above 0; where none is, every measure is 0. A document
    retrieved again earns nothing but still takes its place, as it does in the agent's prompt.
    """
    kind, _, depth = name.partition("@")
    cut = int(depth) if depth else None
    grades = {document: grade for document, grade in relevant.items() if grade > 0}
    unseen = dict(grades)
    gains = [unseen.pop(document, 0.0) for document in retrieved[:cut]]
    match kind:
        case "mrr":
            return next((1 / rank for rank, gain in enumerate(gains, start=1) if gain), 0.0)
        case "hit":
            return float(any(gains))
        case "recall":
            return sum(map(bool, gains)) / len(grades) if grades else 0.0
        case "ndcg":
            ideal = _discounted(sorted(grades.values(), reverse=True)[:cut])
            return _discounted(gains) / ideal if ideal else 0.0
    raise ValueError(f"{name!r} is no retrieval measure")
