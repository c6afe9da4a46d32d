"""An ensemble's members as copies of any scikit-learn classifier, on one-hot windows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import logit
from sklearn.base import clone
from sklearn.utils import get_tags

from fewsplice.dna import Codes
from fewsplice.learners.encoding import VIEW_LENGTH, kmer_codes


def one_hot_for(estimator: Any, windows: Codes, views: Sequence[str]) -> Any:
    """One column for each position and k-mer of each view; sparse if the estimator allows."""
    blocks = []
    for view in views:
        values = 4 ** VIEW_LENGTH[view]
        codes = kmer_codes(windows, VIEW_LENGTH[view])
        rows, positions = codes.shape
        columns = codes + np.arange(positions, dtype=np.int32) * values
        starts = np.arange(rows + 1, dtype=np.int32) * positions
        ones = np.ones(columns.size)
        blocks.append(csr_array((ones, columns.ravel(), starts), (rows, positions * values)))
    columns = hstack(blocks, format="csr")
    takes_sparse = get_tags(estimator).input_tags.sparse
    return columns if takes_sparse else columns.astype(np.float32).toarray()


def log_odds_of(model: Any, X: Any) -> np.ndarray:
    """A margin stands in where there are no odds."""
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    if hasattr(model, "predict_joint_log_proba"):  # naive Bayes, whose posteriors saturate
        decoy, true_site = model.predict_joint_log_proba(X).T
        return true_site - decoy
    return logit(model.predict_proba(X)[:, 1].astype(float).clip(1e-15, 1 - 1e-15))


class SklearnMembers:
    """The interface of NaiveBayesMembers; a member that has learnt is refitted when next asked."""

    def __init__(self, estimator: Any, members: int, learners: Sequence[Sequence[str]]) -> None:
        self.estimator = estimator
        self.learners = learners
        self.lessons: list[list[tuple[Codes, int]]] = [[] for _ in range(members)]
        self.fitted: dict[int, list[Any]] = {}

    def learn(self, windows: Codes, label: int, owners: np.ndarray | None = None) -> None:
        for member, lessons in enumerate(self.lessons):
            own = windows if owners is None else windows[owners == member]
            if len(own):
                lessons.append((own, label))
                self.fitted.pop(member, None)

    def log_odds(self, windows: Codes) -> np.ndarray:
        """Shape `learners x members x windows`."""
        scores = np.empty((len(self.learners), len(self.lessons), len(windows)))
        features = self._features(windows)
        for member in range(len(self.lessons) if len(windows) else 0):
            for out, model, X in zip(scores, self._models(member), features, strict=True):
                out[member] = log_odds_of(model, X)
        return scores

    def _models(self, member: int) -> list[Any]:
        if member not in self.fitted:
            batches, labels = zip(*self.lessons[member], strict=True)
            y = np.repeat(labels, [len(batch) for batch in batches])
            features = self._features(np.concatenate(batches))
            self.fitted[member] = [clone(self.estimator).fit(X, y) for X in features]
        return self.fitted[member]

    def _features(self, windows: Codes) -> list[Any]:
        return [one_hot_for(self.estimator, windows, views) for views in self.learners]
