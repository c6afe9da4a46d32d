"""Methods that fit a whole grid of settings together, and then stand on one of its points."""

from collections.abc import Sequence
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.learners.encoding import as_windows
from fewsplice.learners.metrics import auprc
from fewsplice.methods.base import SiteClassifier
from fewsplice.methods.settings import require_positive
from fewsplice.protocol.cross_validation import LabelledKFold

Searched = float | Sequence[float]
Point = dict[str, float]

CV_FOLDS = 3
LARGEST_PENALTY = 10**12


class GridClassifier(SiteClassifier):
    """Each setting in `searched` is one value, or a list of values to try.

    `fit` chooses by cross-validation inside the labelled set. To choose in another way, call
    `fit_grid`, judge `grid_scores`, and `choose`. Either way `chosen_` is the point taken, and
    `grid_auprcs_` what each point scored.
    """

    needs_source = True
    # Searched setting -> its largest valid value.
    searched: ClassVar[dict[str, float]] = {}
    # The rule whose result the workflow can pass as `shared`, to save computing it in every cell.
    shared_rule: ClassVar[str | None] = None

    def _fit_grid(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        raise NotImplementedError

    def _grid_scores(self, windows: Codes, points: Sequence[int]) -> np.ndarray:
        raise NotImplementedError

    def shared_settings(self) -> dict[str, Any]:
        """All the settings that the result of `shared_rule` depends on."""
        raise NotImplementedError

    def check_settings(self) -> None:
        for name, most in self.searched.items():
            if not self.values_of(name):
                raise InputError(f"{name} must be a number or a list of numbers, not an empty list")
            for value in self.values_of(name):
                require_positive(name, value, most)

    def values_of(self, name: str) -> list[float]:
        values = getattr(self, name)
        values = values.tolist() if isinstance(values, np.ndarray | np.generic) else values
        return list(values) if isinstance(values, list | tuple) else [values]

    def grid(self) -> list[Point]:
        combinations = product(*map(self.values_of, self.searched))
        return [dict(zip(self.searched, map(float, v), strict=True)) for v in combinations]

    def fit(self, X: Any, y: Any, source: Any = None, shared: Any = None) -> Self:
        """Fit the grid, and choose its point by cross-validation inside the labelled set."""
        windows, labels, source = self._begin_grid(X, y, source)
        auprcs = self._cross_validate(windows, labels, source, shared)
        self._fit_grid(windows, labels, source, shared)
        return self.choose(auprcs)

    def fit_grid(self, X: Any, y: Any, source: Any = None, shared: Any = None) -> Self:
        """Fit every point of the grid, and choose none yet."""
        self._fit_grid(*self._begin_grid(X, y, source), shared)
        return self

    def grid_scores(self, X: Any) -> np.ndarray:
        """The `points x windows` decision values, in the order of `grid()`."""
        return self._grid_scores(as_windows(X), range(len(self.points_)))

    def choose(self, auprcs: Sequence[float]) -> Self:
        """Take the point with the best auPRC: the first of equals, and the first if given none."""
        if len(auprcs) not in (0, len(self.points_)):
            raise InputError(f"the grid has {len(self.points_)} points, not {len(auprcs)}")
        self.grid_auprcs_ = list(auprcs)
        self.chosen_index_ = int(np.argmax(auprcs)) if len(auprcs) else 0
        self.chosen_ = self.points_[self.chosen_index_]
        self.classes_ = np.array([0, 1])
        return self

    def _decision_function(self, windows: Codes) -> np.ndarray:
        return self._grid_scores(windows, [self.chosen_index_])[0]

    def _begin_grid(self, X: Any, y: Any, source: Any) -> tuple[Codes, np.ndarray, Any]:
        windows, labels, source = self._begin_fit(X, y, source)
        if self.needs_source and not isinstance(source, tuple):
            raise InputError(f"{type(self).__name__} takes its source as (X_source, y_source)")
        self.points_ = self.grid()
        return windows, labels, source

    def _cross_validate(
        self, windows: Codes, y: np.ndarray, source: Any, shared: Any
    ) -> list[float]:
        """Each point's mean auPRC; none if there is no choice, or a class has just one window."""
        folds = min(CV_FOLDS, int((y == 0).sum()), int((y == 1).sum()))
        if folds < 2 or len(self.points_) == 1:
            return []
        if self.shared_rule == "filtered_fits":
            shared = None  # the filter has seen the labels that are about to be held out
        auprcs = []
        for training, held_out in LabelledKFold(folds).split(windows, y):
            self._fit_grid(windows[training], y[training], source, shared)
            auprcs.append([auprc(y[held_out], s) for s in self.grid_scores(windows[held_out])])
        return np.mean(auprcs, axis=0).tolist()
