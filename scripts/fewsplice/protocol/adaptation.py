"""The protocol of Table 5.4: one pool, a test set for each fold, and nested labelled sets."""

from pathlib import Path

import numpy as np

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.protocol.splits import Role, repeat_names
from fewsplice.seeding import rng_for

SOURCE_TRUE_SITES = 1000
POOL_EIGHTHS = 5
# The feature set of a method that takes none of the study's, and so has a single row.
OWN_FEATURES = "own"


def source_rows(labels: np.ndarray) -> np.ndarray:
    """The source's first 1,000 true sites, or all it has, and as large a share of its decoys."""
    true_sites, decoys = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
    count = min(SOURCE_TRUE_SITES, len(true_sites))
    return np.concatenate([true_sites[:count], decoys[: count * len(decoys) // len(true_sites)]])


def load_source(windows: Path, labels: Path) -> tuple[Codes, np.ndarray]:
    y = np.load(labels)
    rows = source_rows(y)
    return np.load(windows, mmap_mode="r")[rows], y[rows]


def split_target(
    labels: np.ndarray,
    *,
    target: str,
    size: int,
    folds: int,
    imbalance: int,
    seed: int,
    repeat: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows in an order that mixes the classes, and each row's role in each fold.

    If the pool cannot supply `size` labelled windows, no row is labelled.
    """
    true_sites, decoys = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
    pooled = len(true_sites) * POOL_EIGHTHS // 8
    tested = (len(true_sites) - pooled) // folds
    if not tested or not pooled:
        needed = max(8 * (folds - 1) // (8 - POOL_EIGHTHS) + 1, 2)
        raise InputError(
            f"{target} has {len(true_sites)} true sites, "
            f"but a pool and {folds} test folds need at least {needed}"
        )
    labelled_true = max(size // (imbalance + 1), 1)
    labelled_decoys = size - labelled_true
    # Some of each class must stay unlabelled: there is nothing else to learn from or validate on.
    supplied = labelled_true < pooled and 0 < labelled_decoys < pooled * imbalance

    roles = np.full((len(labels), folds), Role.UNUSED, np.uint8)
    again = repeat_names(repeat)
    for name, rows, per_true_site, wanted in (
        ("true sites", true_sites, 1, labelled_true),
        ("decoys", decoys, imbalance, labelled_decoys),
    ):
        if repeat:  # the first takes the data set's own order, which is random already
            rows = rng_for(seed, "adaptation", "pool", name, target, *again).permutation(rows)
        pool, rest = np.split(rows, [pooled * per_true_site])
        roles[pool] = Role.UNLABELLED
        for fold in range(folds):
            roles[rest[fold * tested * per_true_site :][: tested * per_true_site], fold] = Role.TEST
            if supplied:
                # Seeded without the size, so that a fold's labelled sets nest.
                rng = rng_for(seed, "adaptation", "labelled", name, target, fold, *again)
                roles[rng.permutation(pool)[:wanted], fold] = Role.LABELLED
    order = rng_for(seed, "adaptation", "order", target, *again).permutation(len(labels))
    return order, roles[order]
