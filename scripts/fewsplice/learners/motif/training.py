"""Fit a gene model by stepwise expectation-maximisation, one sample of windows a round."""

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.motif.model import GeneModel
from fewsplice.learners.motif.scoring import expected_counts
from fewsplice.learners.motif.smoothing import refine
from fewsplice.learners.motif.trellis import CHAIN_WORDS, MOTIF_WORDS, Tables

# What a window's label does to the odds of its site; the last is for -1, unlabelled.
ODDS_BY_LABEL = np.array([0, 1e9, 1])
SAMPLE = 4000
TRUE_SAMPLE = 2000
FAST_ROUNDS = 8
CHAIN_CAUTION = (3, 10, 20, 40, 80)
MOTIF_CAUTION = (5, 20, 40)
MOVE_CAUTION = 1000
LANDING_CAUTION = 20
ANCHOR = 50


def sample(rows: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    return rows if len(rows) <= size else np.sort(rng.choice(rows, size, replace=False))


def train(
    model: GeneModel,
    prior: GeneModel,
    windows: Codes,
    y: np.ndarray,
    rest: np.ndarray,
    site: str,
    rounds: int,
    rng: np.random.Generator,
) -> GeneModel:
    groups = ((np.flatnonzero(y == 1), TRUE_SAMPLE), (rest, SAMPLE))
    means = [[np.zeros(table.shape) for table in model.tables] for _ in groups]
    for done in range(rounds):
        memory = 1 + max(done - FAST_ROUNDS, 0) / 2
        totals = [np.zeros(table.shape) for table in model.tables]
        for (rows, size), mean in zip(groups, means, strict=True):
            drawn = sample(rows, size, rng)
            counts = expected_counts(model, windows[drawn], site, ODDS_BY_LABEL[y[drawn]])
            for total, average, count in zip(totals, mean, counts, strict=True):
                average += (count / len(drawn) - average) / memory
                total += average * max(min(len(rows), size * (2 * memory - 1)), ANCHOR)
        model = _estimate(prior, Tables(*totals))
    return model


def _estimate(prior: GeneModel, counts: Tables) -> GeneModel:
    return GeneModel(
        _shares(prior.start, counts.start, LANDING_CAUTION),
        _shares(prior.moves, np.hstack([counts.step, counts.leave.T]), MOVE_CAUTION),
        _shares(prior.landings, counts.land, LANDING_CAUTION),
        refine(prior.chains, counts.chains[CHAIN_WORDS:].T, CHAIN_CAUTION),
        refine(prior.motifs, counts.motifs[:, MOTIF_WORDS:], MOTIF_CAUTION),
    )


def _shares(prior: np.ndarray, counts: np.ndarray, caution: float) -> np.ndarray:
    smoothed = counts * (prior > 0) + caution * prior
    return smoothed / smoothed.sum(axis=1, keepdims=True)
