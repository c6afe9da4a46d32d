"""Ridge logistic regression on standardised one-hot columns, many models at once.

Each model minimises its summed log-loss + penalty·‖β‖², with a free intercept, by Newton steps
that conjugate gradients solve. Models are the columns of every array and do not affect each
other. Weights go in and out on the raw one-hot columns, the intercept in the last row.
"""

import warnings
from typing import NamedTuple

import numpy as np

from fewsplice.learners.lookup.design import Design

MAX_NEWTON_STEPS = 200
MAX_CG_STEPS = 500
MAX_HALVINGS = 30
# Conjugate gradients stop at this share of the gradient: the next Newton step corrects the rest.
FORCING = 0.05
# Windows with under this share of the mean curvature are left out of a single model's Hessian.
NEGLIGIBLE_CURVATURE = 1e-2
# With only one class the objective falls towards 0 for ever, so a share of it is no limit.
NO_LOSS = 1e-18
_CHUNK_VALUES = 32_768


def standardising_scale(design: Design, used: np.ndarray | None = None) -> np.ndarray:
    """1 / standard deviation of each column over the `used` windows; 0 for a constant column.

    Centring is left to the intercept, which is free.
    """
    counts = design.column_sums(np.ones((len(design), 1)) if used is None else used)
    deviation = np.sqrt(counts * (counts[-1] - counts)) / counts[-1]
    return np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 0)


