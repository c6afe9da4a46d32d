"""Markov tables that use as much context as their counts support.

A table has one row for each chain and one column for each word. It holds the probability of the
word's last base given the bases before it.
"""

from collections.abc import Sequence

import numpy as np


def conditional(weights: np.ndarray) -> np.ndarray:
    """Scale the four words of each context to sum to one."""
    by_context = weights.reshape(len(weights), -1, 4)
    return (by_context / by_context.sum(axis=2, keepdims=True)).reshape(weights.shape)


def refine(prior: np.ndarray, counts: np.ndarray, caution: Sequence[float]) -> np.ndarray:
    """Correct `prior` towards `counts`: first single bases, then pairs, and so on.

    Words of k + 1 bases are scaled by observed over expected counts, with `caution[k]` added to
    both. So a rare word follows its shorter suffix, and one that the prior all but forbids, such
    as a stop codon in frame, stays rare.
    """
    table = prior
    context_counts = counts.reshape(len(counts), -1, 4).sum(axis=2).repeat(4, axis=1)
    for order, pseudocount in enumerate(caution):
        by_suffix = (len(counts), -1, 4 ** (order + 1))
        observed = counts.reshape(by_suffix).sum(axis=1, keepdims=True)
        expected = (context_counts * table).reshape(by_suffix).sum(axis=1, keepdims=True)
        corrected = table.reshape(by_suffix) * ((observed + pseudocount) / (expected + pseudocount))
        table = conditional(corrected.reshape(prior.shape))
    return table


def with_shorter_words(table: np.ndarray) -> np.ndarray:
    """The table as the trellis reads it: ratios to a uniform base, for words of every length."""
    rows, words = table.shape
    ratios = np.ones((rows, 2 * words))
    while words > 1:
        ratios[:, words : 2 * words] = 4 * table
        words //= 4
        table = table.reshape(rows, 4, words).mean(axis=1)
    return ratios


def chain_of(counts: np.ndarray, caution: Sequence[float]) -> np.ndarray:
    """One chain, from the counts of its words."""
    return refine(np.full((1, len(counts)), 0.25), counts[None], caution)


def shares(prior: np.ndarray, counts: np.ndarray, caution: float) -> np.ndarray:
    """Each row's counts as shares, with `caution` more from the prior, whose zeros stay zero."""
    smoothed = counts * (prior > 0) + caution * prior
    return smoothed / smoothed.sum(axis=1, keepdims=True)
