"""Arithmetic on log-odds, where posteriors would saturate at 0 and 1."""

import numpy as np


def probability(log_odds: np.ndarray) -> np.ndarray:
    small = np.exp(-np.abs(log_odds))
    return np.where(log_odds >= 0, 1, small) / (1 + small)


def mean_posterior(log_odds: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """The log-odds of the weighted mean posterior over the last axis."""
    tail = np.log1p(np.exp(-np.abs(log_odds)))
    log_true = np.minimum(log_odds, 0) - tail
    return _log_sum(log_true, weights) - _log_sum(log_true - log_odds, weights)


def _log_sum(logs: np.ndarray, weights: np.ndarray | float) -> np.ndarray:
    logs = logs + np.log(weights, dtype=logs.dtype)
    top = logs.max(axis=-1, keepdims=True)
    return np.log(np.exp(logs - top).sum(axis=-1)) + top[..., 0]
