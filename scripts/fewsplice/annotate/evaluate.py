"""Measure a model against an annotation, away from the loci that it was trained on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.candidates import Piece, map_in_order, pieces_of, score_piece
from fewsplice.annotate.loci import LocusFinder, loci_of, overlapping
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.roles import RoleMap, clipped
from fewsplice.annotate.split import in_test_block, reaches_test_block
from fewsplice.annotate.tally import (
    CODING,
    NONCODING,
    Tally,
    classes_of,
    count_by_bin,
)
from fewsplice.dna import SITE_TYPES
from fewsplice.errors import InputError
from fewsplice.genome.annotation import Annotation, FilePaths, read_annotation
from fewsplice.genome.blocks import Block, Positions
from fewsplice.genome.intervals import merge
from fewsplice.genome.pairing import AnnotatedGenome, AnnotatedStrand, within
from fewsplice.genome.reading import FilePath


@dataclass(frozen=True)
class Evaluation:
    sites: dict[str, Tally]  # "acceptor", "donor" for GT, and "gc_donor"
    loci: int
    loci_left_out: int


def evaluate(
    model: SpliceModel,
    genome: FilePath,
    annotation: FilePaths | Annotation,
    *,
    sources: Collection[str] | None = None,
    min_reads: int | None = None,
    test_blocks: bool = False,
    threads: int = 1,
) -> Evaluation:
    """Score the genome, leaving out each locus that overlaps one that the model or its sources
    were trained on.

    `test_blocks` keeps to the project's test blocks, whatever was trained on outside them.
    """
    if not isinstance(annotation, Annotation):
        annotation = read_annotation(annotation, sources, min_reads)
    finders = [LocusFinder(training) for training in model.trainings]
    all_loci = loci_left_out = 0
    counts: NDArray[np.int64] | int = 0
    for block, strands in AnnotatedGenome(genome, annotation):
        loci = loci_of(block, strands, annotation.junctions_only)
        trained = merge(np.vstack([finder.find(block, strands) for finder in finders]))
        if test_blocks:
            trained = trained[_touches_test_block(block, trained)]
        touched = loci[overlapping(loci, trained)]
        all_loci += len(loci)
        loci_left_out += len(touched)
        left_out = merge(np.vstack([touched, trained]))
        count = partial(
            _count, model, RoleMap(strands, loci), _noncoding(strands), left_out, test_blocks
        )
        counts += sum(map_in_order(count, pieces_of(block), threads))
        del block, strands  # or they would live on while the next is read

    sites = dict(zip(SITE_TYPES, map(Tally, np.asarray(counts)), strict=True))
    if not any(each.true_sites for each in sites.values()):
        where = " in the test blocks" if test_blocks else ""
        raise InputError(
            f"{annotation.name}: found 0 true sites to test on{where}, and at least 1 is needed: "
            f"{loci_left_out:,} of its {all_loci:,} loci were left out, "
            "as the model was trained on them; "
            "use other genes, or the estimate that `train` prints"
        )
    return Evaluation({name: sites[name] for name in model.calibrations}, all_loci, loci_left_out)


def _count(
    model: SpliceModel,
    role_map: RoleMap,
    noncoding: Positions,
    left_out: Positions,
    test_blocks: bool,
    piece: Piece,
) -> NDArray[np.int64]:
    found = score_piece(model, piece)
    places = found.positions - piece.start
    strands = found.on_minus.astype(int)  # on minus, a dinucleotide's first base lies one further
    roles = role_map.between(piece.start, piece.end + 1)[strands, places + strands]
    classes = classes_of(roles)
    true = np.flatnonzero(classes == CODING)
    keys = 2 * found.positions[true] + found.on_minus[true]
    classes[true[np.isin(keys, noncoding)]] = NONCODING
    kept = ~within(places, clipped(left_out, piece.start, piece.end + 1))
    if test_blocks:
        kept &= in_test_block(piece.block.locate(found.positions)[1])
    return count_by_bin(found.types[kept], classes[kept], found.probabilities[kept])


def _noncoding(strands: Sequence[AnnotatedStrand]) -> Positions:
    """The sites with no coding base beside them: twice the forward place, and 1 more on minus."""
    keys = []
    for each in strands:
        for kind, exon_offset in (("acceptor", 2), ("donor", -1)):
            sites = each.intron_ends(kind)
            beside = sites + exon_offset
            coding = overlapping(np.column_stack([beside, beside + 1]), each.coding)
            keys.append(2 * each.block.forward(sites[~coding], each.strand) + (each.strand < 0))
    return np.concatenate(keys)


def _touches_test_block(block: Block, intervals: Positions) -> NDArray[np.bool_]:
    starts = block.locate(intervals[:, 0])[1]
    return reaches_test_block(starts, starts + intervals[:, 1] - intervals[:, 0])
