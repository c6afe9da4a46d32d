"""What an annotation says of each candidate, read without a copy of a block's reverse strand."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fewsplice.dna import SITE_COLUMN, SITE_TYPES, WIDTH, Codes, encode, reverse_complement
from fewsplice.genome.blocks import Positions
from fewsplice.genome.intervals import merge
from fewsplice.genome.pairing import AnnotatedStrand

# A candidate's role stands at its first base, as its own strand reads. Outside all loci it is 0.
# ANTISENSE lies in a locus, but in no transcript of its own strand.
ANTISENSE, DECOY, TRUE_SITE = 1, 2, 3
Roles = NDArray[np.uint8]


def on_strand(intervals: Positions, strand: int, length: int) -> Positions:
    """Rows of (start, end) as seen from strand +1 or -1; the mapping is its own inverse."""
    return intervals if strand > 0 else length - intervals[:, ::-1]


def windows_at(strand: AnnotatedStrand, positions: Positions, kind: str) -> Codes:
    return _bases_at(strand, positions - SITE_COLUMN[kind], WIDTH)


def true_sites(strand: AnnotatedStrand) -> dict[str, Positions]:
    """The distinct ends of the strand's introns that read as each of SITE_TYPES."""
    found = {}
    for name, site in SITE_TYPES.items():
        ends = np.unique(strand.intron_ends(site.kind))
        spelt = _bases_at(strand, ends, 2) == encode(site.dinucleotide.encode())
        found[name] = ends[spelt.all(axis=1)]
    return found


def _bases_at(strand: AnnotatedStrand, starts: Positions, width: int) -> Codes:
    rows = sliding_window_view(strand.block.codes, width)
    return rows[starts] if strand.strand > 0 else reverse_complement(rows[len(rows) - 1 - starts])


class RoleMap:
    """The roles in one block, by forward place."""

    def __init__(self, strands: Sequence[AnnotatedStrand], loci: Positions) -> None:
        self._layers = []
        for row, each in enumerate(strands):
            length = len(each.block.codes)
            sites = np.concatenate(list(true_sites(each).values()))
            # The ends of a faulty transcript's exons may well be sites, so they are no decoys.
            unsure = (each.skipped_exons - np.array([2, 0])).ravel()
            for role, spans in (
                (ANTISENSE, on_strand(loci, each.strand, length)),
                (DECOY, each.spans),
                (ANTISENSE, np.column_stack([unsure, unsure + 2])),
                (TRUE_SITE, np.column_stack([sites, sites + 2])),
            ):
                # The last base of a span starts no dinucleotide inside it.
                firsts = on_strand(spans - np.array([0, 1]), each.strand, length)
                self._layers.append((row, role, merge(firsts[firsts[:, 0] < firsts[:, 1]])))

    def between(self, start: int, end: int) -> Roles:
        """A row for each strand."""
        roles = np.zeros((2, end - start), np.uint8)
        for row, role, spans in self._layers:
            for first, last in clipped(spans, start, end).tolist():
                roles[row, first:last] = role
        return roles


def overlapped(merged: Positions, start: int, end: int) -> slice:
    """Which of the sorted and separate intervals overlap this one."""
    return slice(np.searchsorted(merged[:, 1], start, "right"), np.searchsorted(merged[:, 0], end))


def clipped(merged: Positions, start: int, end: int) -> Positions:
    """The parts of sorted and separate intervals that lie in this one, counted from its start."""
    return merged[overlapped(merged, start, end)].clip(start, end) - start
