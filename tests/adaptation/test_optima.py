"""The solvers reach the optimum that an independent one finds."""

import numpy as np
import pytest
from scipy.special import expit, logit

from fewsplice.learners.encoding import FEATURE_SETS
from fewsplice.learners.logistic import fit_logistic, standardising_scale
from fewsplice.learners.lookup.design import Design
from fewsplice.learners.supervised import fit_plain
from fewsplice.methods import DASVM, DALRMix, DALRPrior, LRSource, LRTarget
from fewsplice.methods.lr import TOLERANCE
from oracles import adaptation as oracle

both_feature_sets = pytest.mark.parametrize("features", FEATURE_SETS)


@both_feature_sets
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("penalty", [10.0, 1000.0])
def test_lr_reaches_the_objective_of_scikit_learn(task, features, dtype, penalty):
    windows, y = task.source
    fractional = expit(4 * y - 3 + np.random.default_rng(0).normal(size=len(y)))
    targets = np.column_stack([y, fractional])
    design, X = Design(windows, features), oracle.one_hot(windows, features)
    scale = standardising_scale(design)
    ours = fit_logistic(design, targets.astype(dtype), scale, penalty=penalty, tolerance=TOLERANCE)

    for weights, column in zip(ours.T, targets.T, strict=True):
        reached, best = (
            oracle.objective(X, column, w, oracle.scale_of(X), penalty)
            for w in (weights.astype(float), oracle.fit_lr(X, column, penalty=penalty))
        )
        assert reached == pytest.approx(best, rel=1e-6)
    assert not ours[4 * 60 : 4 * 62].any()  # the AG's columns are constant


def test_a_model_is_not_affected_by_those_fitted_beside_it(task):
    windows, y = task.source
    design = Design(windows, "1mer")
    used = (np.random.default_rng(0).random((len(y), 3)) < [0.2, 0.5, 0.9]).astype(float)
    targets = np.repeat(y[:, None].astype(float), 3, axis=1)
    scale = standardising_scale(design, used)
    together = fit_logistic(design, targets, scale, penalty=100, tolerance=1e-12, used=used)
    for weights, rows in zip(together.T, used.T > 0, strict=True):
        alone = fit_plain((windows[rows], y[rows]), features="1mer", penalty=100, tolerance=1e-12)
        assert np.allclose(weights, alone[0, :, 0], atol=1e-5)


@both_feature_sets
def test_the_baselines_and_their_mixture_score_as_the_oracle(task, features):
    X_test = oracle.one_hot(task.X_test, features)
    source, target = (
        oracle.posterior(X_test, oracle.fit_lr(oracle.one_hot(windows, features), y))
        for windows, y in (task.source, task.labelled)
    )
    for method, expected in (
        (LRSource(features), source),
        (LRTarget(features), target),
        (DALRMix(features, delta=0.3), 0.3 * target + 0.7 * source),
    ):
        scores = method.fit(task.X, task.y, source=task.source).decision_function(task.X_test)
        assert np.allclose(scores, logit(expected), atol=3e-3)


@both_feature_sets
def test_the_prior_method_is_at_its_optimum_over_the_whole_grid(task, features):
    method = DALRPrior(features).fit_grid(task.X, task.y, source=task.source)
    centre, scale = fit_plain(task.source, **method.shared_settings())[:, :, 0]
    windows, y = task.labelled
    X, scale, signs = oracle.one_hot(windows, features), scale[:-1], 2 * y - 1

    for point, weights in zip(method.points_, method.weights_.T, strict=True):
        penalty = point["lambda_target"]
        residuals = -signs * expit(-signs * (X @ weights[:-1] + weights[-1]))
        beta = np.divide((weights - centre)[:-1], scale, out=np.zeros_like(scale), where=scale > 0)
        gradient = scale * (X.T @ residuals) + 2 * penalty * beta
        excess_bound = gradient @ gradient / (4 * penalty)
        assert excess_bound < 1e-5 * oracle.objective(X, y, weights, scale, penalty, centre)
        assert abs(residuals.sum()) < 1e-3 * np.abs(residuals).sum()


def test_a_very_strong_prior_ranks_as_the_source_does(task):
    pinned, source = (
        method.fit(task.X, task.y, source=task.source).decision_function(task.X_test)
        for method in (DALRPrior(lambda_target=1e10), LRSource())
    )
    assert np.ptp(pinned - source) < 1e-5


def test_the_coupled_svms_score_as_a_general_minimiser(task):
    method = DASVM(B=[10, 0.01], C=[0.001, 0.1]).fit_grid(task.X, task.y, source=task.source)
    X_test = oracle.one_hot(task.X_test, "1mer")
    for point, scores in zip(method.points_, method.grid_scores(task.X_test), strict=True):
        weights = oracle.coupled_svms(task.source, task.labelled, **point)
        assert np.allclose(scores, X_test @ weights[:-1] + weights[-1], atol=1e-3)
