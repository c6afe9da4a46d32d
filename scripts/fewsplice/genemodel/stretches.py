"""Separate stretches of DNA in one array, so that many short ones cost as little as a long one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fewsplice.dna import UNKNOWN, WIDTH, Codes, reverse_complement

BATCH_LENGTH = 1 << 20


@dataclass(frozen=True, eq=False)
class Stretches:
    """Stretch i is `codes[bounds[i, 0] : bounds[i, 1]]`, with WIDTH unknown bases on each side.

    A stretch's scores depend on no other stretch.
    """

    codes: Codes
    bounds: np.ndarray
    # How many bases of its contig lie before and after each stretch. Blocks count from there.
    beyond: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[Codes]) -> Self:
        lengths = np.array([len(part) for part in parts], np.int64)
        ends = np.cumsum(lengths + WIDTH)
        bounds = np.column_stack([ends - lengths, ends])
        return cls(spaced(parts, UNKNOWN), bounds, np.zeros_like(bounds))

    @cached_property
    def reverse(self) -> "Stretches":
        bounds = np.ascontiguousarray(len(self.codes) - self.bounds[::-1, ::-1])
        return Stretches(reverse_complement(self.codes), bounds, self.beyond[::-1, ::-1])

    @property
    def bases(self) -> int:
        return int(np.diff(self.bounds).sum())

    @cached_property
    def known_bases(self) -> int:
        return int(np.count_nonzero(self.codes < UNKNOWN))

    def batches(self) -> Iterator["Stretches"]:
        """The stretches in groups of about BATCH_LENGTH bases, which bounds a scorer's memory."""
        cuts = np.flatnonzero(np.diff(self.bounds[:, 0] // BATCH_LENGTH)) + 1
        for rows in np.split(np.arange(len(self.bounds)), cuts):
            bounds, beyond = self.bounds[rows], self.beyond[rows]
            first = bounds[0, 0] - WIDTH
            yield Stretches(self.codes[first : bounds[-1, 1] + WIDTH], bounds - first, beyond)

    @property
    def strands(self) -> tuple["Stretches", "Stretches"]:
        return self, self.reverse


def spaced(parts: Sequence[np.ndarray], filler: int) -> np.ndarray:
    """Arrays of bytes end to end, laid out as `Stretches.join` does."""
    gap = np.full(WIDTH, filler, np.uint8)
    return np.concatenate([gap, *(each for part in parts for each in (part, gap))])
