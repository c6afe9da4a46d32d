"""The one-hot design matrix X of a set of windows, as the products X·B and Xᵀ·R.

X is never built. Its columns are the 1-mers by position, then any 3-mers, then a constant 1 for
the intercept. It factors into a matrix that marks one 4-mer in each block of positions, and a
small one that says which columns each 4-mer holds: 36 or 70 lookups a window, not 141 or 280.
"""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from fewsplice.dna import WIDTH, Codes
from fewsplice.learners.encoding import FEATURE_SETS, VIEW_LENGTH
from fewsplice.learners.lookup.layout import (
    BASE_ROWS,
    BLOCK,
    BLOCK_VALUES,
    block_codes,
    codes_for,
    empty_rows,
    in_lanes,
    kernels,
    room_for,
)


def feature_sizes(features: str) -> np.ndarray:
    """The number of columns of each categorical feature, in column order."""
    lengths = [VIEW_LENGTH[view] for view in FEATURE_SETS[features]]
    return np.concatenate([np.full(WIDTH - k + 1, 4**k) for k in lengths])


def linear_scores(windows: Codes, features: str, weights: np.ndarray) -> np.ndarray:
    """X·weights for windows that are scored only once, and so need no Design."""
    codes, room = codes_for(FEATURE_SETS[features], block_codes(windows)), room_for(windows)
    intercepts = weights[-1].astype(float)
    scores = np.empty((len(intercepts), len(windows)))
    for models, table in in_lanes(weights[:-1].astype(float)):
        kernels.table_sums(codes, table, BASE_ROWS, intercepts[models], room, scores[models])
    return scores.T


class Design:
    def __init__(self, windows: Codes, features: str) -> None:
        self.features = features
        self._contents = _block_contents(features)
        self._contents_transposed = self._contents.T
        blocks = self._contents.shape[0] // BLOCK_VALUES
        self._codes = codes_for(FEATURE_SETS[features], block_codes(windows))[:blocks]

    def __len__(self) -> int:
        return self._codes.shape[1]

    @property
    def columns(self) -> int:
        return self._contents.shape[1]

    def subset(self, rows: np.ndarray) -> Self:
        part = copy(self)
        part._codes = self._codes.take(rows, axis=1)
        return part

    def multiply(self, weights: np.ndarray) -> np.ndarray:
        """X·weights: `columns x models` to `windows x models`."""
        return self._run(kernels.gather, self._contents @ weights, len(self))

    def column_sums(self, values: np.ndarray) -> np.ndarray:
        """Xᵀ·values: `windows x models` to `columns x models`. The last row is the plain sum."""
        sums = self._run(kernels.scatter, values, self._contents.shape[0])
        return self._contents_transposed @ sums

    def _run(self, kernel: Callable[..., None], source: np.ndarray, rows: int) -> np.ndarray:
        """The kernel's `rows x models` sums of the rows of `source`."""
        sums = np.zeros((rows, source.shape[1]), source.dtype)
        if source.shape[1] == 1:
            kernel(self._codes, source.flatten(), sums[:, 0])
            return sums
        for models, group in in_lanes(source):
            in_group = empty_rows(rows, source.dtype)
            in_group.fill(0)
            kernel(self._codes, group, in_group)
            sums[:, models] = in_group[:, : models.stop - models.start]
        return sums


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
