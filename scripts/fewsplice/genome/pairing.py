"""Lay an annotation over its genome, block by block, and check that the two belong together."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewsplice.dna import Codes, encode, reverse_complement
from fewsplice.errors import InputError
from fewsplice.genome.annotation import Annotation, AnnotationFile
from fewsplice.genome.blocks import (
    STRANDS,
    Block,
    Positions,
    find_candidates,
    read_blocks,
    reads_dinucleotide,
)
from fewsplice.genome.contig_names import ContigMatcher, GenomeNames
from fewsplice.genome.intervals import INTERVAL, Intervals, distinct, merge
from fewsplice.genome.reading import FilePath, excerpt

log = logging.getLogger(__name__)

# Shares of introns with a usual spelling: nearly all if sound, and next to none if shifted.
_DOUBTFUL_SHARE = 0.8
_LEAST_SHARE_TO_LEARN = 0.5
_LEAST_SHARE_TO_LIST = 0.1
# The first two and last two bases of the usual introns. They settle an intron's strand.
_SPELLINGS = (b"GTAG", b"GCAG", b"ATAC")
_USUAL = "GT..AG, GC..AG or AT..AC"
_MISMATCH = "the annotation is probably for another assembly"
_NOT_INTRONS = (
    ", or its rows are not introns (in BED: 0-based, from the G of GT to the G of AG; "
    "four columns that end in a strand are read as HISAT2's)"
)


@dataclass(frozen=True)
class AnnotatedStrand:
    """One strand of a block. Introns, spans and merged CDSs are rows of (start, end) on it."""

    block: Block
    strand: int
    introns: Positions
    spans: Positions
    coding: Positions
    skipped_exons: Positions

    @cached_property
    def codes(self) -> Codes:
        """On the reverse strand, a copy of the whole block."""
        return self.block.strand_codes(self.strand)

    def intron_ends(self, kind: str) -> Positions:
        """Where each intron has, or should have, its AG or its GT."""
        return self.introns[:, 1] - 2 if kind == "acceptor" else self.introns[:, 0]

    def candidates(self, kind: str) -> tuple[Positions, NDArray[np.bool_], NDArray[np.bool_]]:
        """Every AG or GT: its position, whether it is true, and whether it is true or a decoy."""
        positions = find_candidates(self.codes, kind)
        ends = self.intron_ends(kind)
        true = np.zeros(len(positions), dtype=bool)
        true[np.searchsorted(positions, ends[reads_dinucleotide(self.codes, ends, kind)])] = True
        starts, ends = self.skipped_exons.T
        edges = starts - 2 if kind == "acceptor" else ends
        unsure = within(positions, np.column_stack([edges, edges + 2]))
        return positions, true, true | (within(positions, self.spans) & ~unsure)


def within(positions: Positions, intervals: Positions) -> NDArray[np.bool_]:
    """Whether the dinucleotide at each sorted position lies inside one of the intervals."""
    depth = np.zeros(len(positions) + 1, dtype=np.int32)
    intervals = intervals[intervals[:, 1] - intervals[:, 0] >= 2]
    np.add.at(depth, np.searchsorted(positions, intervals[:, 0]), 1)
    np.add.at(depth, np.searchsorted(positions, intervals[:, 1] - 1), -1)
    return np.cumsum(depth[:-1], dtype=np.int32) > 0


class _Placed(NamedTuple):
    """One file's features on one block, at their places in its codes."""

    introns: Intervals
    spans: Intervals
    coding: Intervals
    skipped_exons: Intervals
    # Where each of the file's contigs starts in the block, or -1.
    offsets: Positions


