import numpy as np
from sklearn.svm import LinearSVC

from fewsplice.methods import TSVM
from oracles.adaptation import one_hot


def scikit_learn_scores(windows, y, weights, X_test):
    # liblinear penalises the intercept, unless its column is scaled up.
    svm = LinearSVC(C=0.01, dual=False, tol=1e-12, intercept_scaling=1000, max_iter=10_000)
    svm.fit(one_hot(windows, "1mer").toarray(), y, sample_weight=weights)
    return svm.decision_function(one_hot(X_test, "1mer"))


def test_without_stages_or_unlabelled_windows_it_is_a_supervised_svm(task):
    expected = scikit_learn_scores(*task.labelled, None, task.X_test)
    for method in (TSVM(stages=0).fit(task.X, task.y), TSVM().fit(*task.labelled)):
        assert np.allclose(method.decision_function(task.X_test), expected, atol=2e-3)
        assert method.rounds_ == 0


def test_it_ends_as_the_svm_of_its_own_best_labels(task):
    method = TSVM(unlabelled_weight=2, stages=4, rounds_per_stage=50).fit(task.X, task.y)
    assert method.stop_reason_ == "labels settled"

    hidden = np.flatnonzero(task.y < 0)
    best_first = hidden[np.argsort(-method.decision_function(task.X[hidden]))]
    y = np.maximum(task.y, 0)
    y[best_first[: len(hidden) // 11]] = 1
    weights = np.where(task.y < 0, 2 * (len(y) - len(hidden)) / len(hidden), 1)
    expected = scikit_learn_scores(task.X, y, weights, task.X_test)
    assert np.allclose(method.decision_function(task.X_test), expected, atol=2e-3)
