"""Judge the ends of introns against the other sites near them.

A site's probability says whether any intron uses it, and is low throughout a UTR or a gene that the
model overlooks. Here someone has already seen an intron, and the question is whether its ends are
in the right places. So an end's mark is its share of the probability of all the sites around it.
The constants were settled on training blocks of worm, fly, cress and fission yeast.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.calibration import Scores
from fewsplice.annotate.candidates import Candidates, is_near
from fewsplice.dna import SITE_KINDS
from fewsplice.genome.annotation import MIN_INTRON_LENGTH
from fewsplice.genome.blocks import Positions

Mask = NDArray[np.bool_]

# An end's rivals are the sites of its kind within this many bases. That is less than the padding
# in a block, so no rival lies on another contig.
REACH = 60
# An end is seldom misplaced by much, so a rival's weight falls by e with each this many bases.
USUAL_SLIP = 20
# An end with no rival gets half marks at this probability.
LONE_PROBABILITY = 1e-4
# A rival is offered as the better end if it is this likely, and this many times as likely.
LEAST_BETTER, BETTER_RATIO = 0.1, 10


class Sites(NamedTuple):
    """Scored candidates of one block, under keys that `_keys` makes."""

    keys: Positions
    probabilities: Scores

    @classmethod
    def near(cls, found: Candidates, places: Positions) -> Self:
        """Those within REACH of one of the sorted places."""
        rows = is_near(found.positions, places, REACH)
        keys = _keys(found.kinds[rows], found.on_minus[rows], found.positions[rows])
        return cls(keys, found.probabilities[rows])

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        keys = np.concatenate([part.keys for part in parts])
        order = np.argsort(keys)
        return cls(keys[order], np.concatenate([part.probabilities for part in parts])[order])


class Ends(NamedTuple):
    """One end of each intron. Its probability is NaN if it is no candidate, by its spelling.

    `shifts` lead along the forward strand to a better end, and are 0 where there is none.
    """

    probabilities: Scores
    marks: Scores
    shifts: Positions


def judge_ends(sites: Sites, kind: str, starts: Positions, ends: Positions, on_minus: Mask) -> Ends:
    """Judge the donor, or the acceptor, of each intron; `sites` are joined ones."""
    is_left = on_minus == (kind == "acceptor")
    keys = _keys(SITE_KINDS.index(kind), on_minus, np.where(is_left, starts, ends - 2))
    # Each of two moved ends may take half of what the intron can spare.
    inward = np.clip((ends - starts - MIN_INTRON_LENGTH) // 2, 0, REACH)
    first = np.searchsorted(sites.keys, keys - np.where(is_left, REACH, inward))
    last = np.searchsorted(sites.keys, keys + np.where(is_left, inward, REACH), side="right")

    own = np.full(len(keys), np.nan)
    total, best = np.zeros(len(keys)), np.zeros(len(keys))
    best_shifts = np.zeros(len(keys), dtype=np.int64)
    for step in range((last - first).max(initial=0)):
        rows = np.flatnonzero(first + step < last)
        shifts = sites.keys[first[rows] + step] - keys[rows]
        probabilities = sites.probabilities[first[rows] + step]
        own[rows[shifts == 0]] = probabilities[shifts == 0]
        total[rows] += probabilities * np.exp(-abs(shifts) / USUAL_SLIP)
        wins = probabilities > best[rows]
        best[rows[wins]], best_shifts[rows[wins]] = probabilities[wins], shifts[wins]

    support = np.nan_to_num(own)
    is_better = best >= np.maximum(LEAST_BETTER, BETTER_RATIO * support)
    return Ends(own, support / (total + LONE_PROBABILITY), best_shifts * is_better)


def _keys(kinds: NDArray[np.int8] | int, on_minus: Mask, positions: Positions) -> Positions:
    """Sites of one kind and strand are neighbours in key order, as far apart as in the genome."""
    return (2 * kinds + on_minus.astype(np.int64) << 40) + positions
