"""Weighted means of a few models' posteriors, for when the same models are mixed many ways."""

from collections.abc import Sequence

import numpy as np

# The largest log-odds at which the rarer class keeps full precision in a float64.
_LIMIT = 700


def posteriors(log_odds: np.ndarray) -> np.ndarray:
    """`(decoy, true site) x windows`. Neither is 1 minus the other, so neither saturates at 0."""
    both = np.empty((2, len(log_odds)))
    odds = np.exp(np.clip(log_odds, -_LIMIT, _LIMIT, dtype=float), out=both[1])
    odds *= np.reciprocal(1 + odds, out=both[0])
    return both


def mix(models: Sequence[np.ndarray], shares: Sequence[float]) -> np.ndarray:
    mean = shares[0] * models[0]
    for model, share in zip(models[1:], shares[1:], strict=True):
        if share:
            mean += share * model
    return mean


def mixed_log_odds(models: Sequence[np.ndarray], shares: Sequence[float]) -> np.ndarray:
    """The log-odds of the weighted mean of `models`, each a `(decoy, true site)` pair of arrays."""
    decoy, true_site = mix(models, shares)
    return np.log(true_site / decoy)