class AnnotatedGenome:
    """Iterates over blocks and their two strands. A mismatch can show as late as the last block."""

    def __init__(self, genome: FilePath, annotation: Annotation | None) -> None:
        self.genome = genome
        self.annotation = annotation
        self.counts: Counter[str] = Counter()
        self._files = annotation.files if annotation else []
        self._names = GenomeNames(genome)

    @property
    def junctions_only(self) -> bool:
        return self.annotation is not None and self.annotation.junctions_only

    def __iter__(self) -> Iterator[tuple[Block, list[AnnotatedStrand]]]:
        for block, introns, placed in self._blocks(_LEAST_SHARE_TO_LEARN):
            yield block, [_strand(block, strand, introns, placed) for strand in STRANDS]
            del block  # or it would live on while the next is read

    def introns(self) -> Iterator[tuple[Block, Intervals, list[list[str]]]]:
        """Each block's distinct introns, of any spelling, and each one's transcripts.

        They are sorted, at forward places in the block's codes, with strand 0 if none is known.
        """
        transcripts = [file.transcripts_by_intron() for file in self._files]
        for block, introns, placed in self._blocks(_LEAST_SHARE_TO_LIST):
            names: dict[tuple[int, ...], list[str]] = defaultdict(list)
            for known, each in zip(transcripts, placed, strict=True):
                for contig, strand, start, end, _ in each.introns.tolist():
                    offset = int(each.offsets[contig])
                    in_file = contig, strand, start - offset, end - offset
                    names[strand, start, end] += known.get(in_file, [])
            yield block, introns, [sorted(set(names[row[1:4]])) for row in introns.tolist()]
            del block

    def _blocks(self, least_share: float) -> Iterator[tuple[Block, Intervals, list[_Placed]]]:
        self.counts = Counter(contigs=0, bases=0)
        if self.annotation:
            self.counts.update(self.annotation.counts, gt_ag_introns=0)
        layers = [_Layer(self._names, file, self.counts) for file in self._files]
        examples: list[str] = []
        for block in read_blocks(self.genome):
            examples = (examples + block.names[:3])[:3]
            self.counts.update(contigs=len(block.names), bases=int(block.lengths.sum()))
            placed = [layer.place(block) for layer in layers]
            introns = _joined([each.introns for each in placed])
            introns["contig"] = block.locate(introns["start"])[0]
            introns = distinct(introns)
            if layers:
                self.counts["gt_ag_introns"] += _count_spelt(block.codes, introns, [b"GTAG"])
                self.counts["unstranded_junctions_skipped"] += int(np.sum(introns["strand"] == 0))
            yield block, introns, placed
            del block
        for layer in layers:
            layer.check(examples, least_share)


