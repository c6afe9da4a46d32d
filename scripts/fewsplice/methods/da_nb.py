"""Algorithm 4 on naive Bayes: this project's reading of SSh+s_DA_NB in Herndon's thesis."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.encoding import FEATURE_SETS
from fewsplice.learners.information import class_counts, kept_columns
from fewsplice.learners.lookup.design import Design, feature_sizes
from fewsplice.learners.mixing import mixed_log_odds
from fewsplice.learners.supervised import labelled_part
from fewsplice.methods.em_loop import KEPT, MAX_ROUNDS, WEIGHTS, EMClassifier, Run, Scorer
from fewsplice.methods.grid import Searched
from fewsplice.methods.settings import require_choice


class DANB(EMClassifier):
    """Equations 5.17 and 5.18 on the class priors and the likelihoods, with hard and soft labels.

    A model is `(decoy, true site) x columns` probabilities, with the priors as the last column.
    """

    feature_sets: ClassVar = tuple(FEATURE_SETS)

    def __init__(
        self,
        features: str = "1mer",
        alpha: Searched = WEIGHTS,
        beta: Searched = WEIGHTS,
        kept: Searched = KEPT,
        max_rounds: int = MAX_ROUNDS,
    ) -> None:
        self.features = features
        self.alpha = alpha
        self.beta = beta
        self.kept = kept
        self.max_rounds = max_rounds

    def check_settings(self) -> None:
        super().check_settings()
        require_choice("features", self.features, self.feature_sets)

    def _fit_labelled(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        source_counts, target_counts = (
            class_counts(Design(X, self.features), labels)
            for X, labels in (labelled_part(*source), labelled_part(windows, y))
        )
        self.target_model_ = self._smoothed(target_counts.T)
        by_class = self._smoothed(source_counts.T)
        # A feature that is filtered out has one distribution for both classes, and so no say.
        pooled = self._smoothed(source_counts.T.sum(axis=0, keepdims=True))
        masks = kept_columns(source_counts, target_counts, self.features, self.values_of("kept"))
        self.source_models_ = [np.where(mask, by_class, pooled) for mask in masks.T]

    def _fit_unlabelled(
        self, design: Design, targets: np.ndarray, used: np.ndarray | None, runs: Sequence[Run]
    ) -> Sequence[np.ndarray]:
        everything = design.column_sums(np.ones((len(design), 1)))[:, 0]
        true_counts = design.column_sums(targets).T
        return [self._smoothed(np.array([everything - true, true])) for true in true_counts]

    def _smoothed(self, counts: np.ndarray) -> np.ndarray:
        """Add-one smoothing, over each feature's whole alphabet and over the two classes."""
        sizes = feature_sizes(self.features)
        totals = counts[:, -1:]
        likelihoods = (counts[:, :-1] + 1) / (totals + np.repeat(sizes, sizes))
        return np.hstack([likelihoods, (totals + 1) / (totals.sum() + 2)])

    def _scorer(self, design: Design) -> Scorer:
        def score(runs: Sequence[Run]) -> list[np.ndarray]:
            weights = np.empty((design.columns, len(runs)), np.float32)
            for column, run in zip(weights.T, runs, strict=True):
                source = self.source_models_[run.source_index]
                parts = self.target_model_, source, run.unlabelled_model
                column[:] = mixed_log_odds(parts, run.shares())
            return list(design.multiply(weights).T.copy())

        return score
