"""Precision and recall, with tied scores taken as one group."""

import numpy as np

from fewsplice.errors import InputError

RECALL_GRID = np.arange(1, 51) / 50


def _precision_by_true_site(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The precision with each true site's score as the threshold, from the best down."""
    if np.isnan(scores).any():
        raise InputError("the scores hold NaN, so they cannot be ranked")
    true_scores = np.sort(scores[labels == 1])
    if not len(true_scores):
        raise InputError("auPRC needs at least one true site")
    true_above = len(true_scores) - np.searchsorted(true_scores, true_scores)
    all_above = len(scores) - np.searchsorted(np.sort(scores), true_scores)
    return (true_above / all_above)[::-1]


def auprc(labels: np.ndarray, scores: np.ndarray) -> float:
    """Average precision, as `sklearn.metrics.average_precision_score` defines it."""
    return float(_precision_by_true_site(labels, scores).mean())


def trapezoid_auprc(labels: np.ndarray, scores: np.ndarray) -> float:
    """The area under straight lines between the curve's points, from recall 0 at precision 1.

    It flatters tied scores, and is recorded only as another reading of the published Table 1.
    """
    order = np.argsort(-scores, kind="stable")
    last_of_tie = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    found = np.cumsum(labels[order] == 1)[last_of_tie]
    precision, recall = found / (last_of_tie + 1), found / found[-1]
    return float(np.trapezoid(np.append(1, precision), np.append(0, recall)))


def precision_at_recall(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The precision where recall first reaches each point of RECALL_GRID."""
    precision = _precision_by_true_site(labels, scores)
    return precision[np.ceil(RECALL_GRID * len(precision) - 1e-9).astype(int) - 1]
