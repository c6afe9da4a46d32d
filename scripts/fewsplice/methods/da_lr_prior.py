"""Chelba and Acero (2006), with the source model as the prior: S_DA_LR_reg in Herndon's thesis."""

from typing import Any, ClassVar

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.logistic import fit_logistic
from fewsplice.learners.lookup.design import Design
from fewsplice.learners.supervised import labelled_part
from fewsplice.methods.grid import LARGEST_PENALTY, Searched
from fewsplice.methods.lr import PENALTY, TOLERANCE, LogisticClassifier

POWERS_OF_TEN = tuple(float(f"1e{power}") for power in range(-8, 5))


class DALRPrior(LogisticClassifier):
    """Minimises the target's log-loss + λ_T‖β − β_source‖², on columns scaled as the source's."""

    searched: ClassVar = {"lambda_target": LARGEST_PENALTY}

    def __init__(
        self,
        features: str = "1mer",
        lambda_target: Searched = POWERS_OF_TEN,
        penalty: float = PENALTY,
        tolerance: float = TOLERANCE,
    ) -> None:
        super().__init__(features, penalty, tolerance)
        self.lambda_target = lambda_target

    def _fit_grid(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        centre, scale = self._source_fit(source, shared)
        windows, y = labelled_part(windows, y)
        design = Design(windows, self.features)
        penalties = [point["lambda_target"] for point in self.points_]
        # Each fit starts from that of the next stronger penalty.
        weights, fitted = centre, {}
        for penalty in sorted(set(penalties), reverse=True):
            weights = fitted[penalty] = fit_logistic(
                design,
                y[:, None].astype(float),
                scale,
                penalty=penalty,
                tolerance=self.tolerance,
                centre=centre,
                start=weights,
            )
        self.weights_ = np.hstack([fitted[penalty] for penalty in penalties])
