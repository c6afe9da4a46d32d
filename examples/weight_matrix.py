"""A method in one file: a weight matrix of the bases near the site. Copy it to start your own."""

import numpy as np

from fewsplice.dna import SITE_COLUMN
from fewsplice.methods.base import SiteClassifier


class WeightMatrix(SiteClassifier):
    # Each argument is a setting in the config. Take `random_state` too if you draw at random.
    def __init__(self, flank: int = 20, pseudocount: float = 1.0) -> None:
        self.flank = flank
        self.pseudocount = pseudocount

    def _fit(self, windows: np.ndarray, y: np.ndarray, source: tuple | None) -> None:
        """`windows` is n x 141 base codes (ACGT = 0 to 3); `y` is 1, 0, or -1 for unlabelled."""
        # Acceptors and donors lie in different columns. At the right one, no window differs.
        self.column_ = min(SITE_COLUMN.values(), key=lambda column: windows[:, column].std())
        # Nearly all unlabelled windows are decoys, so they make a good background.
        true_sites, background = windows[y == 1], windows[y != 1]
        self.weights_ = self._log_frequencies(true_sites) - self._log_frequencies(background)
        self.log_prior_ = np.log((y == 1).sum() / (y == 0).sum())

    def _decision_function(self, windows: np.ndarray) -> np.ndarray:
        """The log-odds that each window is a true site."""
        near = self._near_site(windows)
        return self.log_prior_ + self.weights_[near, np.arange(near.shape[1])].sum(axis=1)

    def _near_site(self, windows: np.ndarray) -> np.ndarray:
        return windows[:, self.column_ - self.flank : self.column_ + 2 + self.flank]

    def _log_frequencies(self, windows: np.ndarray) -> np.ndarray:
        near = self._near_site(windows)
        counts = np.array([(near == base).sum(axis=0) for base in range(4)]) + self.pseudocount
        return np.log(counts / counts.sum(axis=0))
