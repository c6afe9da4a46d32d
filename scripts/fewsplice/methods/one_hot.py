"""scikit-learn's own classifiers as methods."""

from importlib import import_module
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.learners.encoding import FEATURE_SETS
from fewsplice.learners.sklearn_members import log_odds_of, one_hot_for
from fewsplice.methods.base import UNLABELLED, SiteClassifier
from fewsplice.methods.settings import require_choice

# Windows scored at once, which bounds the memory of a classifier that needs dense columns.
_BATCH = 4096


class OneHotClassifier(SiteClassifier):
    """Gives `estimator` one-hot windows: the labelled ones, or all if it is semi-supervised.

    It would otherwise read base codes as quantities, and learn -1 as a third class.
    """

    feature_sets = tuple(FEATURE_SETS)

    def __init__(self, estimator: Any, features: str = "1mer") -> None:
        self.estimator = estimator
        self.features = features

    def check_settings(self) -> None:
        require_choice("features", self.features, self.feature_sets)
        require_scores(self.estimator)

    def _fit(self, windows: Codes, y: np.ndarray, source: Any) -> None:
        modules = (ancestor.__module__ for ancestor in type(self.estimator).__mro__)
        if not any(module.startswith("sklearn.semi_supervised") for module in modules):
            windows, y = windows[y != UNLABELLED], y[y != UNLABELLED]
        self.estimator_ = clone(self.estimator).fit(self._columns(windows), y)

    def _decision_function(self, windows: Codes) -> np.ndarray:
        batches = np.array_split(windows, len(windows) // _BATCH + 1)
        return np.concatenate([log_odds_of(self.estimator_, self._columns(b)) for b in batches])

    def _columns(self, windows: Codes) -> Any:
        return one_hot_for(self.estimator, windows, FEATURE_SETS[self.features])


def class_named(dotted_name: str) -> type:
    module, _, name = dotted_name.removeprefix("sklearn.").rpartition(".")
    try:
        found = getattr(import_module(f"sklearn.{module}"), name)
    except (ImportError, AttributeError):
        found = None
    if not isinstance(found, type):
        raise InputError(f"scikit-learn has no classifier {dotted_name!r}")
    return found


def estimator_from(setting: Any) -> Any:
    """A classifier, given as itself, as its dotted name, or as `{use: NAME, SETTING: ...}`."""
    if isinstance(setting, str):
        return class_named(setting)()
    if isinstance(setting, dict) and "use" in setting:
        settings = {name: value for name, value in setting.items() if name != "use"}
        if "estimator" in settings:
            settings["estimator"] = estimator_from(settings["estimator"])
        return class_named(setting["use"])(**settings)
    return setting


def seeded(estimator: Any, random_state: int) -> Any:
    """A copy in which every `random_state` that was left open is set, at any depth."""
    open_seeds = (
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    )
    return clone(estimator).set_params(**dict.fromkeys(open_seeds, random_state))


def require_scores(estimator: Any) -> None:
    name = type(estimator).__name__
    if not is_classifier(estimator):
        raise InputError(f"{name} is not a classifier")
    if not (hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")):
        raise InputError(f"{name} needs decision_function or predict_proba")
