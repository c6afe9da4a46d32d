"""The look-ups, a row of models to a vector instruction.

`codes` is `blocks x windows`, and a block's table has a row for each 4-mer. A sum always runs in
the order of the blocks or windows, so it has the same bits whatever the CPU's vector width.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from fewsplice.compiling import standalone
from fewsplice.dna import WIDTH
from fewsplice.learners.lookup.layout import BASE_ROWS, BLOCK_VALUES, LANES, PASS, ROW_BYTES

# Windows to a tile. What is written stays in the first-level cache, what is read in the second.
_SCATTER_TILE = 4096


class _Row(types.Type):
    """A row of an array as one vector, which numba would not emit. In 1-D it is one value."""

    def __init__(self, array: Any) -> None:
        self.dtype = array.dtype
        self.lanes = 1 if array.ndim == 1 else 8 * ROW_BYTES // array.dtype.bitwidth
        super().__init__(f"Row({self.dtype} x {self.lanes})")


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: _Row) -> None:
        value = manager.lookup(row.dtype).get_value_type()
        super().__init__(manager, row, ir.VectorType(value, row.lanes))


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(_Row(array_type))
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])


def _load_row(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _Row(array)(array, types.intp), emit


def _store_row(_: Any, array: Any, index: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, row), emit


def _add_rows(_: Any, left: Any, right: Any) -> Any:
    return left(left, right), lambda context, builder, _, arguments: builder.fadd(*arguments)


def _zero_row(_: Any, array: Any) -> Any:
    return _Row(array)(array), lambda context, *_: context.get_constant_null(_Row(array))


_load: Any = intrinsic(_load_row)
_store: Any = intrinsic(_store_row)
_add: Any = intrinsic(_add_rows)
_zero: Any = intrinsic(_zero_row)


@standalone
def encode_blocks(windows: np.ndarray, codes: np.ndarray) -> None:
    for i in range(len(windows)):
        window = windows[i]
        code = 4 * window[0] + window[1]
        for block in range(WIDTH // 2 - 1):
            code = 16 * code + 4 * window[2 * block + 2] + window[2 * block + 3]
            codes[block, i] = code  # a byte keeps the last four bases
        codes[WIDTH // 2 - 1, i] = 16 * code + 4 * window[WIDTH - 1]
        codes[WIDTH // 2, i] = 64 * window[WIDTH - 1]


@standalone
def _gather_blocks(codes: np.ndarray, count: int, table: np.ndarray, sums: np.ndarray) -> None:
    for i in range(codes.shape[1]):
        total = _load(sums, i)
        for block in range(count):
            total = _add(total, _load(table, block * BLOCK_VALUES + codes[block, i]))
        _store(sums, i, total)


@standalone
def gather(codes: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    """To each window's sum, add the table rows that its codes select."""
    whole = len(codes) - len(codes) % PASS
    for first in range(0, whole, PASS):
        _gather_blocks(codes[first:], PASS, table[first * BLOCK_VALUES :], sums)
    if whole < len(codes):
        _gather_blocks(codes[whole:], len(codes) - whole, table[whole * BLOCK_VALUES :], sums)


@standalone
def scatter(codes: np.ndarray, values: np.ndarray, table: np.ndarray) -> None:
    """To each table row, add the values of the windows that select it."""
    for first in range(0, codes.shape[1], _SCATTER_TILE):
        for block in range(len(codes)):
            tile = codes[block, first : first + _SCATTER_TILE]
            for i in range(len(tile)):
                row = block * BLOCK_VALUES + tile[i]
                _store(table, row, _add(_load(table, row), _load(values, first + i)))


@standalone
def _plus(total: Any, table: np.ndarray, row: int) -> Any:
    """A position past the end of the window adds nothing, and nor does an empty table."""
    return _add(total, _load(table, row)) if row < len(table) else total


@standalone
def _merge(bases: np.ndarray, trimers: np.ndarray, start: int, merged: np.ndarray) -> None:
    """The table of the block at `start`: two positions if there are 3-mers, or else four."""
    for first_three in range(64):
        total = _plus(_zero(merged), bases, 4 * start + (first_three >> 4))
        total = _plus(total, bases, 4 * (start + 1) + (first_three >> 2 & 3))
        if len(trimers):
            total = _plus(total, trimers, 64 * start + first_three)
            table, last = trimers, 64 * (start + 1) + 4 * (first_three & 15)
        else:
            total = _plus(total, bases, 4 * (start + 2) + (first_three & 3))
            table, last = bases, 4 * (start + 3)
        for base in range(4):
            _store(merged, 4 * first_three + base, _plus(total, table, last + base))


@standalone
def table_sums(
    codes: np.ndarray,
    table: np.ndarray,
    first_trimer: int,
    offsets: np.ndarray,
    room: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out`, `lanes x windows`, with each lane's offset plus its values of a window's k-mers.

    `table` has a row for each (position, base), then for each (position, 3-mer). Either part may
    be empty. Merging its positions into blocks first halves or quarters the look-ups.
    """
    bases, trimers = table[:first_trimer], table[first_trimer:]
    merged, sums = room[: PASS * BLOCK_VALUES], room[PASS * BLOCK_VALUES :]
    step = 2 if len(trimers) else 4
    for i in range(len(sums)):
        _store(sums, i, _zero(sums))
    for first in range(0, len(codes), PASS):
        some = codes[first : first + PASS]
        for block in range(len(some)):
            _merge(bases, trimers, (first + block) * step, merged[block * BLOCK_VALUES :])
        gather(some, merged, sums)
    for lane in range(len(out)):
        offset = offsets[lane]
        for i in range(len(sums)):
            out[lane, i] = sums[i, lane] + offset


@standalone
def count_kmers(windows: np.ndarray, owners: np.ndarray, label: int, counts: np.ndarray) -> None:
    """Add each window's k-mers to its owner's counts: `groups x rows x classes x lanes`."""
    for i in range(len(windows)):
        group, lane = divmod(owners[i], counts.shape[3])
        window, own = windows[i], counts[group, :, label, lane]
        for position in range(WIDTH):
            own[4 * position + window[position]] += 1
        for position in range(WIDTH - 2):
            trimer = 16 * window[position] + 4 * window[position + 1] + window[position + 2]
            own[BASE_ROWS + 64 * position + trimer] += 1


@standalone
def count_sums(
    codes: np.ndarray,
    shared: np.ndarray,
    own: np.ndarray,
    logs: np.ndarray,
    first_row: int,
    table: np.ndarray,
    offsets: np.ndarray,
    room: np.ndarray,
    out: np.ndarray,
) -> None:
    """`table_sums` of logs[true sites' count] - logs[decoys' count], for every group of models.

    A count is the sum of the `shared` one and a model's `own`. `table` is filled anew for each
    group, from `first_row` on: all groups' tables together would not stay in the CPU's cache.
    """
    for group in range(len(own)):
        counts = own[group, first_row:]
        for row in range(len(table)):
            decoys, true_sites = shared[0, first_row + row, 0, 0], shared[0, first_row + row, 1, 0]
            for lane in range(LANES):
                of_true_sites = logs[true_sites + counts[row, 1, lane]]
                table[row, lane] = of_true_sites - logs[decoys + counts[row, 0, lane]]
        first, last = group * LANES, (group + 1) * LANES
        table_sums(codes, table, BASE_ROWS - first_row, offsets[first:last], room, out[first:last])
