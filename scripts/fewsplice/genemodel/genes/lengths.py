"""Distributions of the lengths of exons and gaps."""

import numpy as np

from fewsplice.genemodel.genes.grammar import LONGEST_EXON, NEAR, TAIL_SCALES, Lengths

_STEP = 0.01  # of the grid of log lengths


def prior_exon(guess: Lengths, longest: int = LONGEST_EXON) -> np.ndarray:
    """The chance of each length from 0 up."""
    lengths = np.arange(longest).clip(1)
    density = np.exp(-0.5 * (np.log(lengths / guess.median) / guess.spread) ** 2) / lengths
    density[: guess.least] = 0
    return density / density.sum()


def prior_gap(guess: Lengths) -> np.ndarray:
    """The chance of each length under NEAR, and then of each tail."""
    density = prior_exon(guess, 100 * NEAR)
    tails = 1 / np.sqrt(TAIL_SCALES)
    return np.append(smoothed(density[:NEAR], guess), density[NEAR:].sum() * tails / tails.sum())


def smoothed(counts: np.ndarray, guess: Lengths) -> np.ndarray:
    """Counts by length, each spread over the lengths near it by a bell on the log scale."""
    if np.isinf(guess.smoothing):
        return np.full(len(counts), counts.mean())
    edges = np.log(np.arange(1, len(counts) + 1) - 0.5)
    grid = np.arange(edges[0], edges[-1] + _STEP, _STEP)
    on_grid = np.diff(np.interp(grid, edges, np.cumsum(counts) - counts[0]))
    reach = round(3 * guess.smoothing / _STEP)
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) * _STEP / guess.smoothing) ** 2)
    spread = np.convolve(np.pad(on_grid, reach, mode="symmetric"), bell / bell.sum(), "valid")
    return np.diff(np.interp(edges, grid, np.cumsum([0, *spread])), prepend=0).clip(0)
