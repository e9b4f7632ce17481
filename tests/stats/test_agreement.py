import json
import random

import krippendorff
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from gate.stats.agreement import alpha, alpha_interval, auc, detection, kappa, kappa_interval

RATING = st.sampled_from([1, 2, 3, 7])


@given(
    st.lists(st.tuples(RATING, RATING), min_size=2), st.sampled_from([None, "linear", "quadratic"])
)
def test_kappa_agrees_with_scikit_learn(pairs, weights):
    one, other = zip(*pairs, strict=True)
    assume(len({*one, *other}) > 1)
    ours = kappa(metrics.confusion_matrix(one, other).tolist(), weights)
    assert ours.value == pytest.approx(metrics.cohen_kappa_score(one, other, weights=weights))


@given(
    st.lists(st.tuples(*[RATING | st.none()] * 3), min_size=2),
    st.sampled_from(["nominal", "ordinal", "interval"]),
)
def test_alpha_agrees_with_krippendorff(rows, scale):
    units = [tuple(filter(None, row)) for row in rows]
    assume(len({value for unit in units if len(unit) > 1 for value in unit}) > 1)
    table = [[value or float("nan") for value in rater] for rater in zip(*rows, strict=True)]
    theirs = krippendorff.alpha(table, level_of_measurement=scale)
    assert alpha(units, scale) == pytest.approx(theirs, abs=1e-9)


@given(st.lists(RATING, min_size=1), st.lists(RATING, min_size=1))
def test_auc_agrees_with_scikit_learn(positives, negatives):
    truth = [1] * len(positives) + [0] * len(negatives)
    theirs = metrics.roc_auc_score(truth, positives + negatives)
    assert auc(positives, negatives) == pytest.approx(theirs)


def test_what_is_undefined_is_none():
    assert kappa([[5, 0], [0, 0]]) is None
    assert alpha([(1, 1), (2,)], "nominal") is None
    assert auc([1], []) is None
    assert detection(0, 0, 3) == (None, 0, 0)


def test_perfect_agreement_on_few_rows_is_not_certainty():
    low, high = kappa_interval([[5, 0], [0, 5]])
    assert low < 0.6 and high == 1


@pytest.mark.parametrize(("rows", "accuracy"), [(20, 0.9), (50, 0.95), (50, 0.5), (200, 0.8)])
def test_the_kappa_interval_holds_the_truth(rows, accuracy):
    chance, held = random.Random(1), 0
    for _ in range(400):
        matrix = [[0, 0], [0, 0]]
        for _ in range(rows):
            truth = chance.random() < 0.5
            matrix[truth][truth == (chance.random() < accuracy)] += 1
        low, high = kappa_interval(matrix)
        held += low <= 2 * accuracy - 1 <= high
    assert held / 400 >= 0.92


def test_the_alpha_interval_is_close_to_kappas_for_two_raters():
    units = [(0, 0)] * 80 + [(1, 1)] * 80 + [(0, 1)] * 40
    expected = kappa_interval([[80, 20], [20, 80]])
    assert alpha_interval(units, "nominal") == pytest.approx(expected, abs=0.02)


@pytest.mark.slow
def test_the_standard_error_is_the_published_one(shared):
    [_, winnipeg] = json.loads((shared / "data/agreement/reference.json").read_text()).values()
    ours = kappa(winnipeg["table_new_orleans_by_winnipeg"])
    assert ours.error == pytest.approx(winnipeg["kappa_standard_error"], abs=1e-6)
