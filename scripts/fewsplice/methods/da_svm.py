"""Two coupled SVMs: this project's stand-in for the row S_DA_SVM of Herndon's thesis."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.lookup.design import linear_scores
from fewsplice.learners.supervised import labelled_part
from fewsplice.learners.svm import (
    COEFFICIENTS,
    LARGEST_COST,
    RIDGE,
    HingeLoss,
    Term,
    fit_svm,
    one_hot_weights,
)
from fewsplice.methods.grid import GridClassifier, Searched
from fewsplice.methods.settings import require_choice

POWERS_OF_TEN = (0.001, 0.01, 0.1, 1.0, 10.0)


class DASVM(GridClassifier):
    """Minimises ½‖w_S‖² + ½‖w_T‖² + B‖w_S − w_T‖² + C·(the squared hinge losses of both).

    Its decision values are the target SVM's margins, which rank but are not log-odds.
    """

    searched: ClassVar = {"B": LARGEST_COST, "C": LARGEST_COST}
    feature_sets: ClassVar = ("1mer",)

    def __init__(
        self, features: str = "1mer", B: Searched = POWERS_OF_TEN, C: Searched = POWERS_OF_TEN
    ) -> None:
        self.features = features
        self.B = B
        self.C = C

    def check_settings(self) -> None:
        super().check_settings()
        require_choice("features", self.features, self.feature_sets)

    def _fit_grid(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        losses = [HingeLoss(*labelled_part(*data)) for data in (source, (windows, y))]
        couplings = sorted(self.values_of("B"))
        # With both intercepts at -1 only the true sites start inside the margin.
        coefficients = np.tile(np.diag(RIDGE) - 1, 2)
        fitted = {}
        for cost in sorted(self.values_of("C")):
            terms = [Term(loss, cost, model) for model, loss in enumerate(losses)]
            couplings.reverse()  # to and fro, so that each fit starts from a neighbour's
            for coupling in couplings:
                penalty = np.kron(np.eye(2) + 2 * coupling * np.array([[1, -1], [-1, 1]]), RIDGE)
                coefficients = fit_svm(terms, penalty, coefficients)
                fitted[coupling, cost] = one_hot_weights(coefficients[COEFFICIENTS:])
        self.weights_ = np.hstack([fitted[point["B"], point["C"]] for point in self.points_])

    def _grid_scores(self, windows: Codes, points: Sequence[int]) -> np.ndarray:
        return linear_scores(windows, self.features, self.weights_[:, list(points)]).T
