"""Every method, used from Python as a scikit-learn classifier."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from fewsplice.dna import decode
from fewsplice.errors import InputError
from fewsplice.methods import METHODS, make_method
from fewsplice.protocol.cross_validation import LabelledKFold

QUICK = {"rounds": 3, "max_rounds": 2}


def quick_method(name):
    method = make_method(name)
    return method.set_params(**{k: v for k, v in QUICK.items() if k in method.get_params()})


@pytest.fixture(scope="module")
def task(small_sets):
    target, source = small_sets["near"], small_sets["source"]
    rows = np.random.default_rng(0).permutation(np.r_[0:100, 150:650])
    y = np.where((rows < 24) | (rows >= 530), target.labels[rows], -1)
    test = np.r_[100:150, 650:900]
    return {
        "fit": (target.windows[rows], y),
        "source": (source.windows, source.labels),
        "test": (target.windows[test], target.labels[test]),
    }


def strings(windows):
    return [decode(window) for window in windows]


@pytest.mark.parametrize("name", METHODS)
def test_strings_in_a_pipeline_score_as_code_arrays_do(task, name):
    (X, y), (X_test, y_test), (X_source, y_source) = task["fit"], task["test"], task["source"]
    method = quick_method(name)
    assert is_classifier(method)
    with pytest.raises(NotFittedError):
        method.predict(X_test)
    scores = method.fit(X, y, source=task["source"]).decision_function(X_test)
    assert method.score(X_test, y_test) > 1.5 * y_test.mean()

    lower_case = FunctionTransformer(lambda texts: [text.lower() for text in texts])
    pipeline = Pipeline([("lower", lower_case), ("method", clone(method))])
    pipeline.fit(strings(X), y.tolist(), method__source=(strings(X_source), y_source))
    np.testing.assert_array_equal(pipeline.decision_function(strings(X_test)), scores)

    probabilities = pickle.loads(pickle.dumps(method)).predict_proba(X_test)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(probabilities[:, 1] > 0.5, method.predict(X_test))


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("CTEOD", {"partner": ["unsure", "agrees"]}),
        ("da_lr_mix", {"features": ["1mer", "1mer+3mer"]}),
        ("motif_em", {"max_rounds": [0, 2]}),
        ("svm_ensemble", {"estimator_settings": [{"C": 0.01}, {"C": 1}]}),
    ],
)
def test_grid_search_tests_on_labelled_rows_only(task, name, grid):
    X, y = task["fit"]
    search = GridSearchCV(quick_method(name), grid, cv=LabelledKFold(), error_score="raise")
    search.fit(strings(X), y, source=task["source"])
    assert search.best_score_ > 1.5 / 6
    assert all((y[test] >= 0).all() for _, test in LabelledKFold().split(X, y))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["A" * 141] * 2, [1, -1], "y has no 0"),
        (["A" * 141] * 2, [0, -1], "y has no 1"),
        (["A" * 141] * 2, [1, 2], "labels must be"),
        (["A" * 141] * 2, [1, 0, 0], "X has 2 windows"),
        (["A" * 141, "A" * 140], [1, 0], "window 1 is not a DNA string of 141 nt"),
        (["A" * 141, "A" * 140 + "N"], [1, 0], "window 1 has a letter other than"),
        (np.full((2, 141), 256), [1, 0], "base codes must be"),
    ],
)
def test_bad_arguments_are_refused(X, y, message):
    with pytest.raises(InputError, match=message):
        make_method("LBE").fit(X, y)
    with pytest.raises(InputError, match=message):  # with ±1 labels, auPRC would be 1
        make_method("LBE").fit(["A" * 141] * 2, [1, 0]).score(X, y)


def test_a_source_without_labels_and_too_few_auprcs_are_refused(task):
    with pytest.raises(InputError, match="source must be a pair"):
        make_method("da_lr_mix").fit(*task["fit"], source=strings(task["source"][0]))
    method = make_method("da_lr_mix").fit_grid(*task["fit"], source=task["source"])
    with pytest.raises(NotFittedError):
        method.predict(task["test"][0])
    with pytest.raises(InputError, match="9 points, not 2"):
        method.choose([0.1, 0.2])


def test_an_ensemble_cell_imports_nothing_heavy():
    cell = "LBE().fit(['A' * 141, 'C' * 141], [1, 0]).predict(['A' * 141])"
    exec(cell, {"LBE": type(make_method("LBE"))})  # the first process compiles
    imports = "import sys, fewsplice.steps.ensemble_cell; from fewsplice.methods import LBE"
    code = f"{imports}; {cell}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in modules
    assert not {"sklearn", "scipy", "pandas", "matplotlib", "numba"} & set(modules)
