"""A genome as a stream of blocks, each one long contig or many short ones in a single array.

Unknown bases pad every contig, so a window that leaves its contig needs no special case, and
100,000 short contigs cost no more numpy calls than a few long ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fewsplice.dna import (
    DINUCLEOTIDE,
    SITE_COLUMN,
    UNKNOWN,
    WIDTH,
    Codes,
    encode,
    reverse_complement,
)
from fewsplice.genome.fasta import stream_contigs
from fewsplice.genome.reading import FilePath

Positions = NDArray[np.int64]

BLOCK_LENGTH = 1_000_000
PADDING = WIDTH
STRANDS = (1, -1)


@dataclass(frozen=True)
class Block:
    """Contig i is `codes[offsets[i] : offsets[i] + lengths[i]]`."""

    names: list[str]
    offsets: Positions
    lengths: Positions
    codes: Codes
    headers: Sequence[str] = ()

    def strand_codes(self, strand: int) -> Codes:
        """The block as read on strand +1 or -1."""
        return self.codes if strand > 0 else reverse_complement(self.codes)

    def forward(self, positions: Positions, strand: int) -> Positions:
        """Where dinucleotides found in `strand_codes(strand)` start in `codes`."""
        return positions if strand > 0 else len(self.codes) - 2 - positions

    def locate(self, positions: Positions) -> tuple[Positions, Positions]:
        """The contig (an index into `names`) and its 0-based coordinate for places in `codes`."""
        contigs = np.searchsorted(self.offsets, positions, side="right") - 1
        return contigs, positions - self.offsets[contigs]


def read_blocks(path: FilePath) -> Iterator[Block]:
    """Yield the genome in the FASTA's order; a block closes once it holds BLOCK_LENGTH bases."""
    contigs = stream_contigs(path)
    while (block := _next_block(contigs)).names:
        yield block
        del block  # the caller alone decides how long it lives


def _next_block(contigs: Iterator[tuple[str, str, Iterator[bytes]]]) -> Block:
    padding = bytes([UNKNOWN]) * PADDING
    codes = bytearray(padding)  # grows in place, so no second copy of a contig is made
    names, headers, offsets, lengths = [], [], [], []
    for name, header, pieces in contigs:
        names.append(name)
        headers.append(header)
        offsets.append(len(codes))
        for piece in pieces:
            codes += piece
        lengths.append(len(codes) - offsets[-1])
        codes += padding
        if len(codes) - PADDING >= BLOCK_LENGTH:
            break
    return Block(
        names, np.array(offsets), np.array(lengths), np.frombuffer(codes, np.uint8), headers
    )


def reads_dinucleotide(codes: Codes, positions: Positions, kind: str) -> NDArray[np.bool_]:
    """Whether the AG of an acceptor, or the GT of a donor, starts at each position."""
    first, second = encode(DINUCLEOTIDE[kind].encode())
    return np.asarray((codes[positions] == first) & (codes[positions + 1] == second))


def find_candidates(codes: Codes, kind: str) -> Positions:
    """Where every AG (acceptor) or GT (donor) starts."""
    first, second = encode(DINUCLEOTIDE[kind].encode())
    found = codes[:-1] == first
    found &= codes[1:] == second
    return np.flatnonzero(found)


def cut_windows(codes: Codes, positions: Positions, kind: str) -> Codes:
    """The windows around the dinucleotides that start at `positions`."""
    return np.asarray(sliding_window_view(codes, WIDTH)[positions - SITE_COLUMN[kind]])


def has_full_window(codes: Codes, positions: Positions, kind: str) -> NDArray[np.bool_]:
    """Whether each window lies within its contig and holds only A, C, G and T."""
    # A block starts and ends with padding, so the edges are: gap's end, next gap's start, ...
    unknown = codes == UNKNOWN
    edges = np.flatnonzero(unknown[1:] != unknown[:-1]) + 1
    starts = positions - SITE_COLUMN[kind]
    next_gap = np.searchsorted(edges, positions, side="right")
    return np.asarray((edges[next_gap - 1] <= starts) & (starts + WIDTH <= edges[next_gap]))
