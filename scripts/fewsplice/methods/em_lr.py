"""Semi-supervised adaptation with logistic regression: section 5.3.3 of Herndon's thesis."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.logistic import fit_logistic, standardising_scale
from fewsplice.learners.lookup.design import Design
from fewsplice.learners.mixing import mixed_log_odds, posteriors
from fewsplice.learners.supervised import fit_filtered, labelled_part
from fewsplice.methods.em_loop import KEPT, MAX_ROUNDS, WEIGHTS, EMClassifier, Run, Scorer
from fewsplice.methods.grid import Searched
from fewsplice.methods.lr import PENALTY, TOLERANCE, LogisticClassifier


class EMLogistic(EMClassifier, LogisticClassifier):
    """Equations 5.17 and 5.18 on posteriors.

    `alpha` is the labelled target's weight, `beta` how fast the source's passes to the unlabelled
    target, and `kept` the share of the features that the source model keeps.
    """

    shared_rule = "filtered_fits"

    def __init__(
        self,
        features: str = "1mer",
        alpha: Searched = WEIGHTS,
        beta: Searched = WEIGHTS,
        kept: Searched = KEPT,
        max_rounds: int = MAX_ROUNDS,
        penalty: float = PENALTY,
        tolerance: float = TOLERANCE,
    ) -> None:
        super().__init__(features, penalty, tolerance)
        self.alpha = alpha
        self.beta = beta
        self.kept = kept
        self.max_rounds = max_rounds

    def shared_settings(self) -> dict[str, Any]:
        return self._solver_settings() | {"kept": [float(k) for k in self.values_of("kept")]}

    def _fit_labelled(self, windows: Codes, y: np.ndarray, source: Any, shared: Any) -> None:
        if shared is None:
            labelled = labelled_part(*source), labelled_part(windows, y)
            shared = fit_filtered(*labelled, **self.shared_settings())
        self.weights_ = np.hstack([self._target_weights(windows, y), shared], dtype=np.float32)

    def _fit_unlabelled(
        self, design: Design, targets: np.ndarray, used: np.ndarray | None, runs: Sequence[Run]
    ) -> Sequence[np.ndarray]:
        weights = fit_logistic(
            design,
            targets,
            standardising_scale(design, used),
            penalty=self.penalty,
            tolerance=self.tolerance,
            used=used,
            start=_unlabelled_weights(runs),
        )
        return list(weights.T.copy())

    def _scorer(self, design: Design) -> Scorer:
        target, *sources = map(posteriors, design.multiply(self.weights_).T)

        def score(runs: Sequence[Run]) -> list[np.ndarray]:
            models = [[target, sources[run.source_index]] for run in runs]
            weights = _unlabelled_weights(runs)
            if weights is not None:
                for parts, margins in zip(models, design.multiply(weights).T.copy(), strict=True):
                    parts.append(posteriors(margins))
            return [
                mixed_log_odds(parts, run.shares()[: len(parts)])
                for parts, run in zip(models, runs, strict=True)
            ]

        return score


def _unlabelled_weights(runs: Sequence[Run]) -> np.ndarray | None:
    """None before the first round, which all runs make together."""
    return np.column_stack([run.unlabelled_model for run in runs]) if runs[0].rounds else None


class EMLRSoft(EMLogistic):
    """SSs_DA_LR: the unlabelled model is fitted to the posteriors."""

    hard_labels = False


class EMLRHard(EMLogistic):
    """SSh_DA_LR: the unlabelled model is fitted to the surest windows alone."""

    soft_labels = False


class EMLRBoth(EMLogistic):
    """SSh+s_DA_LR: hard labels for the surest windows, and posteriors for the rest."""
