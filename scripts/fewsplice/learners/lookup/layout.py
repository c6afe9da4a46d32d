"""How windows and models are laid out for the kernels."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fewsplice.compiling import Kernels
from fewsplice.dna import WIDTH, Codes

if TYPE_CHECKING:
    from fewsplice.learners.lookup import kernels
else:
    kernels = Kernels("fewsplice.learners.lookup.kernels", (__name__, "fewsplice.dna"))

BLOCK = 4
BLOCK_VALUES = 4**BLOCK
# A row holds one value for each of as many models as fill a cache line. These are its lanes.
ROW_BYTES = 64
LANES = ROW_BYTES // 8  # in double precision
# Blocks that are summed in registers before the sum is stored.
PASS = 6
# A table has a row for each (position, base), then one for each (position, 3-mer).
BASE_ROWS = 4 * WIDTH
ALL_ROWS = BASE_ROWS + 64 * (WIDTH - 2)


def block_codes(windows: Codes) -> np.ndarray:
    """`71 x windows`: the 4-mer at every second position, with A for what lies past the end."""
    codes = np.empty((WIDTH // 2 + 1, len(windows)), np.uint8)
    kernels.encode_blocks(np.ascontiguousarray(windows), codes)
    return codes


def codes_for(views: Sequence[str], codes: np.ndarray) -> np.ndarray:
    """Those `block_codes` that the views need. Blocks overlap only for the sake of 3-mers."""
    return codes if "3mer" in views else codes[::2].copy()


def room_for(windows: Codes) -> np.ndarray:
    """What `table_sums` works in."""
    return empty_rows(PASS * BLOCK_VALUES + len(windows))


def empty_rows(rows: int, dtype: Any = np.float64) -> np.ndarray:
    """`rows x lanes`, starting on a cache line: a row that straddles two costs double."""
    memory = np.empty((rows + 1) * ROW_BYTES, np.uint8)
    start = -memory.ctypes.data % ROW_BYTES
    return memory[start : start + rows * ROW_BYTES].reshape(rows, ROW_BYTES).view(dtype)


def in_lanes(columns: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Cut `rows x models` into groups: which models each has, and their `rows x lanes`."""
    rows, models = columns.shape
    lanes = ROW_BYTES // columns.itemsize
    for first in range(0, models, lanes):
        group = empty_rows(rows, columns.dtype)
        group[:, : models - first] = columns[:, first : first + lanes]
        group[:, models - first :] = 0
        yield slice(first, min(first + lanes, models)), group
