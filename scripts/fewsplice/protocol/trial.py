"""One try of a method: it gets windows and a few labels, and is judged afterwards."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.learners.logodds import probability
from fewsplice.learners.metrics import auprc, precision_at_recall, trapezoid_auprc
from fewsplice.protocol.splits import Split, load_split


class Trial:
    """`X` and `y` are all that a method may see: the labelled windows, then the unlabelled."""

    def __init__(self, windows: Codes, labels: np.ndarray, split: Split) -> None:
        training = np.concatenate([split.labelled, split.unlabelled])
        self.X = windows.take(training, axis=0)
        self.training_labels = labels[training]
        self.y = self.training_labels.copy()
        self.y[len(split.labelled) :] = -1
        self._labelled_true_sites = int((self.y == 1).sum())  # now: a method may write to y
        self.X_test = windows.take(split.test, axis=0)
        self._test_labels = labels[split.test]

    @classmethod
    def load(cls, windows: Path, labels: Path, splits: Path, fold: int) -> Self:
        mapped = np.asarray(np.load(windows, mmap_mode="r"))
        return cls(mapped, np.load(labels), load_split(splits, fold))

    def judge(self, method: Any) -> dict[str, Any]:
        """The cell record of a fitted method, less the cell's names. Leaves its `scores` here."""
        if -1 in list(getattr(method, "classes_", ())):
            raise InputError("the method took -1, which means unlabelled, for a third class")
        if hasattr(method, "decision_function"):
            scores = np.asarray(method.decision_function(self.X_test), dtype=float)
            posteriors = probability(scores)
        else:
            scores = posteriors = np.asarray(method.predict_proba(self.X_test), dtype=float)[:, -1]
        if scores.shape != self._test_labels.shape:
            raise InputError(
                f"the method must give one score a window, not an array of shape {scores.shape}; "
                "does it take -1, which means unlabelled, for a third class?"
            )
        self.scores = scores
        settings = method.get_params(deep=False) if hasattr(method, "get_params") else {}
        return {
            "auprc": auprc(self._test_labels, scores),
            "auprc_trapezoid_labels": trapezoid_auprc(self._test_labels, 1.0 * (posteriors > 0.5)),
            "auprc_trapezoid_posteriors": trapezoid_auprc(self._test_labels, posteriors),
            "labelled_true_sites": self._labelled_true_sites,
            "training_windows": len(self.X),
            "test_windows": len(self.X_test),
            "settings": {name: _plain(value) for name, value in settings.items()},
            "chosen": {},
            "rounds": int(getattr(method, "rounds_", 0)),
            "stop_reason": str(getattr(method, "stop_reason_", "no rounds")),
            "precision": precision_at_recall(self._test_labels, scores).round(4).tolist(),
            "grid": [],
            "picks": [self._purity(*picks) for picks in getattr(method, "picks_", [])],
        }

    def _purity(self, as_true: np.ndarray, as_decoy: np.ndarray) -> list[int]:
        return [
            len(as_true),
            int((self.training_labels[as_true] == 1).sum()),
            len(as_decoy),
            int((self.training_labels[as_decoy] == 0).sum()),
        ]


def _plain(value: Any) -> Any:
    """A setting as JSON can hold it."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return value if isinstance(value, str | int | float | None) else repr(value)
