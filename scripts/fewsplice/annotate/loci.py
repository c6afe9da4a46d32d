"""Loci: runs of transcripts that overlap, on either strand. Training and testing share none."""

import zlib
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.roles import on_strand, windows_at
from fewsplice.dna import SITE_KINDS
from fewsplice.genome.blocks import Block, Positions
from fewsplice.genome.dataset import Hashes, hash_windows
from fewsplice.genome.intervals import merge
from fewsplice.genome.pairing import AnnotatedStrand

# Junctions nearer than this are taken for one gene's. Of a longer junction than twice
# JUNCTION_REACH, which may be a misalignment across many genes, only the ends count.
LONGEST_EXON = 1000
JUNCTION_REACH = 2500

# A model remembers a locus by its contig's content, as two organisms may both have a contig "I".
TRAINED_LOCUS = np.dtype([(name, "<i8") for name in ("length", "checksum", "start", "end")])
TrainedLoci = NDArray[np.void]


class Training(NamedTuple):
    """What one model learnt from."""

    loci: TrainedLoci
    sites: Hashes


def loci_of(block: Block, strands: Sequence[AnnotatedStrand], junctions_only: bool) -> Positions:
    """A block's loci, in the coordinates of its forward strand."""
    spans = np.vstack([on_strand(each.spans, each.strand, len(block.codes)) for each in strands])
    spans = spans[spans[:, 1] > spans[:, 0]]
    if not junctions_only:
        return merge(spans)
    starts, ends = spans.T
    reach = np.minimum(ends - starts, JUNCTION_REACH)
    spans = np.column_stack([np.append(starts, ends - reach), np.append(starts + reach, ends)])
    # Move the contigs apart while merging, so that no locus joins two.
    stride = len(block.codes) + LONGEST_EXON
    spread = spans + stride * block.locate(spans[:, 0])[0][:, None]
    return merge(spread, LONGEST_EXON) % stride


def overlapping(intervals: Positions, merged: Positions) -> NDArray[np.bool_]:
    """Whether each interval overlaps one of `merged`, which are sorted and apart."""
    begun = np.searchsorted(merged[:, 0], intervals[:, 1])
    return np.asarray(begun > np.searchsorted(merged[:, 1], intervals[:, 0], side="right"))


def remember(block: Block, loci: Positions) -> TrainedLoci:
    contigs, starts = block.locate(loci[:, 0])
    used, rows = np.unique(contigs, return_inverse=True)
    records = np.empty(len(loci), TRAINED_LOCUS)
    records["length"] = block.lengths[contigs]
    records["checksum"] = np.array([_checksum(block, contig) for contig in used])[rows]
    records["start"], records["end"] = starts, starts + loci[:, 1] - loci[:, 0]
    return records


def site_hashes(block: Block, strands: Sequence[AnnotatedStrand]) -> tuple[Hashes, Positions]:
    """A hash of the window at each end of each intron, and its place on the forward strand."""
    hashes, places = [], []
    for each, kind in product(strands, SITE_KINDS):
        ends = each.intron_ends(kind)
        hashes.append(hash_windows(windows_at(each, ends, kind), np.uint64(0)))
        places.append(block.forward(ends, each.strand))
    return np.concatenate(hashes), np.concatenate(places)


class LocusFinder:
    """Finds what a model was trained on: by place on unchanged contigs, and else by sequence."""

    def __init__(self, training: Training) -> None:
        loci, sites = training
        self._by_contig: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for length, checksum, start, end in loci.tolist():
            self._by_contig.setdefault((length, checksum), []).append((start, end))
        self._lengths = np.unique(loci["length"])
        self._sites = set(sites.tolist())

    def find(self, block: Block, strands: Sequence[AnnotatedStrand]) -> Positions:
        found, unchanged = [], np.zeros(len(block.names), dtype=bool)
        for contig in np.flatnonzero(np.isin(block.lengths, self._lengths)):
            content = int(block.lengths[contig]), _checksum(block, contig)
            if loci := self._by_contig.get(content):
                found.append(np.array(loci) + block.offsets[contig])
                unchanged[contig] = True
        hashes, places = site_hashes(block, strands)
        seen = np.array([each in self._sites for each in hashes.tolist()], dtype=bool)
        places = places[seen & ~unchanged[block.locate(places)[0]]]
        return merge(np.vstack([*found, np.column_stack([places, places + 2])]))


def _checksum(block: Block, contig: int | np.integer) -> int:
    return zlib.crc32(block.codes[block.offsets[contig] :][: block.lengths[contig]].data)
