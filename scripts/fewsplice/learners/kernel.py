"""The scoring kernel of position-specific models: many models at once, one lookup a block.

A table has the shape `positions x k-mers x models`, and a window's score is the sum of the rows
that its k-mers select. Neighbouring positions are first merged into blocks of four bases, which
halves the lookups for 3-mers and quarters them for single bases.
"""

import numpy as np

from fewsplice.dna import WIDTH, Codes
from fewsplice.learners.encoding import kmer_codes

BLOCK = 4
# Scores of one batch, sized to stay in the CPU's cache.
_BATCH_VALUES = 40_000


def score_windows(windows: Codes, *tables: np.ndarray) -> np.ndarray:
    """The `windows x models` sums over one table, or over a `1mer` and a `3mer` table."""
    table = tables[0] if len(tables) == 1 else fold_bases_into_trimers(*tables)
    blocks, step = _merge_positions(table)
    padded = np.zeros((len(windows), (len(blocks) - 1) * step + BLOCK), np.uint8)
    padded[:, :WIDTH] = windows
    scores = np.empty((len(windows), table.shape[2]), table.dtype)
    batch = max(_BATCH_VALUES // table.shape[2], 64)
    buffer = np.empty_like(scores[:batch])
    for start in range(0, len(windows), batch):
        codes = kmer_codes(padded[start : start + batch], BLOCK, step).T.astype(np.intp, order="C")
        total = scores[start : start + batch]
        rows = buffer[: len(total)]
        # Only with a mode other than "raise" does take write straight into `out`.
        blocks[0].take(codes[0], 0, total, "clip")
        for block, block_codes in zip(blocks[1:], codes[1:], strict=True):
            block.take(block_codes, 0, rows, "clip")
            total += rows
    return scores


def fold_bases_into_trimers(bases: np.ndarray, trimers: np.ndarray) -> np.ndarray:
    """One `3mer` table that scores as the two together."""
    positions, _, models = trimers.shape
    table = trimers.reshape(positions, 4, 16, models) + bases[:positions, :, None]
    table[-1] += (bases[-2][:, None] + bases[-1]).reshape(16, models)
    return table.reshape(trimers.shape)


def _merge_positions(table: np.ndarray) -> tuple[np.ndarray, int]:
    """A table over the 4-mers that start every `step` bases, and that step."""
    positions, values, models = table.shape
    k = WIDTH - positions + 1
    step = BLOCK - k + 1
    padded = np.zeros((-(-positions // step) * step, values, models), table.dtype)
    padded[:positions] = table
    merged = padded[::step]
    for offset in range(1, step):
        # Each further position shares k - 1 bases with the block so far, and adds one.
        shared = 4 ** (k - 1)
        so_far = merged.reshape(len(merged), -1, shared, 1, models)
        merged = so_far + padded[offset::step].reshape(len(merged), 1, shared, 4, models)
    return merged.reshape(len(merged), 4**BLOCK, models), step
