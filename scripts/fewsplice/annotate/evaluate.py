"""Measure a model against an annotation, away from the loci that it was trained on."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.candidates import map_in_order, pieces_of, score_piece
from fewsplice.annotate.loci import LocusFinder, loci_of, merge, overlapping
from fewsplice.annotate.model import SpliceModel
from fewsplice.dna import SITE_KINDS
from fewsplice.errors import InputError
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.pairing import AnnotatedGenome, within
from fewsplice.genome.reading import FilePath
from fewsplice.learners.metrics import auprc


@dataclass(frozen=True)
class HeldOutSites:
    """Every candidate of one kind outside the training loci."""

    probabilities: NDArray[np.float32]
    true: NDArray[np.bool_]
    in_transcript: NDArray[np.bool_]

    @property
    def true_sites(self) -> int:
        return int(self.true.sum())

    @property
    def decoys(self) -> int:
        return int(self.in_transcript.sum()) - self.true_sites

    @property
    def auprc(self) -> float:
        """Among the true sites and the decoys on the sense strand of transcripts."""
        return self._auprc(self.in_transcript)

    @property
    def auprc_genome(self) -> float:
        """Among all candidates, with the antisense and intergenic ones as decoys."""
        return self._auprc(slice(None))

    def _auprc(self, rows: NDArray[np.bool_] | slice) -> float:
        return auprc(self.true[rows], self.probabilities[rows]) if self.true_sites else np.nan


@dataclass(frozen=True)
class Evaluation:
    sites: dict[str, HeldOutSites]
    loci: int
    loci_left_out: int


def evaluate(
    model: SpliceModel,
    genome: FilePath,
    annotation: FilePath,
    *,
    sources: Collection[str] | None = None,
    threads: int = 1,
) -> Evaluation:
    """Score the genome, leaving out each locus that overlaps one that the model was trained on."""
    finder = LocusFinder(model.trained_loci, model.trained_sites)
    counts: Counter[str] = Counter()
    parts: dict[str, list[tuple[np.ndarray, ...]]] = {kind: [] for kind in SITE_KINDS}
    known = read_annotation(annotation, sources)
    for block, strands in AnnotatedGenome(genome, known):
        loci, trained = loci_of(block, strands, known.junctions_only), finder.find(block, strands)
        touched = loci[overlapping(loci, trained)]
        left_out = merge(np.vstack([touched, trained]))
        counts.update(loci=len(loci), loci_left_out=len(touched))

        # A dinucleotide is a candidate on one strand at most, so one array serves both.
        by_place = np.zeros(len(block.codes), dtype=np.float32)
        pieces = pieces_of(block, {each.strand: each.codes for each in strands})
        for found in map_in_order(partial(score_piece, model), pieces, threads):
            by_place[found.positions] = found.probabilities
        for each in strands:
            for kind in SITE_KINDS:
                positions, true, in_span = each.candidates(kind)
                places = block.forward(positions, each.strand)
                kept = ~within(places[:: each.strand], left_out)[:: each.strand]
                parts[kind].append((by_place[places[kept]], true[kept], in_span[kept]))

    sites = {
        kind: HeldOutSites(*map(np.concatenate, zip(*parts.pop(kind), strict=True)))
        for kind in SITE_KINDS
    }
    if not any(each.true_sites for each in sites.values()):
        raise InputError(
            f"{annotation}: found 0 true sites to test on, and at least 1 is needed: "
            f"{counts['loci_left_out']:,} of its {counts['loci']:,} loci were left out, as the "
            "model was trained on them; use other genes, or the estimate that `train` prints"
        )
    return Evaluation(sites, **counts)
