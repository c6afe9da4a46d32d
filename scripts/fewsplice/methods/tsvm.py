"""A transductive SVM, which Stanescu and Caragea (2015) name as future work."""

from typing import Any

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.lookup.design import linear_scores
from fewsplice.learners.ranking import lowest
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
from fewsplice.methods.base import UNLABELLED, SiteClassifier
from fewsplice.methods.settings import require_count, require_positive


class TSVM(SiteClassifier):
    """A linear SVM on single bases with squared hinge loss, which also labels the unlabelled.

    It alternates between the best labels at the labelled set's class ratio, and the best weights.
    The unlabelled windows' weight doubles at each of `stages`, until together they count
    `unlabelled_weight` times as much as the labelled. With no stages it is a supervised SVM.
    Its decision values are margins, which rank but are not log-odds.
    """

    def __init__(
        self,
        C: float = 0.01,
        unlabelled_weight: float = 10.0,
        stages: int = 8,
        rounds_per_stage: int = 5,
    ) -> None:
        self.C = C
        self.unlabelled_weight = unlabelled_weight
        self.stages = stages
        self.rounds_per_stage = rounds_per_stage

    def check_settings(self) -> None:
        require_positive("C", self.C, most=LARGEST_COST)
        require_positive("unlabelled_weight", self.unlabelled_weight, most=1000)
        require_count("stages", self.stages)
        require_count("rounds_per_stage", self.rounds_per_stage, least=1)

    def _fit(self, windows: Codes, y: np.ndarray, source: Any) -> None:
        known_windows, known = labelled_part(windows, y)
        labelled = Term(HingeLoss(known_windows, known), self.C)
        coefficients = fit_svm([labelled], RIDGE, np.zeros(COEFFICIENTS))
        hidden = y == UNLABELLED
        if hidden.any() and self.stages:
            loss = HingeLoss(windows[hidden], y[hidden])
            coefficients = self._anneal(labelled, loss, known, coefficients)
        self.weights_ = one_hot_weights(coefficients)

    def _anneal(
        self, labelled: Term, loss: HingeLoss, known: np.ndarray, coefficients: np.ndarray
    ) -> np.ndarray:
        true_sites = round(known.mean() * len(loss.signs))
        full_cost = self.C * self.unlabelled_weight * len(known) / len(loss.signs)
        loss.signs = _best_signs(loss.scores(coefficients), true_sites)
        for halvings in reversed(range(self.stages)):
            terms = [labelled, Term(loss, full_cost * 0.5**halvings)]
            self.stop_reason_ = "max_rounds"
            for _ in range(self.rounds_per_stage):
                coefficients = fit_svm(terms, RIDGE, coefficients)
                self.rounds_ += 1
                before, loss.signs = loss.signs, _best_signs(loss.scores(coefficients), true_sites)
                if np.array_equal(before, loss.signs):
                    self.stop_reason_ = "labels settled"
                    break
        return coefficients

    def _decision_function(self, windows: Codes) -> np.ndarray:
        return linear_scores(windows, "1mer", self.weights_)[:, 0]


def _best_signs(scores: np.ndarray, true_sites: int) -> np.ndarray:
    """+1 for the highest scores: no exchange of two labels can lower the loss from there."""
    signs = np.full(len(scores), -1.0)
    signs[lowest(-scores, true_sites)] = 1
    return signs
