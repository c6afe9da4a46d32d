"""The protocol of Table 1: nested ratios, stratified folds and the label budgets."""

import numpy as np

from fewsplice.errors import InputError
from fewsplice.protocol.splits import Role, repeat_names
from fewsplice.seeding import rng_for


def resample(labels: np.ndarray, ratio: int) -> np.ndarray:
    """The rows at 1:`ratio`: all true sites and the first decoys, so that the ratios nest."""
    true_sites = np.flatnonzero(labels == 1)
    return np.concatenate([true_sites, np.flatnonzero(labels == 0)[: ratio * len(true_sites)]])


def labelled_true_sites(
    budget: str | float, training_true_sites: int, training_windows: int
) -> int:
    """`stated` labels 1% of the true sites, and `scaled` as many as 0.1% of all the windows.

    A number is the labelled share of each class, and so of the training windows.
    """
    if budget == "stated":
        count = training_true_sites // 100
    elif budget == "scaled":
        count = (training_windows + 500) // 1000
    else:
        count = round(float(budget) * training_true_sites)
    return min(max(count, 1), training_true_sites)


def split_into_folds(
    labels: np.ndarray,
    *,
    organism: str,
    ratio: int,
    budget: str | float,
    folds: int,
    seed: int,
    repeat: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """For resampled `labels`: an order that mixes the classes, and each row's role in each fold."""
    true_sites, decoys = np.flatnonzero(labels == 1), np.flatnonzero(labels == 0)
    if len(true_sites) < folds:
        raise InputError(
            f"{organism} has {len(true_sites)} true sites, but {folds} folds need at least {folds}"
        )
    # Each class is in random order already; dealing it out gives a window one fold at every ratio.
    fold_of = np.empty(len(labels), int)
    again = repeat_names(repeat)
    for name, rows in (("true sites", true_sites), ("decoys", decoys)):
        deals = np.tile(np.arange(folds), (len(rows) // folds + 1, 1))
        if repeat:  # each round of the deal goes in an order of its own
            deals = rng_for(seed, "folds", name, organism, *again).random(deals.shape).argsort()
        fold_of[rows] = deals.ravel()[: len(rows)]

    roles = np.full((len(labels), folds), Role.UNLABELLED, np.uint8)
    roles[np.arange(len(labels)), fold_of] = Role.TEST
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
            rng = rng_for(seed, "labelled", name, organism, fold, *again)
            roles[rng.permutation(rows)[:wanted], fold] = Role.LABELLED
    order = rng_for(seed, "order", organism, ratio, *again).permutation(len(labels))
    return order, roles[order]
