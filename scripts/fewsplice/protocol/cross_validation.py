"""Cross-validation when most rows have no label."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fewsplice.errors import InputError


class LabelledKFold:
    """Stratified folds that test on labelled rows only; unlabelled rows always train.

    Pass it as `cv` to scikit-learn's `GridSearchCV` or `cross_val_score`.
    """

    def __init__(self, n_splits: int = 3) -> None:
        self.n_splits = n_splits

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        labels = np.asarray(y)
        fold_of = np.full(len(labels), -1)
        for label, name in ((1, "true sites"), (0, "decoys")):
            rows = np.flatnonzero(labels == label)
            if len(rows) < self.n_splits:
                raise InputError(
                    f"{self.n_splits} folds need {self.n_splits} labelled {name}; found {len(rows)}"
                )
            fold_of[rows] = np.arange(len(rows)) % self.n_splits
        for fold in range(self.n_splits):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
