import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from gate.stats.retrieval import retrieval_measure


def test_measures_of_one_ranking():
    expected = {"mrr": 1 / 3, "mrr@2": 0, "hit@2": 0, "hit@3": 1, "recall@3": 0.5}
    ranking, relevant = ["x", "dud", "a"], {"a": 1, "b": 2, "dud": 0}
    assert {name: retrieval_measure(name, ranking, relevant) for name in expected} == expected


def test_a_document_retrieved_twice_counts_once():
    assert retrieval_measure("recall@5", ["a", "a"], {"a": 1, "b": 1}) == 0.5
    assert retrieval_measure("ndcg@5", ["a", "a"], {"a": 1}) == 1


@given(st.lists(st.integers(0, 3), min_size=2, max_size=12), st.integers(1, 12))
def test_graded_ndcg_agrees_with_scikit_learn(grades, k):
    ranking = [str(place) for place in range(len(grades))]
    ours = retrieval_measure(f"ndcg@{k}", ranking, dict(zip(ranking, grades, strict=True)))
    assert ours == pytest.approx(ndcg_score([grades], [range(len(grades), 0, -1)], k=k))


@pytest.mark.slow
def test_every_trec_query_matches_trec_eval(shared):
    reference = json.loads((shared / "data/trec/reference.json").read_text())["per_query"]
    names = {"mrr": "recip_rank", "ndcg@10": "ndcg_cut_10", "hit@5": "success_5"}
    names["recall@100"] = "recall_100"
    for query in map(json.loads, (shared / "data/trec/queries.jsonl").read_text().splitlines()):
        relevant = dict.fromkeys(query["relevant"], 1)
        for ours, theirs in names.items():
            measured = retrieval_measure(ours, query["retrieved"], relevant)
            assert measured == pytest.approx(reference[query["case"]][theirs], abs=1e-6)
