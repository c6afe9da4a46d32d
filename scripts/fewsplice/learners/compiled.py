"""Compiled lookups for large designs, sixteen models to a vector instruction.

`codes` is `blocks x windows`; a table has 256 rows a block and one column a model. The sums run
in the order of scipy.sparse's, so both give the same bits, whatever the CPU's vector width.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from fewsplice.compiling import compiled

LANES = 16
_ROWS_PER_BLOCK = 256
_CACHE_LINE = 64
# Windows to a tile. What is written stays in the first-level cache, what is read in the second.
_GATHER_TILE, _SCATTER_TILE = 256, 4096


def gather(codes: np.ndarray, table: np.ndarray) -> np.ndarray:
    """For each window, the sum of the table rows that its codes select."""
    return _by_lanes(_gather, codes, table, codes.shape[1])


def scatter(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each table row, the sum of the values of the windows that select it."""
    return _by_lanes(_scatter, codes, values, len(codes) * _ROWS_PER_BLOCK)


def _by_lanes(kernel: Any, codes: np.ndarray, source: np.ndarray, rows: int) -> np.ndarray:
    if source.shape[1] == 1:
        sums = np.zeros(rows, source.dtype)
        kernel(codes, source.flatten(), sums)
        return sums[:, None]
    parts = []
    for first in range(0, source.shape[1], LANES):
        models = source[:, first : first + LANES]
        lanes, sums = _aligned_zeros(len(source), source.dtype), _aligned_zeros(rows, source.dtype)
        lanes[:, : models.shape[1]] = models
        kernel(codes, lanes, sums)
        parts.append(sums[:, : models.shape[1]])
    return np.ascontiguousarray(parts[0]) if len(parts) == 1 else np.hstack(parts)


def _aligned_zeros(rows: int, dtype: np.dtype) -> np.ndarray:
    """`rows x LANES`, starting on a cache line: a vector that straddles two costs double."""
    size = rows * LANES * dtype.itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(rows, LANES)


def _vector_addition(_: Any, target: Any, target_row: Any, source: Any, source_row: Any) -> Any:
    """`target[target_row] += source[source_row]` as one vector, which numba would not emit."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(context.get_data_type(target.dtype), LANES ** (target.ndim - 1))

        def row(array_type: Any, array: Any, index: Any) -> Any:
            data = context.make_array(array_type)(context, builder, array).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])

        written, read = row(target, *arguments[:2]), row(source, *arguments[2:])
        total = builder.fadd(builder.load(written, align=4), builder.load(read, align=4))
        builder.store(total, written, align=4)

    return numba.void(target, numba.intp, source, numba.intp), emit


_add_row: Any = intrinsic(_vector_addition)


@compiled
def _gather(codes: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    for first in range(0, codes.shape[1], _GATHER_TILE):
        for block in range(len(codes)):
            tile = codes[block, first : first + _GATHER_TILE]
            for i in range(len(tile)):
                _add_row(sums, first + i, table, block * _ROWS_PER_BLOCK + tile[i])


@compiled
def _scatter(codes: np.ndarray, values: np.ndarray, table: np.ndarray) -> None:
    for first in range(0, codes.shape[1], _SCATTER_TILE):
        for block in range(len(codes)):
            tile = codes[block, first : first + _SCATTER_TILE]
            for i in range(len(tile)):
                _add_row(table, block * _ROWS_PER_BLOCK + tile[i], values, first + i)
