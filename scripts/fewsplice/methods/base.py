"""scikit-learn's estimator conventions, without the cost of importing scikit-learn."""

import inspect
from typing import Any, ClassVar, Self

import numpy as np

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.learners.encoding import as_windows
from fewsplice.learners.logodds import probability
from fewsplice.learners.metrics import auprc

UNLABELLED = -1

Source = tuple[Codes, np.ndarray]


class SiteClassifier:
    """A classifier of 141-nt windows. Labels are 1 (true site), 0 (decoy) and -1 (unlabelled).

    A subclass stores its constructor's arguments under their own names, and implements `_fit`
    and `_decision_function`. `_fit` may set `rounds_`, `stop_reason_` and `picks_`: for each
    round, the rows of X that it took as true sites and those that it took as decoys. It may
    instead implement `fit` and `predict_proba`, as in scikit-learn, and check its input itself.
    """

    accepts_unknown_bases: ClassVar[bool] = False
    needs_source: ClassVar[bool] = False

    def _fit(self, windows: Codes, y: np.ndarray, source: Any) -> None:
        raise NotImplementedError("a subclass needs _fit or fit")

    def _decision_function(self, windows: Codes) -> np.ndarray:
        if type(self).predict_proba is SiteClassifier.predict_proba:
            raise NotImplementedError("a subclass needs _decision_function or predict_proba")
        probabilities = np.asarray(self.predict_proba(windows))
        with np.errstate(divide="ignore"):
            return np.log(probabilities[:, -1]) - np.log1p(-probabilities[:, -1])

    def check_settings(self) -> None:
        """Raise InputError for a setting that cannot work. The workflow asks before any job."""

    def fit(self, X: Any, y: Any, source: Any = None) -> Self:
        """Learn from windows X. `source` is `(X, y)` of another organism, for those that adapt."""
        self._fit(*self._begin_fit(X, y, source))
        self.classes_ = np.array([0, 1])
        return self

    def _begin_fit(self, X: Any, y: Any, source: Any) -> tuple[Codes, np.ndarray, Any]:
        """Check everything, forget any earlier fit, and return the arguments as arrays."""
        self.check_settings()
        _refuse_calibration_on_unlabelled()
        if source is None and self.needs_source:
            raise InputError(f"{type(self).__name__} needs fit(X, y, source=(X_source, y_source))")
        if isinstance(source, tuple | list):
            if len(source) != 2:
                raise InputError("source must be a pair, (X_source, y_source)")
            source = self._checked(*source)
        windows, labels = self._checked(X, y)
        vars(self).pop("classes_", None)
        self._fit_begun = True
        self.rounds_ = 0
        self.stop_reason_ = "no rounds"
        self.picks_: list[tuple[np.ndarray, np.ndarray]] = []
        return windows, labels, source

    def _checked(self, X: Any, y: Any) -> Source:
        windows = as_windows(X, allow_unknown=self.accepts_unknown_bases)
        labels = np.asarray(y)
        if labels.shape != (len(windows),):
            raise InputError(f"y has shape {labels.shape}, but X has {len(windows)} windows")
        if not ((labels == 1) | (labels == 0) | (labels == UNLABELLED)).all():
            raise InputError("labels must be 1 (true site), 0 (decoy) or -1 (unlabelled)")
        if not (labels == 0).any():
            raise InputError("y has no 0: decoys are labelled 0, and -1 means unlabelled")
        if not (labels == 1).any():
            raise InputError("y has no 1: at least one true site must be labelled")
        return windows, labels.astype(np.int8)

    def decision_function(self, X: Any) -> np.ndarray:
        """The log-odds that each window is a true site. Rank by these: probabilities saturate."""
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not fitted; call fit first")
        _refuse_calibration_on_unlabelled()
        windows = as_windows(X, allow_unknown=self.accepts_unknown_bases)
        return np.asarray(self._decision_function(windows), dtype=np.float64)

    def predict_proba(self, X: Any) -> np.ndarray:
        log_odds = self.decision_function(X)
        return probability(np.column_stack([-log_odds, log_odds]))

    def predict(self, X: Any) -> np.ndarray:
        return (self.decision_function(X) > 0).astype(int)

    def score(self, X: Any, y: Any) -> float:
        """auPRC on the labelled windows; accuracy means little at 1:99."""
        windows, labels = self._checked(X, y)
        labelled = labels != UNLABELLED
        return auprc(labels[labelled], self.decision_function(windows[labelled]))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        arguments = inspect.signature(type(self)).parameters.values()
        names = (a.name for a in arguments if a.kind not in (a.VAR_POSITIONAL, a.VAR_KEYWORD))
        params = {name: getattr(self, name) for name in names}
        for name, value in list(params.items()):
            if deep and hasattr(value, "get_params"):
                params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        known = self.get_params(deep=False)
        for key in sorted(params):  # an estimator before its own settings
            name, _, inner = key.partition("__")
            if name not in known:
                raise InputError(f"{type(self).__name__} has no setting {name!r}")
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def __repr__(self) -> str:
        settings = (f"{name}={value!r}" for name, value in self.get_params(deep=False).items())
        return f"{type(self).__name__}({', '.join(settings)})"

    def __sklearn_is_fitted__(self) -> bool:
        if hasattr(self, "_fit_begun"):  # otherwise a subclass has a `fit` all of its own
            return hasattr(self, "classes_")
        return any(name.endswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(multi_class=False),
            input_tags=InputTags(one_d_array=True, string=True, categorical=True),
        )


def _refuse_calibration_on_unlabelled() -> None:
    """CalibratedClassifierCV takes -1 for a third class, and then calls every window a decoy.

    It tells its estimator nothing of this, so only the call stack shows it.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        calibrating = frame.f_globals.get("__name__") == "sklearn.calibration"
        if calibrating and UNLABELLED in np.asarray(frame.f_locals.get("y", ())):
            raise InputError(
                "CalibratedClassifierCV takes -1 (unlabelled) for a third class. Fit the method "
                "first, then calibrate FrozenEstimator(method) on held-out labelled windows only"
            )
