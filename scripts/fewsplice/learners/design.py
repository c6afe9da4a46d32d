"""The one-hot design matrix X of a set of windows, as the products X·B and Xᵀ·R.

X is never built. Its columns are the 1-mers by position, then any 3-mers, then a constant 1 for
the intercept. It factors into a matrix that marks one 4-mer in each block of positions, and a
small one that says which columns each 4-mer holds: 36 or 70 lookups a window, not 141 or 280.
"""

from copy import copy
from functools import cache, cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from fewsplice.dna import WIDTH, Codes
from fewsplice.learners.encoding import FEATURE_SETS, VIEW_LENGTH, kmer_codes
from fewsplice.learners.kernel import BLOCK, score_windows

BLOCK_VALUES = 4**BLOCK
# Loading compiled code takes half a second, which fewer windows x fits than this do not repay.
COMPILE_FROM = 80_000


def feature_sizes(features: str) -> np.ndarray:
    """The number of columns of each categorical feature, in column order."""
    lengths = [VIEW_LENGTH[view] for view in FEATURE_SETS[features]]
    return np.concatenate([np.full(WIDTH - k + 1, 4**k) for k in lengths])


def linear_scores(windows: Codes, features: str, weights: np.ndarray) -> np.ndarray:
    """X·weights for windows that are scored only once, and so need no Design."""
    bases, trimers = np.split(weights[:-1], [4 * WIDTH])
    tables = [bases.reshape(WIDTH, 4, -1)]
    if "3mer" in FEATURE_SETS[features]:
        tables.append(trimers.reshape(WIDTH - 2, 64, -1))
    return score_windows(windows, *tables) + weights[-1]


class Design:
    """`fits` is about how many models will be fitted. It changes the speed and never a value."""

    def __init__(self, windows: Codes, features: str, fits: int = 1) -> None:
        self.features = features
        self.compiled = len(windows) * fits >= COMPILE_FROM
        self._contents = _block_contents(features)
        self._contents_transposed = self._contents.T
        padded = np.pad(windows, ((0, 0), (0, BLOCK - 1)))
        blocks = self._contents.shape[0] // BLOCK_VALUES
        codes = kmer_codes(padded, BLOCK, _block_step(features))[:, :blocks]
        self._codes = np.ascontiguousarray(codes.T)

    def __len__(self) -> int:
        return self._codes.shape[1]

    @property
    def columns(self) -> int:
        return self._contents.shape[1]

    def subset(self, rows: np.ndarray) -> Self:
        part = copy(self)
        part._codes = self._codes.take(rows, axis=1)
        vars(part).pop("_marks", None)
        return part

    def multiply(self, weights: np.ndarray) -> np.ndarray:
        """X·weights: `columns x models` to `windows x models`."""
        table = self._contents @ weights
        if not self.compiled:
            return self._marks @ table
        from fewsplice.learners.compiled import gather

        return gather(self._codes, table)

    def column_sums(self, values: np.ndarray) -> np.ndarray:
        """Xᵀ·values: `windows x models` to `columns x models`. The last row is the plain sum."""
        if not self.compiled:
            return self._contents_transposed @ (self._marks.T @ values)
        from fewsplice.learners.compiled import scatter

        return self._contents_transposed @ scatter(self._codes, values)

    @cached_property
    def _marks(self) -> csr_array:
        blocks, windows = self._codes.shape
        cells = (self._codes.T + np.arange(blocks) * BLOCK_VALUES).ravel()
        starts = np.arange(windows + 1) * blocks
        shape = (windows, blocks * BLOCK_VALUES)
        return csr_array((np.ones(len(cells), np.float32), cells, starts), shape=shape)


def _block_step(features: str) -> int:
    return BLOCK - max(VIEW_LENGTH[view] for view in FEATURE_SETS[features]) + 1


@cache
def _block_contents(features: str) -> csr_array:
    """The 0/1 matrix `(block, 4-mer) x columns`. Each feature belongs to one block."""
    step = _block_step(features)
    blocks = -(-(WIDTH - BLOCK) // step) + 1
    codes = np.arange(BLOCK_VALUES)
    rows, columns, first_column = [], [], 0
    for k in (VIEW_LENGTH[view] for view in FEATURE_SETS[features]):
        positions = np.arange(WIDTH - k + 1)[:, None]
        block = np.minimum(positions // step, blocks - 1)
        bases_after = BLOCK - k - (positions - block * step)
        rows.append(block * BLOCK_VALUES + codes)
        columns.append(first_column + positions * 4**k + codes // 4**bases_after % 4**k)
        first_column += len(positions) * 4**k
    # The first block carries the intercept.
    cells = np.vstack([*rows, codes]), np.vstack([*columns, np.full_like(codes, first_column)])
    return csr_array((np.ones(cells[0].size, np.float32), (cells[0].ravel(), cells[1].ravel())))
