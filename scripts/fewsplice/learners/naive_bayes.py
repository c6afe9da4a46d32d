"""Many categorical naive Bayes models as one count table, updated in place."""

import math
from collections.abc import Sequence

import numpy as np

from fewsplice.dna import WIDTH, Codes
from fewsplice.learners.encoding import VIEW_LENGTH
from fewsplice.learners.lookup.layout import (
    ALL_ROWS,
    BASE_ROWS,
    LANES,
    block_codes,
    codes_for,
    empty_rows,
    kernels,
    room_for,
)


class NaiveBayesMembers:
    """An ensemble's members, with add-one smoothing of the k-mer counts and the class counts.

    Each member has one classifier for each of `learners`, a learner being the views that it reads.
    """

    def __init__(self, members: int, learners: Sequence[Sequence[str]]) -> None:
        self.learners = learners
        self.class_counts = np.zeros((2, members), np.intp)
        # A member's count of a k-mer is what all have learnt plus what it alone has. Its own
        # counts are small, and as bytes they stay in the CPU's cache.
        self._shared = np.zeros((1, ALL_ROWS, 2, 1), np.uint32)
        self._own = np.zeros((math.ceil(members / LANES), ALL_ROWS, 2, LANES), np.uint8)
        self._own_windows = np.zeros_like(self.class_counts)
        self._logs = np.empty(0)

    def learn(self, windows: Codes, label: int, owners: np.ndarray | None = None) -> None:
        """Teach each window to the member that `owners` names, or else to every member."""
        if owners is None:
            self.class_counts[label] += len(windows)
            kernels.count_kmers(windows, np.zeros(len(windows), np.intp), label, self._shared)
            return
        taught = np.bincount(owners, minlength=self.class_counts.shape[1])
        self.class_counts[label] += taught
        self._own_windows[label] += taught
        if self._own_windows.max() > 255:
            self._own = self._own.astype(np.uint32, copy=False)
        kernels.count_kmers(windows, owners, label, self._own)

    def log_odds(self, windows: Codes) -> np.ndarray:
        """Shape `learners x members x windows`."""
        self._extend_logs(self.class_counts.max() + 64)
        log_odds = np.empty((len(self.learners), self.class_counts.shape[1], len(windows)))
        codes, room = block_codes(windows), room_for(windows)
        counts = self._shared, self._own, self._logs
        for out, views in zip(log_odds, self.learners, strict=True):
            first = 0 if "1mer" in views else BASE_ROWS
            table = empty_rows((ALL_ROWS if "3mer" in views else BASE_ROWS) - first)
            offsets = self._offsets(views)
            kernels.count_sums(codes_for(views, codes), *counts, first, table, offsets, room, out)
        return log_odds

    def _offsets(self, views: Sequence[str]) -> np.ndarray:
        """The prior, less the likelihoods' denominators, which are alike at every position."""
        logs = self._logs[self.class_counts]
        for k in (VIEW_LENGTH[view] for view in views):
            logs -= (WIDTH - k + 1) * self._logs[self.class_counts + (4**k - 1)]
        return logs[1] - logs[0]

    def _extend_logs(self, size: int) -> None:
        """`_logs[n]` is log(n + 1). numpy's own logarithm differs from one CPU to another."""
        if size > len(self._logs):
            self._logs = np.array([math.log(count + 1) for count in range(2 * size)])
