"""Lay an annotation over its genome, block by block, and check that the two belong together."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.genome.annotation import Annotation, Intervals
from fewsplice.genome.blocks import (
    STRANDS,
    Block,
    Positions,
    find_candidates,
    read_blocks,
    reads_dinucleotide,
)
from fewsplice.genome.fasta import read_contigs
from fewsplice.genome.reading import FilePath, excerpt

log = logging.getLogger(__name__)

# The share of GT..AG introns under which a warning is given. Sound annotations have about 97%.
_DOUBTFUL_SHARE = 0.8
_MISMATCH = "the annotation is probably for another assembly"
_NOT_INTRONS = ", or its rows are not introns (in BED: 0-based, from the G of GT to the G of AG)"


@dataclass(frozen=True)
class AnnotatedStrand:
    """One strand of a block. Introns and spans are rows of (start, end) in its `codes`."""

    strand: int
    codes: Codes
    introns: Positions
    spans: Positions

    def intron_ends(self, kind: str) -> Positions:
        """Where each intron has, or should have, its AG or its GT."""
        return self.introns[:, 1] - 2 if kind == "acceptor" else self.introns[:, 0]

    def candidates(self, kind: str) -> tuple[Positions, NDArray[np.bool_], NDArray[np.bool_]]:
        """Every AG or GT: its position, whether an intron uses it, whether a span holds it."""
        positions = find_candidates(self.codes, kind)
        ends = self.intron_ends(kind)
        true = np.zeros(len(positions), dtype=bool)
        true[np.searchsorted(positions, ends[reads_dinucleotide(self.codes, ends, kind)])] = True
        return positions, true, within(positions, self.spans)


def within(positions: Positions, intervals: Positions) -> NDArray[np.bool_]:
    """Whether the dinucleotide at each sorted position lies inside one of the intervals."""
    depth = np.zeros(len(positions) + 1, dtype=np.int32)
    intervals = intervals[intervals[:, 1] - intervals[:, 0] >= 2]
    np.add.at(depth, np.searchsorted(positions, intervals[:, 0]), 1)
    np.add.at(depth, np.searchsorted(positions, intervals[:, 1] - 1), -1)
    return np.cumsum(depth[:-1], dtype=np.int32) > 0


class AnnotatedGenome:
    """Iterates over blocks and their two strands. A mismatch can show as late as the last block."""

    def __init__(self, genome: FilePath, annotation: Annotation) -> None:
        self.genome = genome
        self.annotation = annotation
        self.counts: Counter[str] = Counter()
        self._index = {unquote(name): i for i, name in enumerate(annotation.contigs)}
        self._index |= {name: i for i, name in enumerate(annotation.contigs)}
        self._bare_index = _unambiguous_bare_names(annotation.contigs)

    def __iter__(self) -> Iterator[tuple[Block, list[AnnotatedStrand]]]:
        self.counts = Counter(contigs=0, bases=0, **self.annotation.counts, gt_ag_introns=0)
        matched = np.zeros(len(self.annotation.contigs), dtype=bool)
        examples: list[str] = []
        for block in read_blocks(self.genome):
            examples = (examples + block.names[:3])[:3]
            self.counts.update(contigs=len(block.names), bases=int(block.lengths.sum()))
            rows = np.full(len(matched), -1)
            for row, name in enumerate(block.names):
                if (contig := self._annotated_contig(name)) is not None:
                    if matched[contig] or rows[contig] >= 0:
                        raise InputError(
                            f"{self.genome}: has {excerpt(_bare(name))} both with and without "
                            "'chr', which can be told apart only in a file, not in a pipe"
                        )
                    rows[contig] = row
            matched |= rows >= 0
            spans = self._place(self.annotation.spans, block, rows)
            introns = self._place(self.annotation.introns, block, rows)
            yield block, [self._strand(block, strand, introns, spans) for strand in STRANDS]
        self._check(matched, examples)

    def _annotated_contig(self, name: str) -> int | None:
        if name in self._index:
            return self._index[name]
        bare = _bare(name)
        if bare not in self._bare_index or bare not in self._genome_bare_names:
            return None
        contig = self._bare_index[bare]
        self.counts["contigs_matched_by_chr_prefix"] += 1
        if self.counts["contigs_matched_by_chr_prefix"] == 1:
            log.warning(
                "matching contig names without regard to 'chr': %s in %s is %s in %s",
                *(excerpt(name), self.genome),
                *(excerpt(self.annotation.contigs[contig]), self.annotation.path),
            )
        return contig

    @cached_property
    def _genome_bare_names(self) -> dict[str, int]:
        """Costs a pass over the genome, so it is read only when a prefix differs."""
        if not Path(self.genome).is_file():  # a pipe cannot be read ahead
            return self._bare_index
        return _unambiguous_bare_names([name for name, _ in read_contigs(self.genome)])

    def _place(self, intervals: Intervals, block: Block, rows: Positions) -> Intervals:
        """The intervals of this block's contigs, in the coordinates of its codes."""
        intervals = intervals[(rows >= 0)[intervals["contig"]]]
        row = rows[intervals["contig"]]
        beyond = intervals["end"] > block.lengths[row]
        for i in np.flatnonzero(beyond):
            # GFF3 lets a feature run on past the origin of a circular contig.
            name = self.annotation.contigs[intervals["contig"][i]]
            if name not in self.annotation.circular_contigs:
                raise InputError(
                    f"{self.annotation.path}, line {intervals['line'][i]}: a feature ends at "
                    f"{intervals['end'][i]:,}, past the end of contig {excerpt(name)} "
                    f"({block.lengths[row[i]]:,} bases); {_MISMATCH}, "
                    "unless the contig is circular, which only GFF3 can mark (Is_circular=true)"
                )
            self.counts["features_across_an_origin_skipped"] += 1
        intervals["start"] += block.offsets[row]
        intervals["end"] += block.offsets[row]
        return intervals[~beyond]

    def _strand(
        self, block: Block, strand: int, introns: Intervals, spans: Intervals
    ) -> AnnotatedStrand:
        def oriented(intervals: Intervals) -> Positions:
            own = intervals[intervals["strand"] == strand]
            pairs = np.column_stack([own["start"], own["end"]])
            return pairs if strand > 0 else len(block.codes) - pairs[:, ::-1]

        view = AnnotatedStrand(
            strand, block.strand_codes(strand), oriented(introns), oriented(spans)
        )
        canonical = reads_dinucleotide(view.codes, view.intron_ends("donor"), "donor")
        canonical &= reads_dinucleotide(view.codes, view.intron_ends("acceptor"), "acceptor")
        self.counts["gt_ag_introns"] += int(canonical.sum())
        return view

    def _check(self, matched: NDArray[np.bool_], examples: list[str]) -> None:
        path, contigs = self.annotation.path, self.annotation.contigs
        if not matched.any():
            raise InputError(
                f"no contig name in common: {self.genome} has {_some(examples)}; "
                f"{path} has {_some(contigs)}"
            )
        placed = int(matched[self.annotation.introns["contig"]].sum())
        absent = [contigs[i] for i in np.flatnonzero(~matched)]
        if not placed:
            raise InputError(
                f"{path}: found 0 introns on the contigs of {self.genome}, and at least 1 is "
                f"needed; the genome lacks {_some(absent)}"
            )
        canonical = self.counts["gt_ag_introns"]
        if 2 * canonical < placed:
            raise InputError(
                f"{path}: only {canonical:,} of {placed:,} introns ({canonical / placed:.0%}) "
                f"read GT..AG in {self.genome}; {_MISMATCH}"
                + (_NOT_INTRONS if self.annotation.junctions_only else "")
            )
        if canonical < _DOUBTFUL_SHARE * placed:
            log.warning(
                "%s: only %d of %d introns read GT..AG; is part of it for another assembly?",
                *(path, canonical, placed),
            )
        if absent:
            skipped = len(self.annotation.introns) - placed
            self.counts["introns_on_absent_contigs_skipped"] = skipped
            log.warning(
                "%s lacks %d annotated contigs (%s), with %d introns",
                *(self.genome, len(absent), _some(absent), skipped),
            )


def _bare(name: str) -> str:
    return name[3:] if name[:3].lower() == "chr" else name


def _unambiguous_bare_names(names: Sequence[str]) -> dict[str, int]:
    uses = Counter(map(_bare, names))
    return {_bare(name): i for i, name in enumerate(names) if uses[_bare(name)] == 1}


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(excerpt, names[:3]))
