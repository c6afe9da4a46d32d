"""Turn the gene model's log-odds into probabilities over all of a genome's candidates.

Annotated genes do not say how common true sites are: genes are richer in them than the genome is,
and most genes may be unknown. So the curve p(score) is fitted to two things that hold in any
genome. The true sites' scores are a sample of the genome's scores, tilted by p, which gives the
curve its shape. And candidates that score high lie mostly in genes, so the share of them that is
true in the annotated loci gives the curve its height. Its mean over the genome is the base rate.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fewsplice.learners.logodds import probability

Scores = NDArray[np.float64]

KNOTS = np.array([-60.0, -12, -6, -3, 0, 3, 6, 12])
# With few labels the curve stays near the one that worm, fly and cress genomes give: these
# slopes, and this value at score 0.
USUAL_SLOPES = np.array([0.22, 0.65, 0.85, 1.05, 1.0, 0.4, 0.25])
USUAL_MIDDLE = -0.6
SLOPE_SPREAD = 0.2
MIDDLE_SPREAD = 0.5
# Above this score, a candidate's log-odds is only this much higher for lying in a locus.
HIGH_SCORE = -2.0
LOCUS_BONUS = 0.4

_GRID = np.linspace(KNOTS[0], KNOTS[-1], 1441)


@dataclass(frozen=True)
class Calibration:
    """A rising curve, given by its log-odds at KNOTS, and the genome's share of true sites."""

    log_odds: Scores
    base_rate: float

    def probabilities(self, scores: Scores) -> Scores:
        return probability(np.interp(scores, KNOTS, self.log_odds))


def calibrate(true: Scores, decoys: Scores, genome: Scores, least_rate: float) -> Calibration:
    """Fit to the held-out scores of whole loci; a share `least_rate` is known to be true."""
    from scipy.optimize import minimize  # `scan` has no use for it

    true_counts, decoy_counts, genome_counts = map(_histogram, (true, decoys, genome))
    genome_shares = genome_counts / genome_counts.sum()
    high = _GRID > HIGH_SCORE

    def curve(parameters: Scores) -> Scores:
        rises = np.diff(KNOTS) * USUAL_SLOPES * np.exp(SLOPE_SPREAD * parameters[1:])
        heights = np.cumsum([0, *rises])
        return heights - np.interp(0, KNOTS, heights) + USUAL_MIDDLE + MIDDLE_SPREAD * parameters[0]

    def rate(parameters: Scores) -> float:
        return float(genome_shares @ probability(np.interp(_GRID, KNOTS, curve(parameters))))

    def loss(parameters: Scores) -> float:
        log_odds, share = np.interp(_GRID, KNOTS, curve(parameters)), rate(parameters)
        in_locus = log_odds[high] + LOCUS_BONUS
        return float(
            true_counts @ (np.logaddexp(0, -log_odds) + np.log(share))
            + true_counts[high] @ np.logaddexp(0, -in_locus)
            + decoy_counts[high] @ np.logaddexp(0, in_locus)
            + len(true) * 100 * max(np.log(least_rate / share), 0) ** 2
            + parameters @ parameters / 2
        )

    best = minimize(loss, np.zeros(len(KNOTS)), bounds=[(-8, 8)] * len(KNOTS)).x
    return Calibration(curve(best), max(rate(best), least_rate))


def _histogram(scores: Scores) -> NDArray[np.intp]:
    nearest = np.rint(np.interp(scores, _GRID[[0, -1]], [0, len(_GRID) - 1])).astype(int)
    return np.bincount(nearest, minlength=len(_GRID))
