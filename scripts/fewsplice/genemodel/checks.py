"""Checks of a fit that need no labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewsplice.dna import UNKNOWN
from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.genes.grammar import GAPS, INTRONS
from fewsplice.genemodel.genes.model import GeneStructure
from fewsplice.genemodel.genes.paths import gene_pass, weigh_paths
from fewsplice.genemodel.genetic_code import CODONS, can_stop, codes_with_stops, is_stop
from fewsplice.genemodel.stretches import Stretches
from fewsplice.learners.encoding import kmer_codes

# A codon is judged by the reading frame in so many codons on each side of it.
FLANK_CODONS = 40
CLEAR_FRAME = 5.0
CHECKED_BASES = 3_000_000
LEAST_SEEN = 100
# How often the frame goes on past a codon, against the usual codon: a stop's most, a sense's least.
STOP_LIKE, SENSE_LIKE = 0.4, 0.7


class Census(NamedTuple):
    """What the gene pass expects of some DNA."""

    coding_bases: float
    introns: float  # between coding exons
    # The log weight lost if each intron shifted the reading frame. Real introns keep the frame; a
    # pattern that EM mistook for them does not care.
    frame_evidence: float


def take_census(genes: GeneStructure, stretches: Stretches, sites: Sequence[Sites]) -> Census:
    links, paths = gene_pass(genes, stretches, sites)
    coding_bases = introns = 0.0
    for own, posteriors in zip(links, paths.posteriors, strict=True):
        coding_bases += (own.end - own.start) @ posteriors
        introns += posteriors[(own.opener >= 0) & (own.frame >= 0)].sum()
    shifted = np.arange(len(GAPS))
    shifted[INTRONS] = np.roll(INTRONS, 1)
    wrong = weigh_paths(genes, stretches, [own._replace(after=shifted[own.after]) for own in links])
    return Census(coding_bases, introns, paths.log_weight - wrong.log_weight)


def code_warning(genes: GeneStructure, stretches: Stretches) -> str | None:
    """What to tell the user if the DNA plainly has other stop codons than the genetic code."""
    doubtful = can_stop(1) | is_stop(genes.genetic_code)
    seen, passing = read_through(genes, stretches, doubtful)
    judged = doubtful & (seen >= LEAST_SEEN)
    ends, goes_on = judged & (passing < STOP_LIKE), judged & (passing > SENSE_LIKE)
    false_stops = goes_on & is_stop(genes.genetic_code)
    missed_stops = ends & ~can_stop(genes.genetic_code)
    # Where no codon ends a frame, the frames are not real.
    if not (ends.any() and (false_stops | missed_stops).any()):
        return None
    faults = [
        f"{verb} {' and '.join(np.array(CODONS)[codons])}"
        for verb, codons in (("run through", false_stops), ("end at", missed_stops))
        if codons.any()
    ]
    stops = can_stop(genes.genetic_code) & ~false_stops | missed_stops
    tables = codes_with_stops(set(np.array(CODONS)[stops]))
    advice = f"; try --genetic-code {tables[0]}" if tables else ""
    return f"genes {', and '.join(faults)}, against genetic code {genes.genetic_code}{advice}"


def read_through(
    genes: GeneStructure, stretches: Stretches, doubtful: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How often each codon follows a clear reading frame, and how readily that frame goes on.

    The second is against the median codon. `doubtful` codons count neither for a frame nor against.
    """
    codes = stretches.codes[None, :CHECKED_BASES]
    words = kmer_codes(np.where(codes < UNKNOWN, codes, 0), 6)[0]
    ratios = np.log(genes.coding / genes.background).astype(np.float32)
    # The weight of a codon that ends at each word, less its neighbours', which cancels composition.
    codons = words[2:] % len(CODONS)
    weights = ratios[0, words[:-2]] + ratios[1, words[1:-1]] + ratios[2, words[2:]]
    weights[doubtful[codons] | (codes[0, 7:] == UNKNOWN)] = 0
    weights, codons = weights[1:-1] - (weights[:-2] + weights[2:]) / 2, codons[1:-1]
    seen, went_on = np.zeros((2, len(CODONS)))
    for frame in range(3):
        sums = np.cumsum(weights[frame::3], dtype=float)
        is_clear = sums[FLANK_CODONS:] - sums[:-FLANK_CODONS] > CLEAR_FRAME
        before, after = is_clear[: -FLANK_CODONS - 1], is_clear[FLANK_CODONS + 1 :]
        between = codons[frame::3][FLANK_CODONS + 1 :][: len(before)]
        seen += np.bincount(between[before], minlength=len(CODONS))
        went_on += np.bincount(between[before & after], minlength=len(CODONS))
    shares = went_on / seen.clip(1)
    return seen, shares / max(float(np.median(shares)), 1e-9)
