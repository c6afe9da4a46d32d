"""Arrays of stranded intervals on named contigs, and of plain (start, end) rows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# 0-based and half-open. `contig` indexes a list of names, `strand` is +1, -1 or 0 (not known),
# and `line` is the row in the file, or 0.
INTERVAL = np.dtype([(name, np.int64) for name in ("contig", "strand", "start", "end", "line")])
Intervals = NDArray[np.void]


def make_intervals(
    contig: ArrayLike, strand: ArrayLike, start: NDArray[np.int64], end: ArrayLike, line: ArrayLike
) -> Intervals:
    intervals = np.empty(len(start), INTERVAL)
    for name, column in zip(INTERVAL.names or (), (contig, strand, start, end, line), strict=True):
        intervals[name] = column
    return intervals


def distinct(intervals: Intervals) -> Intervals:
    """Each interval once, sorted. One with no strand gives way to a twin that has a strand."""
    # Modulo 3, the strands come in the order +1, -1, 0.
    strand = (intervals["strand"] - 1) % 3
    keys = np.stack([strand, intervals["end"], intervals["start"], intervals["contig"]])
    order = np.lexsort(keys)
    differs = np.diff(keys[:, order], prepend=-1) != 0
    has_strand = intervals["strand"][order] != 0
    return intervals[order[differs[1:].any(axis=0) | (differs[0] & has_strand)]]


def merge(pairs: NDArray[np.int64], gap: int = 0) -> NDArray[np.int64]:
    """The union of rows of (start, end), sorted, with shorter gaps than `gap` closed."""
    if not len(pairs):
        return pairs
    starts, ends = np.sort(pairs, axis=0).T
    apart = starts[1:] >= ends[:-1] + gap
    return np.column_stack([starts[np.insert(apart, 0, True)], ends[np.append(apart, True)]])
