"""The first few of many values, without sorting them all."""

import numpy as np


def lowest(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` lowest values, in rising order; the earliest of equals wins."""
    if not count:
        return np.empty(0, np.intp)
    near = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return near[np.argsort(values[near], kind="stable")[:count]]
