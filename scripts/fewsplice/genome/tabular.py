"""Format millions of tab-separated rows with array operations alone.

A column is a byte matrix with a row for each line, padded with zero bytes that `join_rows` drops.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fewsplice.genome.blocks import Block, Positions

Column = NDArray[np.uint8]

_BYTES_PER_BATCH = 1 << 21
_FOUR_DIGITS = np.array([b"%04d" % value for value in range(10_000)]).view(np.uint32)


def words(choices: Sequence[str], picks: NDArray[np.integer] | NDArray[np.bool_]) -> Column:
    """`choices[pick]` for each row."""
    table = np.array([choice.encode() for choice in choices])
    return table.take(picks).view(np.uint8).reshape(len(picks), table.itemsize)


def digits(values: NDArray[np.integer], width: int) -> Column:
    """Numbers from 0 up, with leading zeros."""
    groups = np.empty((len(values), -(-width // 4)), dtype=np.uint32)
    for group in groups.T[::-1]:
        higher = values // 10_000
        group[:] = _FOUR_DIGITS[values - higher * 10_000]
        values = higher
    return groups.view(np.uint8)[:, -width:]


def integers(values: NDArray[np.integer]) -> Column:
    """Numbers from 0 up."""
    width = len(str(values.max(initial=0)))
    column = digits(values, width)
    for place in range(width - len(str(values.min(initial=10**width - 1)))):
        column[values < 10 ** (width - 1 - place), place] = 0
    return column


def join_rows(*columns: Column) -> bytes:
    table = np.full(
        (len(columns[0]), sum(column.shape[1] + 1 for column in columns)), ord("\t"), np.uint8
    )
    start = 0
    for column in columns:
        table[:, start : start + column.shape[1]] = column
        start += column.shape[1] + 1
    table[:, -1] = ord("\n")
    return table.tobytes().translate(None, b"\0")


def located_batches(
    block: Block, positions: Positions
) -> Iterator[tuple[slice, Column, Positions]]:
    """Cut sorted places in a block into batches: their rows, contig names and coordinates."""
    size = 1 + _BYTES_PER_BATCH // (40 + max(map(len, block.names)))
    for start in range(0, len(positions), size):
        rows = slice(start, start + size)
        contigs, coordinates = block.locate(positions[rows])
        names = block.names[contigs[0] : contigs[-1] + 1]
        yield rows, words(names, contigs - contigs[0]), coordinates
