"""Candidates as the network takes them: in one array of bases, and in tiles of a fixed size."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fewsplice.dna import UNKNOWN, Codes
from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.network.weights import CELL, CONTEXT, TRIPLETS, WINDOW_LEAD
from fewsplice.genemodel.stretches import Stretches


class Candidates(NamedTuple):
    """Sites in `codes`, which has CONTEXT unknown bases around each stretch."""

    codes: Codes
    positions: np.ndarray
    kinds: np.ndarray  # 0 for an acceptor, 1 for a donor
    log_odds: np.ndarray

    @classmethod
    def of(cls, strand: Stretches, sites: Sites) -> Self:
        """Space the stretches out, each so that its cells are those of its whole contig."""
        starts, ends = strand.bounds.T
        leads = CONTEXT + (strand.beyond[:, 0] - CONTEXT) % CELL
        rooms = (leads + ends - starts + CELL - 1) // CELL * CELL
        shifts = np.cumsum(rooms) - rooms + leads - starts
        codes = np.full(rooms.sum() + CONTEXT, UNKNOWN, np.uint8)
        for start, end, shift in zip(starts, ends, shifts, strict=True):
            codes[start + shift : end + shift] = strand.codes[start:end]
        counts = np.diff(np.searchsorted(sites.positions, ends), prepend=0)
        positions = sites.positions + shifts.repeat(counts)
        kinds = sites.are("donor").view(np.uint8)
        return cls(codes, positions, kinds, sites.log_odds.astype(np.float32))

    @classmethod
    def join(cls, parts: Sequence["Candidates"]) -> Self:
        offsets = np.cumsum([0, *(len(part.codes) for part in parts)])
        moved = [
            part._replace(positions=part.positions + offset)
            for part, offset in zip(parts, offsets, strict=False)
        ]
        return cls(*map(np.concatenate, zip(*moved, strict=True)))

    def rows(self, chosen: np.ndarray | slice) -> "Candidates":
        return Candidates(self.codes, *(column[chosen] for column in self[1:]))

    def windows(self) -> Codes:
        starts = self.positions - WINDOW_LEAD[self.kinds]
        return sliding_window_view(self.codes, 3 * TRIPLETS)[starts]


class Tile(NamedTuple):
    """What the body sees at once. JAX compiles for each size, so spare rows are padding."""

    codes: Codes
    positions: np.ndarray
    kinds: np.ndarray
    windows: Codes
    log_odds: np.ndarray
    gate_odds: np.ndarray

    @classmethod
    def of(
        cls, codes: Codes, positions: np.ndarray, own: Candidates, gate_odds: np.ndarray, rows: int
    ) -> Self:
        """`positions` are those of the `own` candidates in `codes`."""
        columns = own.kinds, own.windows(), own.log_odds, gate_odds
        out_of_reach = len(codes) + CONTEXT
        positions = padded(positions.astype(np.int32), rows, out_of_reach)
        return cls(codes, positions, *(padded(column, rows) for column in columns))


def padded(column: np.ndarray, rows: int, filler: int = 0) -> np.ndarray:
    full = np.full((rows, *column.shape[1:]), filler, column.dtype)
    full[: len(column)] = column[:rows]
    return full
