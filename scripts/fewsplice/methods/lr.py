"""The supervised baselines of Table 5.4, and what its logistic regressions have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.encoding import FEATURE_SETS
from fewsplice.learners.lookup.design import linear_scores
from fewsplice.learners.supervised import fit_plain, labelled_part
from fewsplice.methods.grid import LARGEST_PENALTY, GridClassifier
from fewsplice.methods.settings import require_choice, require_positive

PENALTY = 1000.0
TOLERANCE = 1e-7


class LogisticClassifier(GridClassifier):
    """`penalty` is the thesis's λ. A fit ends within `tolerance` of its optimum, as a share."""

    shared_rule: ClassVar[str | None] = "source_fit"
    feature_sets: ClassVar = tuple(FEATURE_SETS)
    weights_: np.ndarray

    def __init__(
        self, features: str = "1mer", penalty: float = PENALTY, tolerance: float = TOLERANCE
    ) -> None:
        self.features = features
        self.penalty = penalty
        self.tolerance = tolerance

    def check_settings(self) -> None:
        super().check_settings()
        require_choice("features", self.features, self.feature_sets)
        require_positive("penalty", self.penalty, most=LARGEST_PENALTY)
        require_positive("tolerance", self.tolerance, most=0.01)

    def shared_settings(self) -> dict[str, Any]:
        return self._solver_settings()

    def _solver_settings(self) -> dict[str, Any]:
        return {
            "features": self.features,
            "penalty": float(self.penalty),
            "tolerance": float(self.tolerance),
        }

    def _source_fit(self, source: Any, shared: Any) -> np.ndarray:
        if shared is not None:
            return shared
        return fit_plain(labelled_part(*source), **self._solver_settings())

    def _target_weights(self, windows: Codes, y: np.ndarray) -> np.ndarray:
        return fit_plain(labelled_part(windows, y), **self._solver_settings())[0]

    def _grid_scores(self, windows: Codes, points: Sequence[int]) -> np.ndarray:
        return linear_scores(windows, self.features, self.weights_[:, list(points)]).T


class LRSource(LogisticClassifier):
    """Logistic regression on the source alone: LR_tSL in Herndon's thesis."""

    def _fit_grid(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        self.weights_ = self._source_fit(source, shared)[0]


class LRTarget(LogisticClassifier):
    """Logistic regression on the labelled target alone: LR_tTL in Herndon's thesis."""

    needs_source = False
    shared_rule = None

    def _fit_grid(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        self.weights_ = self._target_weights(windows, y)
