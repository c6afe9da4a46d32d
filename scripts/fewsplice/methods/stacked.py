"""A learnt combiner in place of the mean: future work named by Stanescu and Caragea (2015)."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fewsplice.dna import Codes
from fewsplice.methods.ensembles import Ensemble
from fewsplice.methods.settings import require_count
from fewsplice.protocol.cross_validation import LabelledKFold

_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


class StackedEnsemble(Ensemble):
    """Logistic regression on the members' scores, fitted on held-out labelled windows.

    It reads their mean posterior and each view's quantiles. A weight for each member could not be
    learnt: member 7 of one inner fold has nothing to do with member 7 of the next. With a single
    labelled true site nothing can be held out, and the mean is kept.
    """

    def __init__(
        self, variant: str = "STEOD", rounds: int = 50, partner: str = "unsure", folds: int = 5
    ) -> None:
        self.variant = variant
        self.rounds = rounds
        self.partner = partner
        self.folds = folds

    def check_settings(self) -> None:
        super().check_settings()
        require_count("folds", self.folds, least=2)

    def _fit(self, windows: Codes, y: np.ndarray, source: Any) -> None:
        self.combiner_ = None
        folds = min(self.folds, int((y == 1).sum()), int((y == 0).sum()))
        if folds > 1:
            features, labels = [], []
            for training, held_out in LabelledKFold(folds).split(windows, y):
                super()._fit(windows[training], y[training], source)
                features.append(self._summaries(self._member_scores(windows[held_out])))
                labels.append(y[held_out])
            combiner = make_pipeline(StandardScaler(), LogisticRegression())
            self.combiner_ = combiner.fit(np.concatenate(features), np.concatenate(labels))
        super()._fit(windows, y, source)

    def _summaries(self, member_scores: np.ndarray) -> np.ndarray:
        views = np.vsplit(member_scores, len(self.members_.learners))
        quantiles = [np.quantile(view, _QUANTILES, axis=0).T for view in views]
        return np.column_stack([super()._combine(member_scores), *quantiles])

    def _combine(self, member_scores: np.ndarray) -> np.ndarray:
        if self.combiner_ is None or not member_scores.size:
            return super()._combine(member_scores)
        return self.combiner_.decision_function(self._summaries(member_scores))
