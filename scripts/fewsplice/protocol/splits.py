"""A stored split: which rows of a data set are labelled, unlabelled or tested in each fold."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fewsplice.files import save_array

LABELLED, UNLABELLED, TEST, UNUSED = range(4)


class Split(NamedTuple):
    """Rows of the data set, each part in the order in which a method receives it."""

    labelled: np.ndarray
    unlabelled: np.ndarray
    test: np.ndarray


def save_splits(path: Path, rows: np.ndarray, roles: np.ndarray) -> None:
    """Store `rows`, already shuffled across classes, with their `rows x folds` roles."""
    table = np.empty(len(rows), [("row", "<i4"), ("roles", "u1", (roles.shape[1],))])
    table["row"], table["roles"] = rows, roles
    save_array(path, table)


def split_of(rows: np.ndarray, roles: np.ndarray, fold: int) -> Split:
    return Split(*(rows[roles[:, fold] == role] for role in (LABELLED, UNLABELLED, TEST)))


def load_split(path: Path, fold: int) -> Split:
    table = np.load(path)
    return split_of(table["row"], table["roles"], fold)
