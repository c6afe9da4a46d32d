"""The scores that minimap2 and miniprot add to their own penalties for a splice site.

Those penalties already punish a weak flank and a GC. The model has seen both, so they are refunded.
The constants were settled on training blocks of worm, fly and cress, with `benchmarks.aligner`.
"""

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.calibration import Scores
from fewsplice.annotate.candidates import Candidates
from fewsplice.dna import SITE_KINDS, UNKNOWN, encode

# Lower ones are left out: both aligners give about this much to a site that is not listed.
LEAST_SCORE = -6


def minimap2_scores(found: Candidates) -> Scores:
    """Gentle, so that a read's own bases can overrule them at a rare or weak site.

    A read shows that a transcript is there, so the gene pass, which doubts UTRs, is left out.
    """
    scores = np.minimum(0.8 * _evidence(found, found.site_probabilities), 3)
    scores += np.where(found.is_gc, 5, 4 * _has_weak_flank(found))
    # A GC donor that the model rules out would lose to the GT inside its own motif.
    rows = np.flatnonzero(found.is_gc)
    for distance, letters in ((2, b"AG"), (4, b"G"), (5, b"T")):
        rows = rows[_reads(found, rows, distance, letters)]
    scores[rows] = np.maximum(scores[rows], 4)
    return scores


def miniprot_scores(found: Candidates) -> Scores:
    """Steeper, as miniprot's units are smaller, and with the gene pass: these sites are coding."""
    scores = np.minimum(2 * _evidence(found, found.probabilities) + 7, 14)
    return np.asarray(scores + np.where(found.is_gc, 10, 8 * _has_weak_flank(found)))


def _evidence(found: Candidates, probabilities: Scores) -> Scores:
    """The log of how much likelier each site is than an AG or a GT at random."""
    base_rates = np.array([found.model.calibrations[kind].base_rate for kind in SITE_KINDS])
    return np.asarray(np.log(probabilities / base_rates[found.kinds] + 1e-30))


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
