"""A weighted mean of two logistic regressions: S_DA_LR in Herndon's thesis."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.lookup.design import linear_scores
from fewsplice.learners.mixing import mixed_log_odds, posteriors
from fewsplice.methods.grid import Searched
from fewsplice.methods.lr import PENALTY, TOLERANCE, LogisticClassifier


class DALRMix(LogisticClassifier):
    """The posterior is δ·p_target + (1 − δ)·p_source."""

    searched: ClassVar = {"delta": 1.0}

    def __init__(
        self,
        features: str = "1mer",
        delta: Searched = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
        penalty: float = PENALTY,
        tolerance: float = TOLERANCE,
    ) -> None:
        super().__init__(features, penalty, tolerance)
        self.delta = delta

    def _fit_grid(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        source_weights = self._source_fit(source, shared)[0]
        self.weights_ = np.hstack([self._target_weights(windows, y), source_weights])

    def _grid_scores(self, windows: Codes, points: Sequence[int]) -> np.ndarray:
        models = [posteriors(s) for s in linear_scores(windows, self.features, self.weights_).T]
        deltas = [self.points_[point]["delta"] for point in points]
        return np.array([mixed_log_odds(models, (delta, 1 - delta)) for delta in deltas])