class _Layer:
    """One annotation file on one pass over the genome. Each file must fit it on its own."""

    def __init__(self, genome: GenomeNames, file: AnnotationFile, counts: Counter[str]) -> None:
        self._genome, self._file, self._counts = genome.path, file, counts
        self._matcher = ContigMatcher(genome, file.path, file.contigs)
        self._usual = 0

    def place(self, block: Block) -> _Placed:
        offsets, lengths = np.full((2, len(self._file.contigs)), -1)
        for row, (name, header) in enumerate(zip(block.names, block.headers, strict=True)):
            if (contig := self._matcher.match(name, header)) is not None:
                offsets[contig], lengths[contig] = block.offsets[row], block.lengths[row]

        def on_block(intervals: Intervals, checked: bool) -> Intervals:
            intervals = intervals[(offsets >= 0)[intervals["contig"]]]
            beyond = intervals["end"] > lengths[intervals["contig"]]
            if checked:
                self._check_overhangs(intervals[beyond], lengths)
            intervals = intervals[~beyond]
            intervals["start"] += offsets[intervals["contig"]]
            intervals["end"] += offsets[intervals["contig"]]
            return intervals

        spans = _with_strands(block.codes, on_block(self._file.spans, checked=True))
        introns = _with_strands(block.codes, on_block(self._file.introns, checked=True))
        self._usual += _count_spelt(block.codes, introns, _SPELLINGS)
        coding = on_block(self._file.models.coding, checked=False)
        skipped_exons = on_block(self._file.models.skipped_exons, checked=False)
        return _Placed(introns, spans, coding, skipped_exons, offsets)

    def _check_overhangs(self, overhangs: Intervals, lengths: Positions) -> None:
        """GFF3 lets a feature run on past the origin of a circular contig."""
        for contig, _, _, end, line in overhangs.tolist():
            name = self._file.contigs[contig]
            if name not in self._file.circular_contigs:
                where = f"{self._file.path}, line {line}" if line else self._file.path
                raise InputError(
                    f"{where}: a feature ends at {end:,}, past the end of contig {excerpt(name)} "
                    f"({lengths[contig]:,} bases); {_MISMATCH}, "
                    "unless the contig is circular, which only GFF3 can mark (Is_circular=true)"
                )
            self._counts["features_across_an_origin_skipped"] += 1

    def check(self, examples: list[str], least_share: float) -> None:
        path, contigs, matched = self._file.path, self._file.contigs, self._matcher.matched
        if not len(self._file.introns):
            return
        if not matched:
            raise InputError(
                f"no contig name in common: {self._genome} has {_some(examples)}; "
                f"{path} has {_some(contigs)}"
            )
        placed = int(np.isin(self._file.introns["contig"], list(matched)).sum())
        absent = [name for i, name in enumerate(contigs) if i not in matched]
        if not placed:
            raise InputError(
                f"{path}: found 0 introns on the contigs of {self._genome}, and at least 1 is "
                f"needed; the genome lacks {_some(absent)}"
            )
        if self._usual < least_share * placed:
            raise InputError(
                f"{path}: only {self._usual:,} of {placed:,} introns ({self._usual / placed:.0%}) "
                f"read {_USUAL} in {self._genome}; {_MISMATCH}"
                + (_NOT_INTRONS if self._file.junctions_only else "")
            )
        if self._usual < _DOUBTFUL_SHARE * placed:
            log.warning(
                "%s: only %d of %d introns read %s; is part of it for another assembly?",
                path,
                self._usual,
                placed,
                _USUAL,
            )
        if self._matcher.matched_by_alias:
            self._counts["contigs_matched_by_a_changed_name"] += self._matcher.matched_by_alias
        if absent:
            skipped = len(self._file.introns) - placed
            self._counts["introns_on_absent_contigs_skipped"] += skipped
            log.warning(
                "%s lacks %d contigs of %s (%s), with %d introns",
                self._genome,
                len(absent),
                path,
                _some(absent),
                skipped,
            )


def _joined(parts: list[Intervals]) -> Intervals:
    return np.concatenate([np.empty(0, INTERVAL), *parts])


def _strand(block: Block, strand: int, introns: Intervals, files: list[_Placed]) -> AnnotatedStrand:
    def oriented(parts: list[Intervals], *others: int) -> Positions:
        own = _joined([part[np.isin(part["strand"], (strand, *others))] for part in parts])
        pairs = np.column_stack([own["start"], own["end"]])
        return pairs if strand > 0 else len(block.codes) - pairs[:, ::-1]

    return AnnotatedStrand(
        block,
        strand,
        introns=oriented([introns]),
        spans=oriented([file.spans for file in files]),
        coding=merge(oriented([file.coding for file in files])),
        # An exon with no strand may be on either.
        skipped_exons=oriented([file.skipped_exons for file in files], 0),
    )


def _spelt_on(codes: Codes, introns: Intervals, spellings: Sequence[bytes]) -> Positions:
    """The strand on which each intron has one of the spellings, or 0."""
    starts, ends = introns["start"], introns["end"]
    letters = codes[np.column_stack([starts, starts + 1, ends - 2, ends - 1])]
    strands = np.zeros(len(introns), dtype=np.int64)
    for spelling in map(encode, spellings):
        strands[(letters == spelling).all(axis=1)] = 1
        strands[(letters == reverse_complement(spelling)).all(axis=1)] = -1
    return strands


def _with_strands(codes: Codes, junctions: Intervals) -> Intervals:
    unknown = junctions["strand"] == 0
    junctions["strand"][unknown] = _spelt_on(codes, junctions[unknown], _SPELLINGS)
    return junctions


def _count_spelt(codes: Codes, introns: Intervals, spellings: Sequence[bytes]) -> int:
    return int(np.sum(_spelt_on(codes, introns, spellings) * introns["strand"] > 0))


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(excerpt, names[:3]))
