"""Loci: runs of transcripts that overlap, on either strand. Training and testing share none."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fewsplice.genome.blocks import Block, Positions
from fewsplice.genome.pairing import AnnotatedStrand

# A model remembers a locus by its contig's content, as two organisms may both have a contig "I".
TRAINED_LOCUS = np.dtype(
    [(name, "<i8") for name in ("contig_length", "contig_crc", "name_crc", "start", "end")]
)
TrainedLoci = NDArray[np.void]


def on_strand(intervals: Positions, strand: int, length: int) -> Positions:
    """Rows of (start, end) as seen from strand +1 or -1; the mapping is its own inverse."""
    return intervals if strand > 0 else length - intervals[:, ::-1]


def merge(intervals: Positions) -> Positions:
    """The union of rows of (start, end), sorted."""
    if not len(intervals):
        return intervals
    starts, ends = np.sort(intervals, axis=0).T
    apart = starts[1:] >= ends[:-1]
    return np.column_stack([starts[np.insert(apart, 0, True)], ends[np.append(apart, True)]])


def loci_of(strands: Sequence[AnnotatedStrand]) -> Positions:
    """A block's loci, in the coordinates of its forward strand."""
    spans = np.vstack([on_strand(each.spans, each.strand, len(each.codes)) for each in strands])
    return merge(spans[spans[:, 1] > spans[:, 0]])


def overlapping(intervals: Positions, merged: Positions) -> NDArray[np.bool_]:
    """Whether each interval overlaps one of `merged`, which are sorted and apart."""
    begun = np.searchsorted(merged[:, 0], intervals[:, 1])
    return np.asarray(begun > np.searchsorted(merged[:, 1], intervals[:, 0], side="right"))


def remember(block: Block, loci: Positions) -> TrainedLoci:
    contigs, starts = block.locate(loci[:, 0])
    used, rows = np.unique(contigs, return_inverse=True)
    checksums = np.array([_checksums(block, contig) for contig in used]).reshape(-1, 2)[rows]
    records = np.empty(len(loci), TRAINED_LOCUS)
    records["contig_length"] = block.lengths[contigs]
    records["contig_crc"], records["name_crc"] = checksums.T
    records["start"], records["end"] = starts, starts + loci[:, 1] - loci[:, 0]
    return records


class LocusFinder:
    """Finds remembered loci again, on contigs of the same length and the same bases or name."""

    def __init__(self, records: TrainedLoci) -> None:
        self._by_contig: dict[tuple[str, int, int], list[tuple[int, int]]] = {}
        for length, bases, name, start, end in records.tolist():
            for key in (("bases", length, bases), ("name", length, name)):
                self._by_contig.setdefault(key, []).append((start, end))
        self._lengths = np.unique(records["contig_length"])

    def find(self, block: Block) -> Positions:
        found = [np.empty((0, 2), dtype=np.int64)]
        for contig in np.flatnonzero(np.isin(block.lengths, self._lengths)):
            length, (bases, name) = int(block.lengths[contig]), _checksums(block, contig)
            for key in (("bases", length, bases), ("name", length, name)):
                if key in self._by_contig:
                    found.append(np.array(self._by_contig[key]) + block.offsets[contig])
        return merge(np.vstack(found))


def _checksums(block: Block, contig: int | np.integer) -> tuple[int, int]:
    codes = block.codes[block.offsets[contig] :][: block.lengths[contig]]
    return zlib.crc32(codes.data), zlib.crc32(block.names[contig].encode())