def fit_logistic(
    design: Design,
    targets: np.ndarray,
    scale: np.ndarray,
    *,
    penalty: float,
    tolerance: float,
    used: np.ndarray | None = None,
    centre: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """The `columns x models` weights for `windows x models` targets between 0 and 1.

    A fractional target p is the window twice, weighted p and 1 − p. The arithmetic has the
    targets' precision. A column of `scale` 0 keeps its weight at `centre`, the point that the
    penalty pulls towards (default 0). `used` is 0 for the windows that a model leaves out.
    `tolerance` is the accepted excess of the objective over its minimum, as a share.
    """
    problem = _Problem(design, targets, scale, penalty, used, centre)
    point = problem.evaluate(problem.first_coefficients(start))
    running = np.ones(targets.shape[1], bool)
    for _ in range(MAX_NEWTON_STEPS):
        allowed = tolerance * point.objective + NO_LOSS
        step, gain = problem.newton_step(point, allowed, running)
        running &= gain > 0
        if not running.any():
            break
        point = problem.line_search(point, step * running, gain * running)
        running &= gain > allowed
        if not running.any():
            break
    else:
        warnings.warn("logistic regression stopped short of its tolerance", stacklevel=2)
    return problem.weights(point.coefficients)


class _Point(NamedTuple):
    coefficients: np.ndarray  # β, and the raw intercept in the last row
    objective: np.ndarray
    residuals: np.ndarray
    curvatures: np.ndarray


class _Problem:
    def __init__(
        self,
        design: Design,
        targets: np.ndarray,
        scale: np.ndarray,
        penalty: float,
        used: np.ndarray | None,
        centre: np.ndarray | None,
    ) -> None:
        self.design, self.targets, self.penalty, self.used = design, targets, float(penalty), used
        self.dtype = targets.dtype
        self.scale = np.empty((design.columns, targets.shape[1]), self.dtype)
        self.scale[:] = scale
        self.centre = 0.0 if centre is None else centre.astype(self.dtype)

    def weights(self, coefficients: np.ndarray) -> np.ndarray:
        weights = coefficients * self.scale + self.centre
        weights[-1] = coefficients[-1]
        return weights

    def first_coefficients(self, start: np.ndarray | None) -> np.ndarray:
        coefficients = np.zeros_like(self.scale)
        if start is None:
            used = np.ones_like(self.targets[:, :1]) if self.used is None else self.used
            true_sites = _dot(self.targets, used) + 0.5
            coefficients[-1] = np.log(true_sites / (used.sum(axis=0) + 1 - true_sites))
        else:
            np.divide(start - self.centre, self.scale, out=coefficients, where=self.scale > 0)
            coefficients[-1] = start[-1]
        return coefficients

    def evaluate(self, coefficients: np.ndarray) -> _Point:
        margins = self.design.multiply(self.weights(coefficients))
        residuals, curvatures = np.empty_like(margins), np.empty_like(margins)
        objective = self.penalty * _dot(coefficients[:-1], coefficients[:-1]).astype(np.float64)
        chunk = _CHUNK_VALUES // margins.shape[1] + 1
        for first in range(0, len(margins), chunk):
            rows = slice(first, first + chunk)
            terms = _log_loss(margins[rows], self.targets[rows])
            if self.used is not None:
                for term in terms:
                    term *= self.used[rows]
            losses, residuals[rows], curvatures[rows] = terms
            objective += np.einsum("ij->j", losses)
        return _Point(coefficients, objective, residuals, curvatures)

    def newton_step(
        self, point: _Point, allowed: np.ndarray, running: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The step, and the fall in the objective that it promises: 0 if none is needed."""
        design, curvatures = self._curved_part(point.curvatures)
        # Centring the columns on their curvature-weighted means uncouples the intercept, and
        # takes the largest eigenvalue out of the Hessian.
        sums = design.column_sums(curvatures)
        total = np.maximum(sums[-1], np.finfo(self.dtype).tiny ** 0.5)
        means = sums * self.scale / total
        slopes = self.design.column_sums(point.residuals)
        gradient = slopes * self.scale - means * slopes[-1]
        gradient[:-1] += 2 * self.penalty * point.coefficients[:-1]
        intercept_gain = slopes[-1] ** 2 / (2 * total)
        # No eigenvalue is under 2·penalty, which bounds what is left to gain.
        length, short_enough = _dot(gradient, gradient), 4 * self.penalty * allowed
        running = running & (length + 4 * self.penalty * intercept_gain > short_enough)
        goal = np.maximum(FORCING**2 * length, short_enough / 4)

        step, rest = np.zeros_like(gradient), -gradient
        direction, solving = rest.copy(), running & (length > goal)
        for _ in range(MAX_CG_STEPS):
            if not solving.any():
                break
            weights = direction * self.scale
            weights[-1] = -_dot(means, direction)
            margins = design.multiply(weights)
            margins *= curvatures
            product = design.column_sums(margins) * self.scale + 2 * self.penalty * direction
            distance = _ratio(length, _dot(direction, product), solving)
            step += distance * direction
            rest -= distance * product
            previous, length = length, _dot(rest, rest)
            solving &= length > goal
            direction = rest + _ratio(length, previous, solving) * direction
        gain = intercept_gain - _dot(gradient, step) / 2
        step[-1] = -slopes[-1] / total - _dot(means, step)
        return step, gain * running

    def _curved_part(self, curvatures: np.ndarray) -> tuple[Design, np.ndarray]:
        if curvatures.shape[1] == 1:
            rows = np.flatnonzero(curvatures >= NEGLIGIBLE_CURVATURE * curvatures.mean())
            if len(rows) < len(curvatures) / 2:
                return self.design.subset(rows), curvatures[rows]
        return self.design, curvatures

    def line_search(self, point: _Point, step: np.ndarray, gain: np.ndarray) -> _Point:
        """Halve each model's step until its objective falls."""
        rounding = 20 * np.finfo(self.dtype).eps * point.objective
        share = np.ones(len(gain), self.dtype)
        for _ in range(MAX_HALVINGS):
            trial = self.evaluate(point.coefficients + share * step)
            too_far = trial.objective > point.objective - 0.1 * share * gain + rounding
            if not too_far.any():
                break
            share[too_far] /= 2
        return trial


def _log_loss(margins: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, ...]:
    """The loss and its first two derivatives, accurate also where the posterior rounds to 1."""
    odds = np.exp(-np.abs(margins))
    likelier = 1 / (1 + odds)
    rarer = odds * likelier
    gap = ~np.signbit(margins) - targets
    return np.log1p(odds) + gap * margins, gap - np.copysign(rarer, margins), rarer * likelier


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)


def _ratio(above: np.ndarray, below: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros_like(above), where=wanted & (below > 0))
