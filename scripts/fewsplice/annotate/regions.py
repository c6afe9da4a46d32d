"""The pieces that a scan must score. A region gets a whole scan's scores, from the same pieces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate import candidates
from fewsplice.annotate.candidates import Piece, pieces_of
from fewsplice.dna import UNKNOWN
from fewsplice.genome.blocks import PADDING, Block, Positions, read_blocks
from fewsplice.genome.intervals import merge
from fewsplice.genome.reading import FilePath
from fewsplice.genome.regions import Region, fetch_regions


@dataclass(frozen=True)
class Wanted:
    """A piece, and the sorted ranges of its block whose sites are asked for."""

    piece: Piece
    ranges: Positions

    @property
    def bases(self) -> int:
        return int(np.diff(self.ranges.clip(self.piece.start, self.piece.end)).sum())

    def holds(self, places: Positions, length: int) -> NDArray[np.bool_]:
        """Whether the `length` bases from each place begin in the piece, and overlap a range."""
        starts = (self.ranges - [length - 1, 0]).clip(self.piece.start, self.piece.end)
        return np.searchsorted(starts.ravel(), places, side="right") & 1 == 1


def whole_genome(genome: FilePath) -> Iterator[Wanted]:
    for block in read_blocks(genome):
        contigs = np.column_stack([block.offsets, block.offsets + block.lengths])
        yield from wanted_pieces(block, contigs)
        del block  # before the next is read


def read_regions(genome: FilePath, texts: Sequence[str]) -> Iterator[Wanted]:
    regions = fetch_regions(genome, texts, candidates.PIECE_LENGTH + candidates.CONTEXT + 1)
    for _, own in groupby(regions, lambda region: region.contig):
        yield from _contig_pieces(list(own))


def _contig_pieces(regions: list[Region]) -> Iterator[Wanted]:
    name, length = regions[0].contig, regions[0].length
    # Pages that are never written take no memory, and scoring reads none of them.
    codes = np.zeros(length + 2 * PADDING, np.uint8)
    codes[:PADDING] = codes[-PADDING:] = UNKNOWN
    for region in regions:
        codes[PADDING + region.first :][: len(region.codes)] = region.codes
    block = Block([name], np.array([PADDING]), np.array([length]), codes)
    # Regions that touch are joined, or a site across the joint would be written twice.
    ranges = merge(np.array([(region.start, region.end) for region in regions]), gap=1)
    return wanted_pieces(block, PADDING + ranges)


def wanted_pieces(block: Block, ranges: Positions) -> Iterator[Wanted]:
    for piece in pieces_of(block):
        own = ranges[(ranges[:, 0] - 1 < piece.end) & (ranges[:, 1] > piece.start)]
        if len(own):
            yield Wanted(piece, own)
