"""Which unlabelled windows an ensemble's members take in one round."""

import numpy as np

# Exact ties are common, so rounding must decide neither a class nor a winner.
TOLERANCE = 1e-3
PICKS_PER_CLASS = 2


def confidences(log_odds: np.ndarray, labels: tuple[int, ...], unsure_partner: bool) -> np.ndarray:
    """Each learner's margin for each label, and 0 where it may not pick that window.

    `log_odds` is `learners x members x windows`; the result has `labels` as a new first axis.
    """
    result = np.empty((len(labels), *log_odds.shape), log_odds.dtype)
    for margins, label in zip(result, labels, strict=True):
        signed = log_odds if label else np.negative(log_odds, out=margins)
        agreeing = (signed > TOLERANCE).all(axis=0)
        np.multiply(signed, agreeing, out=margins)
        if unsure_partner:
            unsure = margins <= _median_of_positive(margins, agreeing.sum(axis=1)) + TOLERANCE
            margins *= unsure[::-1]
    return result


def _median_of_positive(margins: np.ndarray, counts: np.ndarray) -> np.ndarray:
    descending = np.sort(margins)[..., ::-1]
    members = np.arange(len(counts))
    middle = descending[:, members, (counts - 1) // 2] + descending[:, members, counts // 2]
    return middle[..., None] / 2


def pick_independently(confidence: np.ndarray) -> np.ndarray:
    """Every member's picks as `labels x 2 x members` windows, -1 for none. Spoils `confidence`."""
    labels, learners, members, _ = confidence.shape
    picks = np.empty((labels, PICKS_PER_CLASS, members), np.intp)
    for of_label, picked in zip(confidence, picks, strict=True):
        for turn in range(PICKS_PER_CLASS):
            margins = of_label[turn % learners]
            best = margins.max(axis=1)
            earliest = (margins >= best[:, None] - TOLERANCE).argmax(axis=1)
            picked[turn] = np.where(best > 0, earliest, -1)
            of_label[:, np.arange(members), earliest] *= best <= 0
    return picks


def pick_in_turn(confidence: np.ndarray) -> np.ndarray:
    """As `pick_independently`, but a window that one member took is closed to the later ones."""
    labels, learners, members, windows = confidence.shape
    picks = np.full((labels, PICKS_PER_CLASS, members), -1)
    free = np.ones(windows, confidence.dtype)
    for member in range(members):
        for label in range(labels):
            for turn in range(PICKS_PER_CLASS):
                margins = confidence[label, turn % learners, member] * free
                best = margins.item(margins.argmax())
                if best > 0:
                    earliest = (margins >= best - TOLERANCE).argmax()
                    picks[label, turn, member] = earliest
                    free[earliest] = 0
    return picks
