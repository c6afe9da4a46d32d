from typing import NamedTuple

import numpy as np
import pytest

from fewsplice.protocol.adaptation import split_target
from fewsplice.protocol.splits import split_of
from fewsplice.protocol.trial import Trial


class Task(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    source: tuple
    X_test: np.ndarray

    @property
    def labelled(self):
        return self.X[self.y >= 0], self.y[self.y >= 0]

    @property
    def unlabelled(self):
        return self.X[self.y < 0]


@pytest.fixture(scope="session")
def target_split(small_sets):
    settings = {"target": "near", "size": 220, "folds": 3, "imbalance": 10, "seed": 0}
    return split_of(*split_target(small_sets["near"].labels, **settings), 0)


@pytest.fixture(scope="session")
def task(small_sets, target_split):
    """220 labelled and 803 unlabelled windows at 1:10, and a source of 1,650."""
    source, target = small_sets["source"], small_sets["near"]
    trial = Trial(target.windows, target.labels, target_split)
    return Task(trial.X, trial.y, (source.windows, source.labels), trial.X_test)
