"""Linear SVMs with squared hinge loss on single bases, solved exactly by the finite Newton method.

A base is coded as a corner of a tetrahedron. With a free intercept that gives the optimum of
one-hot columns, from three columns a position and not four. Products of corners are multiples of
a quarter, so the Gram matrix of the windows inside the margin can be updated with no rounding.
"""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from fewsplice.dna import WIDTH, Codes
from fewsplice.learners.lookup.design import Design

CORNERS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], np.float32) / 2
COEFFICIENTS = 3 * WIDTH + 1
# The Hessian of ½‖w‖², which leaves out the intercept.
RIDGE = np.diag(np.arange(COEFFICIENTS) < 3 * WIDTH).astype(float)
MAX_STEPS = 200
# Far beyond this, rounding in the Hessian would swamp the ridge.
LARGEST_COST = 10**6
_GRAM_BATCH = 4096


def one_hot_weights(coefficients: np.ndarray) -> np.ndarray:
    """One model's coefficients as a column of weights on the `1mer` design."""
    return np.append(coefficients[:-1].reshape(WIDTH, 3) @ CORNERS.T, coefficients[-1])[:, None]


class HingeLoss:
    """Σ max(0, 1 − sign·score)² over some windows. Its curvature carries over between fits."""

    def __init__(self, windows: Codes, y: np.ndarray) -> None:
        self.signs = np.where(y == 1, 1.0, -1.0)
        self._windows = windows
        self._design = Design(windows, "1mer")
        self._inside = np.zeros(len(windows), bool)
        self._gram = np.zeros((COEFFICIENTS, COEFFICIENTS))

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        return self._design.multiply(one_hot_weights(coefficients))[:, 0]

    def gradient(self, shortfalls: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(shortfalls > 0)
        pulls = -2 * self.signs[rows] * shortfalls[rows]
        sums = self._design.subset(rows).column_sums(pulls[:, None])
        return np.append(sums[:-1].reshape(WIDTH, 4) @ CORNERS, sums[-1])

    def hessian(self, shortfalls: np.ndarray) -> np.ndarray:
        inside = shortfalls > 0
        if (inside != self._inside).sum() > inside.sum():
            self._inside[:], self._gram[:] = False, 0
        for sign, changed in ((1, inside & ~self._inside), (-1, ~inside & self._inside)):
            rows = np.flatnonzero(changed)
            for first in range(0, len(rows), _GRAM_BATCH):
                batch = self._windows[rows[first : first + _GRAM_BATCH]]
                coded = np.ones((len(batch), COEFFICIENTS), np.float32)
                coded[:, :-1] = CORNERS.take(batch, axis=0).reshape(len(batch), -1)
                self._gram += sign * (coded.T @ coded)
        self._inside = inside
        return 2 * self._gram


class Term(NamedTuple):
    """`cost` x `loss`, at the `model`-th of the models whose coefficients stand end to end."""

    loss: HingeLoss
    cost: float
    model: int = 0

    @property
    def part(self) -> slice:
        return slice(self.model * COEFFICIENTS, (self.model + 1) * COEFFICIENTS)


def fit_svm(terms: Sequence[Term], penalty: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The coefficients w that minimise ½ wᵀ·penalty·w + the terms."""
    coefficients = start.copy()
    shortfalls = [1 - term.loss.signs * term.loss.scores(start[term.part]) for term in terms]
    for _ in range(MAX_STEPS):
        gradient, hessian = penalty @ coefficients, penalty.copy()
        for term, short in zip(terms, shortfalls, strict=True):
            gradient[term.part] += term.cost * term.loss.gradient(short)
            hessian[term.part, term.part] += term.cost * term.loss.hessian(short)
        # An intercept has no curvature while no window is inside its margin.
        hessian.flat[:: len(hessian) + 1] += 1e-12
        factor = cho_factor(hessian.T, overwrite_a=True, check_finite=False)
        step = -cho_solve(factor, gradient, check_finite=False)
        gains = [term.loss.signs * term.loss.scores(step[term.part]) for term in terms]
        pairs = list(zip(shortfalls, gains, strict=True))
        # If the same windows stay inside the margin, the quadratic model was the objective.
        if all(((short > 0) == (short > gain)).all() for short, gain in pairs):
            return coefficients + step
        pull = penalty @ step
        share = _best_share(terms, pairs, pull @ coefficients, pull @ step)
        coefficients += share * step
        if np.abs(step).max() < 1e-10:  # a window exactly on its margin can flip for ever
            break
        shortfalls = [short - share * gain for short, gain in pairs]
    else:
        warnings.warn("an SVM stopped short of its optimum", stacklevel=2)
    return coefficients


def _best_share(
    terms: Sequence[Term], pairs: list[tuple[np.ndarray, np.ndarray]], slope: float, bend: float
) -> float:
    """The share of a step at which the objective is lowest, by bisection on its derivative."""
    crossing = []
    for term, (short, gain) in zip(terms, pairs, strict=True):
        before, after = short > 0, short > gain
        steady, crosses = before & after, before != after
        slope -= 2 * term.cost * (short[steady] @ gain[steady])
        bend += 2 * term.cost * (gain[steady] @ gain[steady])
        crossing.append((2 * term.cost, short[crosses], gain[crosses]))
    low, high = 0.0, 1.0
    for _ in range(30):
        share = (low + high) / 2
        hinges = sum(cost * (np.maximum(s - share * g, 0) @ g) for cost, s, g in crossing)
        low, high = (share, high) if slope + share * bend < hinges else (low, share)
    return high
