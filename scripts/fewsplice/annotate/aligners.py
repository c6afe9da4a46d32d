"""The scores that minimap2 and miniprot add to their own penalties for a splice site.

Those penalties already punish a weak flank and a GC. The model has seen both, so they are refunded.
The constants were settled on training blocks of worm, fly, cress and human.
"""

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.calibration import Scores
from fewsplice.annotate.candidates import Candidates
from fewsplice.dna import SITE_KINDS, UNKNOWN, encode

# About this share of the candidates in a transcript is true; a site is measured against it.
USUAL_PROBABILITY = 0.01
# This far below it, in nats, the model no longer tells sites apart. They are not listed, which
# leaves them to the aligner's own penalties. The refunds grow in over the next two nats.
LEAST_EVIDENCE, REFUND_RAMP = -4.5, 2
UNLISTED = -np.inf


def minimap2_scores(found: Candidates) -> Scores:
    """Gentle, so that a read's own bases can overrule them at a rare or weak site.

    A read shows that a transcript is there, so the gene pass, which doubts UTRs, is left out.
    """
    evidence = _evidence(found.site_probabilities)
    scores = np.minimum(0.8 * evidence, 3) + _refunds(found, evidence, weak_flank=4, gc=5)
    # A GC donor that the model rules out would lose to the GT inside its own motif.
    rows = np.flatnonzero(found.is_gc)
    for distance, letters in ((2, b"AG"), (4, b"G"), (5, b"T")):
        rows = rows[_reads(found, rows, distance, letters)]
    scores[rows] = np.maximum(scores[rows], 4)
    return scores


def miniprot_scores(found: Candidates) -> Scores:
    """Steeper, as miniprot's units are smaller, and with the gene pass: these sites are coding."""
    evidence = _evidence(found.probabilities)
    return np.minimum(2 * evidence + 7, 14) + _refunds(found, evidence, weak_flank=8, gc=10)


def _evidence(probabilities: Scores) -> Scores:
    evidence = np.log(probabilities / USUAL_PROBABILITY + 1e-30)
    return np.where(evidence < LEAST_EVIDENCE, UNLISTED, evidence)


def _refunds(found: Candidates, evidence: Scores, weak_flank: int, gc: int) -> Scores:
    share = np.clip((evidence - LEAST_EVIDENCE) / REFUND_RAMP, 0, 1)
    return np.asarray(share * np.where(found.is_gc, gc, weak_flank * _has_weak_flank(found)))


def _has_weak_flank(found: Candidates) -> NDArray[np.bool_]:
    """The aligners expect GT and then a purine, or a pyrimidine and then AG."""
    is_donor = found.kinds == SITE_KINDS.index("donor")
    rows = np.arange(len(is_donor))
    return ~np.where(is_donor, _reads(found, rows, 2, b"AG"), _reads(found, rows, -1, b"CT"))


def _reads(
    found: Candidates, rows: NDArray[np.intp], distance: int, letters: bytes
) -> NDArray[np.bool_]:
    """Whether one of the letters stands this far along its strand from a site's first base."""
    on_minus = found.on_minus[rows]
    bases = found.block.codes[found.positions[rows] + np.where(on_minus, 1 - distance, distance)]
    fits = np.zeros((2, UNKNOWN + 1), dtype=bool)
    fits[0, encode(letters)] = fits[1, 3 - encode(letters)] = True
    return np.asarray(fits[on_minus.view(np.uint8), bases])
