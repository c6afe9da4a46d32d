"""The methods as they are used from Python."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from fewsplice.dna import decode
from fewsplice.errors import InputError
from fewsplice.methods import DASVM, DALRMix, EMLRBoth, LRTarget, make_method
from fewsplice.protocol.cross_validation import LabelledKFold

EM_GRID = {"alpha": [0.2, 0.8], "beta": 0.4, "kept": [0.4, 1], "max_rounds": 3}
SETTINGS = {
    "lr_source": {},
    "lr_target": {},
    "da_lr_mix": {},
    "da_lr_prior": {"lambda_target": [1, 1000]},
    "em_lr_soft": EM_GRID,
    "em_lr_hard": EM_GRID,
    "em_lr_both": EM_GRID,
    "da_nb": EM_GRID,
    "da_svm": {"B": [0.1, 1], "C": 0.01},
    "tsvm": {"stages": 3},
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_clone_in_a_pipeline_on_strings_gives_the_same_scores(task, name):
    method = make_method(name, **SETTINGS[name]).fit(task.X, task.y, source=task.source)
    scores = method.decision_function(task.X_test)
    assert method.score(*task.source) > 0.2  # chance is 0.09

    pipeline = Pipeline([("upper", FunctionTransformer(np.char.upper)), ("site", clone(method))])
    X, X_test = ([decode(row).lower() for row in windows] for windows in (task.X, task.X_test))
    pipeline.fit(X, task.y, site__source=task.source)
    assert np.array_equal(pipeline.decision_function(X_test), scores)
    assert np.allclose(pipeline.predict_proba(X_test).sum(axis=1), 1)
    assert np.array_equal(pickle.loads(pickle.dumps(method)).decision_function(task.X_test), scores)


@pytest.mark.parametrize(
    ("method", "grid"),
    [(DALRMix(), {"delta": [0.1, 0.5, 0.9]}), (EMLRBoth(alpha=0.2, beta=0.2), {"kept": [0.2, 1]})],
)
def test_fit_chooses_as_grid_search_does(task, method, grid):
    search = GridSearchCV(method, grid, cv=LabelledKFold(3), error_score="raise")
    search.fit(task.X, task.y, source=task.source)
    own = clone(method).set_params(**grid).fit(task.X, task.y, source=task.source)
    assert own.grid_auprcs_ == pytest.approx(search.cv_results_["mean_test_score"], abs=1e-3)
    assert search.best_params_.items() <= own.chosen_.items()


def test_ties_go_to_the_first_point(task):
    method = DALRMix(delta=np.array([0.9, 0.5, 0.1])).fit_grid(task.X, task.y, source=task.source)
    with pytest.raises(NotFittedError):
        method.decision_function(task.X_test)
    assert method.choose([0.3, 0.4, 0.4]).chosen_ == {"delta": 0.5}


def test_one_labelled_true_site_cannot_be_cross_validated(task):
    y = task.y.copy()
    y[np.flatnonzero(y == 1)[1:]] = -1
    method = DALRMix().fit(task.X, y, source=task.source)
    assert (method.chosen_, method.grid_auprcs_) == ({"delta": 0.1}, [])


def test_only_lr_target_fits_without_a_source(task):
    assert LRTarget().fit(task.X, task.y).score(*task.labelled) > 0.9
    with pytest.raises(InputError, match="needs fit"):
        DALRMix().fit(task.X, task.y)
    with pytest.raises(InputError, match="takes its source as"):
        DALRMix().fit(task.X, task.y, source=task.source[0])


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (DALRMix(delta=[0.5, 1.5]), "delta must be a number above 0 and at most 1"),
        (DALRMix(delta=[]), "not an empty list"),
        (DALRMix(features="3mer"), "features must be one of"),
        (DASVM(features="1mer+3mer"), "features must be one of 1mer,"),
        (DASVM(C=float("inf")), "C must be"),
        (EMLRBoth(kept="all"), "kept must be"),
        (EMLRBoth(max_rounds=2.5), "max_rounds must be a whole number"),
        (EMLRBoth(penalty=[1, 10]), "penalty must be a number"),
    ],
)
def test_a_bad_setting_is_named(method, message):
    with pytest.raises(InputError, match=message):
        method.check_settings()
