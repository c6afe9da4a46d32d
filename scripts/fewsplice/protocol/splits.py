"""A stored split: which rows of a data set are labelled, unlabelled or tested in each fold."""

from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fewsplice.files import save_array


class Role(IntEnum):
    LABELLED = 0
    UNLABELLED = 1
    TEST = 2
    UNUSED = 3


class Split(NamedTuple):
    """Rows of the data set, each part in the order in which a method receives it."""

    labelled: np.ndarray
    unlabelled: np.ndarray
    test: np.ndarray


def repeat_names(repeat: int) -> tuple[str | int, ...]:
    """What a repeat adds to the names of its random streams. The first adds nothing."""
    return ("repeat", repeat) if repeat else ()


def save_splits(path: Path, rows: np.ndarray, roles: np.ndarray) -> None:
    """Store `rows`, already shuffled across classes, with their `rows x folds` roles."""
    table = np.empty(len(rows), [("row", "<i4"), ("roles", "u1", (roles.shape[1],))])
    table["row"], table["roles"] = rows, roles
    save_array(path, table)


def split_of(rows: np.ndarray, roles: np.ndarray, fold: int) -> Split:
    role = roles[:, fold]
    return Split(
        rows[role == Role.LABELLED], rows[role == Role.UNLABELLED], rows[role == Role.TEST]
    )


def load_split(path: Path, fold: int) -> Split:
    table = np.load(path)
    return split_of(table["row"], table["roles"], fold)
