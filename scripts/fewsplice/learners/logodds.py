"""Arithmetic on log-odds, where posteriors would saturate at 0 and 1."""

import numpy as np

# exp(-40) is lost beside 1 in double precision, and exp(-100) beside exp(-40).
_SURE, _NEGLIGIBLE = 40, 100


def probability(log_odds: np.ndarray) -> np.ndarray:
    small = np.exp(-np.abs(log_odds))
    return np.where(log_odds >= 0, 1, small) / (1 + small)


def mean_posterior(log_odds: np.ndarray) -> np.ndarray:
    """The log-odds of the mean posterior over the first axis."""
    # Beyond _SURE the rarer class's posterior is exp(-|log-odds|), so a column that lies wholly
    # out there can be moved in, and its result moved back.
    above = np.maximum(log_odds.min(axis=0) - _SURE, 0)
    below = np.minimum(log_odds.max(axis=0) + _SURE, 0)
    shift = above + below
    odds = log_odds - shift
    np.exp(odds.clip(-_NEGLIGIBLE, _NEGLIGIBLE, out=odds), out=odds)
    decoy = np.reciprocal(odds + 1)
    odds *= decoy
    return np.log(odds.sum(axis=0) / decoy.sum(axis=0)) + shift
