"""Logistic regressions of labelled windows. Those of the source are shared among cells."""

from collections.abc import Sequence

import numpy as np

from fewsplice.dna import Codes
from fewsplice.learners.information import class_counts, kept_columns
from fewsplice.learners.logistic import fit_logistic, standardising_scale
from fewsplice.learners.lookup.design import Design

Labelled = tuple[Codes, np.ndarray]


def labelled_part(windows: Codes, y: np.ndarray) -> Labelled:
    return windows[y >= 0], y[y >= 0]


def fit_plain(data: Labelled, *, features: str, penalty: float, tolerance: float) -> np.ndarray:
    """The `columns x 1` weights, stacked on the scale that standardised those columns."""
    windows, y = data
    design = Design(windows, features)
    scale = standardising_scale(design)
    targets = y[:, None].astype(float)
    weights = fit_logistic(design, targets, scale, penalty=penalty, tolerance=tolerance)
    return np.stack([weights, scale])


def fit_filtered(
    source: Labelled,
    target: Labelled,
    *,
    features: str,
    kept: Sequence[float],
    penalty: float,
    tolerance: float,
) -> np.ndarray:
    """`columns x len(kept)` weights: the source, on each share of the features that 5.16 keeps."""
    windows, y = source
    design = Design(windows, features)
    target_counts = class_counts(Design(target[0], features), target[1])
    mask = kept_columns(class_counts(design, y), target_counts, features, kept)
    targets = np.repeat(y[:, None].astype(np.float32), len(kept), axis=1)
    scale = standardising_scale(design) * mask
    return fit_logistic(design, targets, scale, penalty=penalty, tolerance=tolerance)
