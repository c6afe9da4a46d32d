"""Equation 5.16: which features say as much about the class in the target as in the source."""

from collections.abc import Sequence

import numpy as np

from fewsplice.learners.lookup.design import Design, feature_sizes

RHO = 4.9e-324


def class_counts(design: Design, y: np.ndarray) -> np.ndarray:
    """`columns x (decoys, true sites)`, with the class totals in the last row."""
    return np.hstack([design.column_sums((y == label)[:, None].astype(float)) for label in (0, 1)])


def mutual_information(counts: np.ndarray, features: str) -> np.ndarray:
    """Between each categorical feature and the class, in nats, from unsmoothed `class_counts`."""
    joint, classes = counts[:-1], counts[-1]
    independent = joint.sum(axis=1, keepdims=True) * classes
    lift = np.divide(joint * classes.sum(), independent, out=np.ones_like(joint), where=joint > 0)
    sizes = feature_sizes(features)
    terms = (joint * np.log(lift)).sum(axis=1) / classes.sum()
    return np.add.reduceat(terms, np.cumsum(sizes) - sizes)


def kept_columns(
    source_counts: np.ndarray, target_counts: np.ndarray, features: str, kept: Sequence[float]
) -> np.ndarray:
    """A `columns x len(kept)` mask of the best-ranked share of the features, and the intercept."""
    source, target = (mutual_information(c, features) for c in (source_counts, target_counts))
    with np.errstate(over="ignore"):  # equal information ranks first, as infinity
        merit = source * target / (np.abs(source - target) + RHO)
    rank = np.argsort(np.argsort(-merit, kind="stable"))
    wanted = np.maximum(np.round(np.multiply(kept, len(rank))), 1)
    mask = np.repeat(rank[:, None] < wanted, feature_sizes(features), axis=0)
    return np.vstack([mask, np.ones(len(kept), bool)])
