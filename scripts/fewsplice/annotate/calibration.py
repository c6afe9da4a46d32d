"""Turn a candidate's score and support into a probability over all of a genome's candidates.

The log-odds are the sum of a rising curve of each. With no labels the curves are the usual ones,
fitted to the training blocks of worm, fly, cress and fission yeast.

Labels bend them. Annotated genes do not say how common true sites are: genes are richer in them
than the genome is, and most genes may be unknown. So the curves are fitted to two things that hold
in any genome. The true sites are a sample of the genome's candidates, tilted by p, which gives the
curves their shape. And likely candidates lie mostly in genes, so the share of them that is true in
the annotated loci gives them their height.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fewsplice.dna import SITE_TYPES
from fewsplice.errors import InputError
from fewsplice.learners.logodds import probability

Scores = NDArray[np.float64]

SCORE_KNOTS = np.array([-60.0, -12, -6, -3, 0, 3, 6, 12])
# Support is taken as log-odds that level off at this much doubt.
LEAST_DOUBT = 1e-4
SUPPORT_KNOTS = np.array([np.log(LEAST_DOUBT), -6, -3, 0, 3, 6, -np.log(LEAST_DOUBT)])

# How far labels may be expected to move a slope, on the log scale, and a height.
SLOPE_SPREAD = 0.15
HEIGHT_SPREAD = 0.4
# A gene's sites err together, so fewer held-out sites than this count for less each. And among so
# few, one nested gene that is not annotated can be this share of the real sites.
FULLY_TRUSTED_SITES, MOST_UNLISTED = 1500, 0.05
# Above these log-odds, a candidate's are only this much higher for lying in a locus.
LIKELY = -1.0
LOCUS_BONUS = 0.4


@dataclass(frozen=True)
class Calibration:
    """Curves of log-odds for one type of site, given at their knots."""

    alone: Scores  # of the score, with no gene pass
    by_score: Scores
    by_support: Scores  # 0 where there is no support
    base_rate: float  # the genome's share of true sites

    def to_json(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, name: str, stored: Mapping[str, Any]) -> Self:
        curves = [np.array(stored[each], float) for each in ("alone", "by_score", "by_support")]
        shapes = [SCORE_KNOTS.shape, SCORE_KNOTS.shape, SUPPORT_KNOTS.shape]
        whole = [curve.shape for curve in curves] == shapes
        if not (whole and np.isfinite(np.hstack(curves)).all() and 0 < stored["base_rate"] < 1):
            raise InputError(f"the model's {name} calibration is damaged")
        return cls(curves[0], curves[1], curves[2], float(stored["base_rate"]))


Calibrations = Mapping[str, Calibration]

_ALONE = np.array([-26.0, -8.8, -5.5, -3.5, -0.4, 2.6, 3.4, 3.6])
_BY_SCORE = np.array([-26.0, -9.0, -5.65, -4.5, -3.9, -3.25, -3.1, -3.05])
_BY_SUPPORT = np.array([0.0, 1.55, 2.5, 4.05, 6.1, 7.25, 7.8])
_HEIGHTS = {"acceptor": (0.0, 0.0), "donor": (-0.5, -0.3), "gc_donor": (-0.25, -0.35)}
# Score and support both hold how dense genes are, so that counts twice unless it is taken out once.
_USUAL_CODING_SHARE, _CODING_SHARES_SEEN = 0.3, (0.19, 0.57)


def usual_calibrations(coding_share: float) -> dict[str, Calibration]:
    """For a compact genome of which this share codes for protein. `calibrate` sets base rates."""
    density = np.log(np.clip(coding_share, *_CODING_SHARES_SEEN) / _USUAL_CODING_SHARE)
    return {
        name: Calibration(_ALONE + alone, _BY_SCORE + supported - density, _BY_SUPPORT, np.nan)
        for name, (alone, supported) in _HEIGHTS.items()
    }


_NETWORK_ALONE = np.array([-26.0, -11.0, -6.0, -3.0, 0.0, 2.8, 4.3, 5.0])
_NETWORK_BY_SCORE = np.array([-26.0, -12.0, -6.5, -4.1, -2.85, -1.35, 0.3, 2.0])
_NETWORK_BY_SUPPORT = np.array([0.0, 1.3, 1.8, 2.95, 4.3, 5.4, 6.4])


def network_calibrations() -> dict[str, Calibration]:
    """A network has learnt each type's rate itself. These were fitted to human and fly."""
    usual = Calibration(_NETWORK_ALONE, _NETWORK_BY_SCORE, _NETWORK_BY_SUPPORT, np.nan)
    return dict.fromkeys(SITE_TYPES, usual)


class Outcomes(NamedTuple):
    """What the gene model made of some candidates."""

    types: np.ndarray
    log_odds: Scores
    support: Scores

    def rows(self, chosen: np.ndarray) -> "Outcomes":
        return Outcomes(*(column[chosen] for column in self))


def probabilities(
    calibrations: Calibrations, types: np.ndarray, log_odds: Scores, support: Scores | None = None
) -> Scores:
    """With no `support`, from the log-odds alone."""
    # One long curve holds every type's, side by side.
    shifts = 2 * np.ptp(SCORE_KNOTS) * np.arange(len(calibrations))
    knots = (shifts[:, None] + SCORE_KNOTS).ravel()
    curves = [each.alone if support is None else each.by_score for each in calibrations.values()]
    shifted = log_odds.clip(SCORE_KNOTS[0], SCORE_KNOTS[-1]) + shifts[types]
    total = np.interp(shifted, knots, np.concatenate(curves))
    if support is not None:
        supported = np.flatnonzero(support > LEAST_DOUBT**2)
        for number, each in enumerate(calibrations.values()):
            rows = supported[types[supported] == number]
            total[rows] += np.interp(_support_odds(support[rows]), SUPPORT_KNOTS, each.by_support)
    return 1 / (1 + np.exp(-total))


