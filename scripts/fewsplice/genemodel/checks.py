"""Checks of a fit that need no labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from fewsplice.dna import UNKNOWN, WIDTH, Codes
from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.genes.grammar import CODON, EDGE, GAPS, INTRONS
from fewsplice.genemodel.genes.model import GeneStructure
from fewsplice.genemodel.genes.paths import gene_pass, weigh_paths
from fewsplice.genemodel.genetic_code import CODONS, can_stop, is_stop, likeliest_code
from fewsplice.genemodel.repeats import RepeatFinder
from fewsplice.genemodel.stretches import Stretches
from fewsplice.learners.encoding import kmer_codes

# A codon is judged by the reading frame in so many codons after it.
FLANK_CODONS = 40
CHECKED_BATCHES = 4
EAGER_STOP = 10.0
LEAST_SEEN = 30
# How strongly the frame goes on, against after the usual codon: a stop's most, a sense's least.
STOP_LIKE, SENSE_LIKE = 0.25, 0.35


class Census(NamedTuple):
    """What the gene pass expects of some DNA."""

    coding_bases: float  # outside repeats and gaps
    # Half for each end at a whole coding exon. One that a contig's end cuts says little of frames.
    introns: float
    # The log weight lost if each intron shifted the reading frame. Real introns keep the frame; a
    # pattern that EM mistook for them does not care.
    frame_evidence: float


def take_census(genes: GeneStructure, stretches: Stretches, sites: Sequence[Sites]) -> Census:
    links, paths = gene_pass(genes, stretches, sites)
    # A satellite with no stop codon passes for one long gene after another.
    is_repeat = RepeatFinder().find(stretches.codes)
    # A gap of N has none either, so an exon may run through it.
    unknown = np.flatnonzero(stretches.codes == UNKNOWN)
    plus, minus = links
    size = len(stretches.codes)
    forward_spans = (plus.start, plus.end), (size - minus.end, size - minus.start)
    coding_bases = introns = 0.0
    for own, posteriors, (start, end) in zip(links, paths.posteriors, forward_spans, strict=True):
        known = end - start - (np.searchsorted(unknown, end) - np.searchsorted(unknown, start))
        coding_bases += known @ (posteriors * ~is_repeat[(start + end) // 2 // WIDTH])
        whole_exons = (own.frame >= 0) & (own.opener != EDGE) & (own.closer != EDGE)
        for sites_at_end in (own.opener, own.closer):
            introns += posteriors[whole_exons & (sites_at_end >= 0)].sum() / 2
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
    if not (false_stops | missed_stops).any():
        return None
    faults = [
        f"{verb} {' and '.join(np.array(CODONS)[codons])}"
        for verb, codons in (("run through", false_stops), ("end at", missed_stops))
        if codons.any()
    ]
    better = likeliest_code(missed_stops, false_stops)
    advice = f"; try --genetic-code {better}" if better else ""
    return f"genes {', and '.join(faults)}, against genetic code {genes.genetic_code}{advice}"


def read_through(
    genes: GeneStructure, stretches: Stretches, doubtful: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How often each codon lies in or ends a likely reading frame, and how that frame goes on.

    The second is against the median codon. `doubtful` codons count neither for nor against it.
    """
    seen, onward = np.zeros((2, len(CODONS)))
    no_sites = Sites(np.empty(0, np.int64), np.empty(0, np.int8), np.empty(0))
    # Under a wrong code the reading frames are short, so those must count too.
    genes = replace(genes, evidence=genes.evidence._replace(stop_bias=EAGER_STOP))
    for batch in islice(stretches.batches(), CHECKED_BATCHES):
        links, paths = gene_pass(genes, batch, [no_sites, no_sites])
        for strand, own, posteriors in zip(batch.strands, links, paths.posteriors, strict=True):
            codons, weights = _frame_weights(genes, strand.codes, doubtful)
            frames = own.rows((posteriors > 0.5) & (own.opener == CODON))
            for start, end in zip(frames.start.tolist(), frames.end.tolist(), strict=True):
                sums = np.cumsum(weights[start : end + 3 * FLANK_CODONS : 3])
                inside = codons[start:end:3]
                seen += np.bincount(inside, minlength=len(CODONS))
                after = sums[FLANK_CODONS:] - sums[:-FLANK_CODONS]
                onward += np.bincount(inside, after, minlength=len(CODONS))
    means = onward / seen.clip(1)
    return seen, means / max(float(np.median(means)), 1e-9)


def _frame_weights(
    genes: GeneStructure, codes: Codes, doubtful: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The codon that starts at each base, and how much more it looks coding than its neighbours.

    The comparison cancels the DNA's composition.
    """
    padded = np.pad(np.where(codes < UNKNOWN, codes, 0), (5, 2))
    words = kmer_codes(padded[None], 6)[0]
    ratios = np.log(genes.coding / genes.background).astype(np.float32)
    codons = words[2:] % len(CODONS)
    weights = ratios[0, words[:-2]] + ratios[1, words[1:-1]] + ratios[2, words[2:]]
    weights[doubtful[codons] | (codes == UNKNOWN)] = 0
    return codons, weights - (np.roll(weights, 1) + np.roll(weights, -1)) / 2
