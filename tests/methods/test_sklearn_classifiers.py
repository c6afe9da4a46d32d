"""scikit-learn's classifiers as methods, and ours inside its calibration."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator

from fewsplice.errors import InputError
from fewsplice.methods import LBE
from fewsplice.methods.loading import build_method
from fewsplice.protocol.cross_validation import LabelledKFold


class Forest(RandomForestClassifier):
    pass


class OnMixins(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        return self


@pytest.fixture(scope="module")
def task(small_sets):
    """825 training windows, of which every third is unlabelled, and 825 test windows."""
    data = small_sets["near"]
    y = data.labels[::2].astype(int)
    y[::3] = -1
    return data.windows[::2], y, data.windows[1::2], data.labels[1::2]


def test_a_subclass_gets_the_labelled_windows_one_hot(task):
    X, y, X_test, _ = task
    method = build_method(f"{__name__}:Forest", {"n_estimators": 5}, random_state=7).fit(X, y)
    one_hot, one_hot_test = (np.eye(4)[each].reshape(-1, 564) for each in (X, X_test))
    plain = RandomForestClassifier(5, random_state=7).fit(one_hot[y >= 0], y[y >= 0])
    expected = plain.predict_proba(one_hot_test)
    np.testing.assert_allclose(method.predict_proba(X_test), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("naive_bayes.GaussianNB", {}),  # takes no sparse columns
        ("svm.LinearSVC", {"features": "1mer+3mer"}),
        ("calibration.CalibratedClassifierCV", {"estimator": "sklearn.svm.LinearSVC", "cv": 2}),
    ],
)
def test_a_classifier_by_its_dotted_name(task, name, settings):
    X, y, X_test, y_test = task
    method = build_method(f"sklearn.{name}", settings, random_state=0).fit(X, y)
    assert method.estimator_.classes_.tolist() == [0, 1]
    assert method.score(X_test, y_test) > 3 * y_test.mean()


def test_a_semi_supervised_classifier_gets_the_unlabelled_windows_too(task):
    X, y, *_ = task
    inner = {"estimator": {"use": "sklearn.linear_model.LogisticRegression", "C": 0.1}}
    method = build_method("sklearn.semi_supervised.SelfTrainingClassifier", inner, random_state=3)
    fitted = method.fit(X, y).estimator_
    assert (fitted.labeled_iter_ > 0).any() and len(fitted.transduction_) == len(X)
    assert (fitted.estimator_.C, fitted.estimator_.random_state) == (0.1, 3)


def test_estimators_nest_to_any_depth():
    inner = {"use": "sklearn.calibration.CalibratedClassifierCV", "estimator": "sklearn.svm.SVC"}
    method = build_method("sklearn.semi_supervised.SelfTrainingClassifier", {"estimator": inner})
    assert type(method.estimator.estimator.estimator).__name__ == "SVC"


def test_a_class_on_the_mixins_alone_is_the_users_own():
    assert type(build_method(f"{__name__}:OnMixins", {})) is OnMixins


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sklearn.svm.Nothing", "has no classifier"),
        ("sklearn.svm", "has no classifier"),
        ("sklearn.svm.SVR", "SVR is not a classifier"),
    ],
)
def test_a_name_that_is_no_classifier_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        build_method(name, {}).check_settings()


def test_calibration_is_right_on_labelled_windows_and_refused_on_others(task):
    X, y, X_test, y_test = task
    frozen = FrozenEstimator(LBE().fit(X, y))
    for estimator, settings in [
        (LBE(), {}),
        (LBE(), {"cv": LabelledKFold()}),
        (LBE(), {"ensemble": False}),
        (frozen, {}),
    ]:
        with pytest.raises(InputError, match="FrozenEstimator"):
            CalibratedClassifierCV(estimator, **settings).fit(X, y)
    for estimator in (LBE(), frozen):
        calibrated = CalibratedClassifierCV(estimator).fit(X_test[::2], y_test[::2])
        true_site = calibrated.predict_proba(X_test[1::2])[:, 1]
        assert true_site.mean() == pytest.approx(y_test.mean(), abs=0.04)
        assert true_site[y_test[1::2] == 1].mean() > 2 * y_test.mean()
