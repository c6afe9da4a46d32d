"""The protocol of Table 1: nested ratios, stratified folds and the label budgets."""

import numpy as np

from fewsplice.errors import InputError
from fewsplice.protocol.splits import LABELLED, TEST, UNLABELLED
from fewsplice.seeding import rng_for


def resample(labels: np.ndarray, ratio: int) -> np.ndarray:
    """The rows at 1:`ratio`: all true sites and the first decoys, so that the ratios nest."""
    true_sites = np.flatnonzero(labels == 1)
    return np.concatenate([true_sites, np.flatnonzero(labels == 0)[: ratio * len(true_sites)]])


def labelled_true_sites(budget: str, training_true_sites: int, training_windows: int) -> int:
    """`stated` labels 1% of the true sites; `scaled` as many as 0.1% of all the windows."""
    count = training_true_sites // 100 if budget == "stated" else (training_windows + 500) // 1000
    return min(max(count, 1), training_true_sites)


def split_into_folds(
    labels: np.ndarray, *, organism: str, ratio: int, budget: str, folds: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """For resampled `labels`: an order that mixes the classes, and each row's role in each fold."""
    true_sites, decoys = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
    if len(true_sites) < folds:
        raise InputError(
            f"{organism} has {len(true_sites)} true sites, but {folds} folds need at least {folds}"
        )
    # Each class is in random order already; dealing it out gives a window one fold at every ratio.
    fold_of = np.empty(len(labels), int)
    for rows in (true_sites, decoys):
        fold_of[rows] = np.arange(len(rows)) % folds

    roles = np.where(fold_of[:, None] == np.arange(folds), TEST, UNLABELLED).astype(np.uint8)
    for fold in range(folds):
        training_true, training_decoys = (r[fold_of[r] != fold] for r in (true_sites, decoys))
        count = labelled_true_sites(
            budget, len(training_true), len(training_true) + len(training_decoys)
        )
        # Seeded without the ratio and the budget, so that the labelled true sites nest across both.
        for name, rows, wanted in (
            ("true sites", training_true, count),
            ("decoys", training_decoys, count * ratio),
        ):
            rng = rng_for(seed, "labelled", name, organism, fold)
            roles[rng.permutation(rows)[:wanted], fold] = LABELLED
    order = rng_for(seed, "order", organism, ratio).permutation(len(labels))
    return order, roles[order]
