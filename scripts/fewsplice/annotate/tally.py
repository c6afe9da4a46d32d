"""Candidates counted by class and probability, so that a genome of any size takes little memory."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.roles import DECOY, TRUE_SITE, Roles
from fewsplice.dna import SITE_TYPES
from fewsplice.learners.logodds import probability

# Decoys outside and inside the sense strand's transcripts, and true sites beside a CDS or not.
CLASSES = OUTSIDE, IN_TRANSCRIPT, CODING, NONCODING = range(4)
_TRUE, _DECOYS = [CODING, NONCODING], [OUTSIDE, IN_TRANSCRIPT]

# Bins of log-odds. Ties within one move an auPRC by about 0.0001.
_LEAST, _MOST, _STEP = -24, 12, 0.002
_MIDDLES = probability(np.arange(_LEAST, _MOST, _STEP) + _STEP / 2)


def classes_of(roles: Roles) -> np.ndarray:
    """Roles know nothing of CDSs, so every true site is CODING here."""
    return np.select([roles == TRUE_SITE, roles == DECOY], [CODING, IN_TRANSCRIPT], OUTSIDE)


def count_by_bin(
    types: np.ndarray, classes: np.ndarray, probabilities: np.ndarray
) -> NDArray[np.int64]:
    """Counts by type of site, class and bin."""
    probabilities = probabilities.clip(_MIDDLES[0], _MIDDLES[-1])
    bins = ((np.log(probabilities / (1 - probabilities)) - _LEAST) / _STEP).astype(int)
    shape = len(SITE_TYPES), len(CLASSES), len(_MIDDLES)
    cells = np.ravel_multi_index((types, classes, bins), shape)
    return np.bincount(cells, minlength=np.prod(shape)).reshape(shape)


@dataclass(frozen=True)
class Tally:
    """The candidates of one type."""

    counts: NDArray[np.int64]  # class x bin

    @property
    def true_sites(self) -> int:
        return int(self.counts[_TRUE].sum())

    @property
    def noncoding_sites(self) -> int:
        return int(self.counts[NONCODING].sum())

    @property
    def decoys(self) -> int:
        return int(self.counts[IN_TRANSCRIPT].sum())

    @property
    def expected_sites(self) -> float:
        return float(self.counts.sum(axis=0) @ _MIDDLES)

    @property
    def auprc(self) -> float:
        """Among the true sites and the decoys on the sense strand of transcripts."""
        return _area(self.counts[_TRUE].sum(axis=0), self.counts[IN_TRANSCRIPT])

    @property
    def auprc_genome(self) -> float:
        """Among all candidates, with the antisense and intergenic ones as decoys."""
        return _area(self.counts[_TRUE].sum(axis=0), self.counts[_DECOYS].sum(axis=0))

    @property
    def auprc_noncoding(self) -> float:
        """Of the sites in UTRs and non-coding genes alone, among all decoys."""
        if not self.counts[CODING].any():  # the annotation has no CDS to tell them by
            return np.nan
        return _area(self.counts[NONCODING], self.counts[_DECOYS].sum(axis=0))

    @property
    def expected_auprc(self) -> float:
        """What `auprc_genome` would be if the probabilities were right. It reads no label."""
        candidates = self.counts.sum(axis=0)
        return _area(candidates * _MIDDLES, candidates * (1 - _MIDDLES))

    def calls(self, least: float) -> tuple[int, int]:
        """How many candidates have at least this probability, and how many of those are true."""
        above = self.counts[:, least <= _MIDDLES]
        return int(above.sum()), int(above[_TRUE].sum())

    def reliability(self) -> list[list[float]]:
        """For each tenth of probability: its candidates, the expected true ones, the true ones."""
        tenths, candidates = (_MIDDLES * 10).astype(int), self.counts.sum(axis=0)
        columns = candidates, candidates * _MIDDLES, self.counts[_TRUE].sum(axis=0)
        sums = np.column_stack([np.bincount(tenths, column) for column in columns])
        return [[int(count), round(total, 2), int(true)] for count, total, true in sums.tolist()]


def _area(true: np.ndarray, decoys: np.ndarray) -> float:
    """Average precision, with each bin as one threshold."""
    if not true.any():
        return np.nan
    true_above, all_above = np.cumsum(true[::-1]), np.cumsum((true + decoys)[::-1])
    return float(true[::-1] @ (true_above / np.maximum(all_above, 1e-30)) / true.sum())
