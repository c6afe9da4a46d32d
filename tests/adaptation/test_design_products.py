import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import mutual_info_score

from fewsplice.learners.encoding import FEATURE_SETS
from fewsplice.learners.information import class_counts, kept_columns, mutual_information
from fewsplice.learners.lookup.design import Design, linear_scores
from fewsplice.learners.mixing import mixed_log_odds, posteriors
from oracles.adaptation import categorical, kept_features, one_hot

both_feature_sets = pytest.mark.parametrize("features", FEATURE_SETS)


@both_feature_sets
@pytest.mark.parametrize("seed", range(3))
def test_products_are_those_of_the_one_hot_matrix(features, seed):
    rng = np.random.default_rng(seed)
    count, models = rng.integers(1, 300), rng.integers(1, 20)
    windows = rng.integers(4, size=(count, 141), dtype=np.uint8)
    X = np.hstack([one_hot(windows, features).toarray(), np.ones((count, 1))])
    weights, values = rng.normal(size=(X.shape[1], models)), rng.normal(size=(count, models))
    design = Design(windows, features)

    assert np.allclose(design.multiply(weights), X @ weights)
    assert np.allclose(linear_scores(windows, features, weights), X @ weights)
    assert np.allclose(design.column_sums(values), X.T @ values)
    rows = rng.permutation(count)[: count // 2 + 1]
    assert np.allclose(design.subset(rows).multiply(weights), X[rows] @ weights)


@both_feature_sets
@pytest.mark.parametrize(
    ("models", "dtype"), [(9, np.float64), (5, np.float32), (16, np.float32), (35, np.float32)]
)
def test_a_models_bits_do_not_depend_on_its_lane(features, models, dtype):
    rng = np.random.default_rng(models)
    windows = rng.integers(4, size=(4500, 141), dtype=np.uint8)
    design = Design(windows, features)
    weights = rng.normal(size=(design.columns, models)).astype(dtype)
    values = rng.normal(size=(len(design), models)).astype(dtype)

    assert np.array_equal(design.multiply(weights)[:, -1:], design.multiply(weights[:, -1:]))
    assert np.array_equal(design.column_sums(values)[:, -1:], design.column_sums(values[:, -1:]))


@both_feature_sets
def test_the_filter_keeps_whole_features_in_the_order_of_equation_5_16(task, features):
    source, target = (class_counts(Design(X, features), y) for X, y in (task.source, task.labelled))
    table, sizes = categorical(task.source[0], features)
    expected = [mutual_info_score(task.source[1], column) for column in table.T]
    assert np.allclose(mutual_information(source, features), expected)

    narrow, wide, whole = kept_columns(source, target, features, [0.2, 0.6, 1.0]).T
    mask = kept_features(task.source, task.labelled, features, 0.2)
    assert np.array_equal(narrow[:-1], np.repeat(mask, sizes))
    assert wide[narrow].all() and whole.all()


def test_the_filter_takes_equal_information_without_a_warning(task):
    counts = class_counts(Design(task.source[0], "1mer"), task.source[1])
    with np.errstate(over="raise", divide="raise", invalid="raise"):
        mask = kept_columns(counts, counts, "1mer", [0.6])[:-1:4, 0]
    assert mask.sum() == 85
    assert not mask[60:62].any()  # the AG says nothing


def test_mixed_posteriors_do_not_saturate():
    log_odds = np.random.default_rng(0).uniform(-300, 300, (1000, 3))
    shares = (0.2, 0.3, 0.5)
    mixed = mixed_log_odds([posteriors(column) for column in log_odds.T], shares)
    assert np.allclose(mixed, np.log((expit(log_odds) @ shares) / (expit(-log_odds) @ shares)))