def calibrate(
    start: Calibrations, genome: Outcomes, true: Outcomes, decoys: Outcomes, least_rates: Scores
) -> dict[str, Calibration]:
    """Bend `start` to the held-out sites of whole loci, and find each type's base rate.

    `genome` is a random sample. `least_rates` are the shares of it that are known to be true.
    """
    if len(true.types):
        alone = _bent(start, genome, true, decoys, least_rates, with_support=False)
        start = _bent(alone, genome, true, decoys, least_rates, with_support=True)
    totals = np.bincount(genome.types, probabilities(start, *genome), minlength=len(SITE_TYPES))
    rates = totals / np.bincount(genome.types, minlength=len(SITE_TYPES)).clip(1)
    rates = np.maximum(rates, least_rates).clip(1e-9, 0.5)
    return {
        name: replace(each, base_rate=float(rate))
        for (name, each), rate in zip(start.items(), rates, strict=True)
    }


def _support_odds(support: Scores) -> Scores:
    return np.log((support + LEAST_DOUBT) / (1 - support.clip(0, 1) + LEAST_DOUBT))


def _bent(
    start: Calibrations,
    genome: Outcomes,
    true: Outcomes,
    decoys: Outcomes,
    least_rates: Scores,
    with_support: bool,
) -> dict[str, Calibration]:
    """All types share a factor for each slope. They share a height too, and each has its own."""
    from scipy.optimize import minimize  # `scan` has no use for it

    types, score_slopes = len(SITE_TYPES), len(SCORE_KNOTS) - 1

    def bend(parameters: Scores) -> dict[str, Calibration]:
        heights = HEIGHT_SPREAD * (parameters[0] + parameters[1 : 1 + types] / 2)
        factors = np.exp(SLOPE_SPREAD * parameters[1 + types :])
        bent = {}
        for (name, each), height in zip(start.items(), heights, strict=True):
            usual = each.by_score if with_support else each.alone
            curve = _steepened(usual, factors[:score_slopes], SCORE_KNOTS) + height
            if with_support:
                support = _steepened(each.by_support, factors[score_slopes:], SUPPORT_KNOTS)
                each = replace(each, by_score=curve + support[0], by_support=support - support[0])
            bent[name] = each if with_support else replace(each, alone=curve)
        return bent

    def chances(calibrations: Calibrations, cells: Outcomes) -> Scores:
        found = probabilities(calibrations, *(cells if with_support else cells[:2]))
        return found.clip(1e-30, 1 - 1e-9)

    cells, (genome_counts, true_counts, decoy_counts) = _histograms(genome, true, decoys)
    genome_shares = genome_counts / np.bincount(cells.types, genome_counts).clip(1)[cells.types]
    true_by_type = np.bincount(cells.types, true_counts, minlength=types)
    likely = chances(start, cells) > probability(np.array(LIKELY))
    weight = min(len(true.types) / FULLY_TRUSTED_SITES, 1)
    listed_share = 1 - MOST_UNLISTED * (1 - weight)

    def loss(parameters: Scores) -> float:
        p = chances(bend(parameters), cells)
        rates = np.bincount(cells.types, genome_shares * p, minlength=types) + 1e-12
        listed = listed_share * probability(np.log(p / (1 - p))[likely] + LOCUS_BONUS)
        shape = true_by_type @ np.log(rates) - true_counts @ np.log(p)
        height = -true_counts[likely] @ np.log(listed) - decoy_counts[likely] @ np.log1p(-listed)
        too_few = 100 * true_by_type @ np.log(least_rates / rates + 1e-12).clip(0) ** 2
        return float(weight * (shape + height) + too_few + parameters @ parameters / 2)

    size = 1 + types + score_slopes + with_support * (len(SUPPORT_KNOTS) - 1)
    return bend(minimize(loss, np.zeros(size), bounds=[(-15, 15)] * size).x)


def _steepened(curve: Scores, factors: Scores, knots: Scores) -> Scores:
    """The curve with each slope multiplied, and the same value at 0."""
    heights = np.cumsum([0, *np.diff(curve) * factors])
    return heights + np.interp(0, knots, curve - heights)


def _histograms(*groups: Outcomes) -> tuple[Outcomes, list[Scores]]:
    """Cells of like candidates, and how many of each group lie in each."""
    every = Outcomes(*map(np.concatenate, zip(*groups, strict=True)))
    # Quarter steps of both log-odds, which lie within 64 of 0.
    score_steps = np.rint(4 * every.log_odds.clip(-60, 60)).astype(int) + 256
    support_steps = np.rint(4 * _support_odds(every.support)).astype(int) + 64
    keys = (every.types.astype(int) * 512 + score_steps) * 128 + support_steps
    used = np.flatnonzero(np.bincount(keys))
    sizes = np.bincount(keys)[used]
    means = (np.bincount(keys, column)[used] / sizes for column in every[1:])
    by_group = np.split(keys, np.cumsum([len(group.types) for group in groups[:-1]]))
    counts = [np.bincount(own, minlength=used[-1] + 1)[used].astype(float) for own in by_group]
    return Outcomes(used // (512 * 128), *means), counts
