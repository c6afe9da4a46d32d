"""Forward-backward over the links of both strands, which share only intergenic DNA."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.genes.grammar import GAPS, INTERGENIC, NEAR, OUTSIDE, TAIL_SCALES
from fewsplice.genemodel.genes.links import KERNELS, Links, find_links
from fewsplice.genemodel.genes.model import GeneStructure
from fewsplice.genemodel.stretches import Stretches

# The number of each of the minus strand's gaps, where the plus strand's keep their own.
_ON_MINUS = np.arange(len(GAPS)) + len(GAPS)
_ON_MINUS[INTERGENIC] = INTERGENIC


class Paths(NamedTuple):
    posteriors: list[np.ndarray]  # of each strand's links
    gap_counts: np.ndarray  # gap x length, if asked for
    log_weight: float  # of all paths, against DNA that is all intergenic


def gene_pass(
    genes: GeneStructure, stretches: Stretches, sites: Sequence[Sites], counting: bool = False
) -> tuple[list[Links], Paths]:
    links = [find_links(genes, *pair) for pair in zip(stretches.strands, sites, strict=True)]
    return links, weigh_paths(genes, stretches, links, counting)


def weigh_paths(
    genes: GeneStructure, stretches: Stretches, links: Sequence[Links], counting: bool = False
) -> Paths:
    plus, minus = links
    size, (firsts, lasts) = len(stretches.codes), stretches.bounds.T
    outside, between = np.full(len(firsts), OUTSIDE), np.full(len(firsts), INTERGENIC)
    starts = np.concatenate([plus.start, size - minus.end, firsts - 1, lasts + 1])
    ends = np.concatenate([plus.end, size - minus.start, firsts - 1, lasts + 1])
    before = np.concatenate([plus.before, _ON_MINUS[minus.after], outside, between])
    after = np.concatenate([plus.after, _ON_MINUS[minus.before], between, outside])
    weights = np.concatenate([plus.weight, minus.weight, np.zeros(2 * len(firsts))])
    # The links of both strands come first, then one into each stretch, and one out of each.
    entries = slice(len(plus.end) + len(minus.end), len(weights) - len(firsts))
    # A gene is on either strand.
    weights[: entries.start] -= np.log(2) * (np.append(plus.before, minus.before) == INTERGENIC)

    lengths = np.tile(genes.logs.gap_lengths, (2, 1))
    counts, unasked = np.zeros_like(lengths), np.empty(0)
    by_start, by_end = np.argsort(starts, kind="stable"), np.argsort(ends, kind="stable")
    mirrored = (-ends, -starts, after, before, weights), by_end[::-1].copy(), by_start[::-1].copy()
    departed = _arrivals(*mirrored, lengths, unasked, counts)
    totals = departed[entries]
    stretch_of_link = np.searchsorted(firsts - 1, starts, side="right") - 1
    onward = weights + departed - totals[stretch_of_link]
    forward = (starts, ends, before, after, weights), by_start, by_end
    arrived = _arrivals(*forward, lengths, onward if counting else unasked, counts)
    posteriors = np.split(np.exp(arrived + onward)[: entries.start], [len(plus.end)])
    return Paths(posteriors, counts[: len(GAPS)] + counts[len(GAPS) :], float(totals.sum()))


def _arrivals(
    links: tuple[np.ndarray, ...],
    by_start: np.ndarray,
    by_end: np.ndarray,
    lengths: np.ndarray,
    onward: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    gaps, ring = len(lengths), 2 << NEAR.bit_length()
    places, waiting = np.empty((gaps, ring), np.int64), np.empty((gaps, ring))
    oldest, newest = np.zeros((2, gaps), np.int64)
    merged = np.empty((gaps, len(TAIL_SCALES)))
    terms, columns = np.empty(ring), np.empty(ring, np.int64)
    space = places, waiting, oldest, newest, merged, terms, columns
    arrived = np.empty(len(by_start))
    KERNELS.arrivals(links, by_start, by_end, lengths, TAIL_SCALES, onward, counts, space, arrived)
    return arrived
