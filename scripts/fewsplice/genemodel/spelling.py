"""Whether a genome is spelt like a model's: which bases it favours after which."""

import numpy as np

from fewsplice.dna import UNKNOWN, Codes

FREE_PARAMETERS = 45  # of a table of triplets, beyond its single bases


def likeness(codes: Codes, chain: np.ndarray) -> float:
    """The share of what two bases tell of the next in `codes` that a model's `chain` foresees.

    Each is taken relative to its own base composition, which varies along a chromosome.
    """
    own = _count_triplets(codes)
    theirs = _triplet_shares(chain)
    bases, shares = own.sum(axis=0) / own.sum(), own / own.sum()
    foreseen = theirs / theirs.sum(axis=0) * bases

    def gain(table: np.ndarray) -> float:
        return float(np.sum(shares * np.log(table / table.sum(axis=1, keepdims=True) / bases)))

    # A short piece fits its own table better than its genome would.
    by_chance = FREE_PARAMETERS / own.sum()
    return gain(foreseen) / max(gain(own) - by_chance, by_chance)


def _count_triplets(codes: Codes) -> np.ndarray:
    """On both strands, by the first two bases and the third."""
    letters = UNKNOWN + 1
    numbers = (codes[:-2] * letters + codes[1:-1]) * letters + codes[2:]
    counts = np.bincount(numbers, minlength=letters**3).reshape(letters, letters, letters)
    counts = counts[:UNKNOWN, :UNKNOWN, :UNKNOWN]
    return (counts + np.flip(counts).T).reshape(-1, 4) + 1e-3


def _triplet_shares(chain: np.ndarray) -> np.ndarray:
    """How common each triplet is in the DNA that a Markov chain writes."""
    steps = chain.reshape(-1, 4)
    words = np.full_like(steps, 1 / steps.size)
    for _ in range(50):
        words = words.reshape(4, -1).sum(axis=0)[:, None] * steps
    return words.reshape(-1, 16, 4).sum(axis=0)
