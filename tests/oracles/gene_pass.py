"""The gene pass written plainly: every reading frame by search, and every pair of links weighed."""

import re

import numpy as np
from Bio.Data.CodonTable import unambiguous_dna_by_id
from scipy.special import logsumexp

from fewsplice.genemodel.genes.grammar import (
    GAPS,
    INTERGENIC,
    LENGTHS_OF_GAP,
    NEAR,
    TAIL_SCALES,
)


def reading_frames(text, acceptors, donors, genetic_code):
    """Each exon of 3 bases or more: start, end, bases of a codon before it, what opens and closes.

    `acceptors` are the places where an exon may begin, and `donors` where one may end.
    """
    table = unambiguous_dna_by_id[genetic_code]
    openers = [(0, phase, "edge") for phase in range(3)]
    openers += [(place, phase, "site") for place in acceptors for phase in range(3)]
    openers += [(match.start(), 0, "codon") for match in re.finditer("ATG", text)]
    for start, phase, opener in openers:
        for end in range(start + 3, len(text) + 1):
            codon = text[end - 3 : end] if (phase + end - start) % 3 == 0 else None
            if codon in table.stop_codons:
                yield start, end, phase, opener, "codon"
                if codon not in table.forward_table:  # in a few codes it is sense as well
                    break
            if end in donors:
                yield start, end, phase, opener, "site"
            if end == len(text):
                yield start, end, phase, opener, "edge"


def forward_backward(genes, plus, minus, size, first, last):
    """For the links of one stretch: their posteriors, the gaps' expected lengths, the log weight.

    The minus strand's links are in its own coordinates, which count from the end of `size` bases.
    """
    # A row is a start, an end, the gaps on the left and right, the strand and the weight.
    rows = [(first - 1, first - 1, -1, INTERGENIC, 1, 0.0)]
    for strand, links in ((1, plus), (-1, minus)):
        for start, end, before, after, weight in zip(*links[:5], strict=True):
            if before == INTERGENIC:  # a new gene takes one strand of the two
                weight += np.log(0.5)
            if strand < 0:
                start, end, before, after = size - end, size - start, after, before
            rows.append((start, end, before, after, strand, weight))
    rows.append((last + 1, last + 1, INTERGENIC, -1, 1, 0.0))
    starts, ends, left, right, strands, weights = map(np.array, zip(*rows, strict=True))

    steps = []  # each link, those that may come just before it, and the gaps between
    for link in np.argsort(starts)[1:]:
        same_gene = (strands == strands[link]) | (left[link] == INTERGENIC)
        earlier = np.flatnonzero((ends < starts[link]) & (right == left[link]) & same_gene)
        if len(earlier):
            steps.append((link, earlier, *_gaps(genes, left[link], starts[link] - ends[earlier])))

    forward, backward = np.full((2, len(rows)), -np.inf)
    forward[0] = backward[-1] = 0
    for link, earlier, _, ways in steps:
        forward[link] = weights[link] + logsumexp(forward[earlier, None] + ways)
    total = forward[-1]
    counts = np.zeros((len(GAPS), NEAR + len(TAIL_SCALES)))
    for link, earlier, columns, ways in reversed(steps):
        onward = ways + weights[link] + backward[link]
        backward[earlier] = np.logaddexp(backward[earlier], np.logaddexp.reduce(onward, axis=1))
        np.add.at(counts[left[link]], columns, np.exp(forward[earlier, None] + onward - total))
    return np.exp(forward + backward - total)[1:-1], counts, total


def _gaps(genes, gap, lengths):
    """For each length, the columns of the gap's table that can give it, and their log chances."""
    chances = genes.gap_lengths[LENGTHS_OF_GAP[gap]] + 1e-30
    lengths, tails = lengths[:, None], np.arange(len(TAIL_SCALES))
    columns = np.where(lengths < NEAR, lengths, NEAR + tails)
    near = np.where(tails == 0, 0, -np.inf)
    far = -(lengths - NEAR) / TAIL_SCALES - np.log(TAIL_SCALES)
    return columns, np.log(chances[columns]) + np.where(lengths < NEAR, near, far)
