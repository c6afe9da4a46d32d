"""Many categorical naive Bayes models as one count table, updated in place."""

from collections.abc import Sequence

import numpy as np

from fewsplice.dna import WIDTH, Codes
from fewsplice.learners.encoding import VIEW_LENGTH, kmer_codes
from fewsplice.learners.kernel import score_windows


class NaiveBayesMembers:
    """An ensemble's members, with add-one smoothing of the k-mer counts and the class counts.

    Each member has one classifier for each of `learners`, a learner being the views that it reads.
    """

    def __init__(self, members: int, learners: Sequence[Sequence[str]]) -> None:
        self.learners = learners
        self.class_counts = np.zeros((2, members))
        self.smoothed_counts = {
            view: np.ones((2, WIDTH - k + 1, 4**k, members), np.float32)
            for view, k in VIEW_LENGTH.items()
        }

    def learn(self, windows: Codes, label: int, owners: np.ndarray | None = None) -> None:
        """Teach each window to the member that `owners` names, or else to every member."""
        members = self.class_counts.shape[1]
        taught = len(windows) if owners is None else np.bincount(owners, minlength=members)
        self.class_counts[label] += taught
        for view, both_classes in self.smoothed_counts.items():
            counts = both_classes[label]
            positions, values, _ = counts.shape
            cells = kmer_codes(windows, VIEW_LENGTH[view]) + np.arange(positions) * values
            if owners is None:
                added = np.bincount(cells.ravel(), minlength=positions * values)
                counts += added.astype(np.float32).reshape(positions, values, 1)
            else:
                cells = cells * members + owners[:, None]
                np.add.at(counts.reshape(-1), cells.ravel(), np.float32(1))

    def log_odds(self, windows: Codes) -> np.ndarray:
        """Shape `learners x members x windows`."""
        log_odds = np.empty(
            (len(self.learners), self.class_counts.shape[1], len(windows)), np.float32
        )
        prior = np.log((self.class_counts[1] + 1) / (self.class_counts[0] + 1)).astype(np.float32)
        for out, views in zip(log_odds, self.learners, strict=True):
            scores = score_windows(windows, *map(self._log_ratios, views))
            np.add(scores.T, prior[:, None], out=out)
        return log_odds

    def _log_ratios(self, view: str) -> np.ndarray:
        decoy_counts, true_counts = self.smoothed_counts[view]
        decoy_total, true_total = self.class_counts + true_counts.shape[1]
        ratios = true_counts / decoy_counts
        ratios *= (decoy_total / true_total).astype(np.float32)
        return np.log(ratios, out=ratios)
