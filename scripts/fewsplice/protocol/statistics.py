"""t-tests over folds: paired, corrected for shared training data, and for equivalence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.05


@dataclass(frozen=True)
class Estimate:
    """A mean effect, its standard error, and the degrees of freedom of that error."""

    effect: float
    error: float
    freedom: float

    def interval(self) -> tuple[float, float]:
        half_width = self.error * float(stdtrit(self.freedom, 1 - LEVEL / 2))
        return self.effect - half_width, self.effect + half_width

    def p_value(self, null: float = 0.0) -> float:
        """Two-tailed."""
        if self.error == 0:
            return float(self.effect == null)
        return float(2 * stdtr(self.freedom, -abs(self.effect - null) / self.error))

    def p_value_for_range(self, low: float, high: float) -> float:
        """Tests that the true effect is on the same side of the range's ends as the estimate.

        For (0, inf) this is the two-tailed test against zero. Inside (-margin, margin) it is the
        equivalence test by two one-sided tests, each at half the level, to match `interval`.
        """
        return self.p_value(min(low, high, key=lambda end: abs(self.effect - end)))


def estimate(differences: Iterable[np.ndarray], test_to_training: float = 0.0) -> Estimate:
    """The sum of the means of independent samples, each holding one paired difference a fold.

    One sample gives the paired t-test. `test_to_training`, the size of a test fold over that of
    its training data, adds the correction of Nadeau and Bengio (2003) for folds that share
    training data. Several samples get Welch and Satterthwaite's degrees of freedom.
    """
    # Rounded, so that float noise between equal values cannot pass for a consistent effect.
    samples = [np.round(sample, 12) for sample in differences]
    effect = round(float(sum(sample.mean() for sample in samples)), 12)
    folds = np.array([len(sample) for sample in samples])
    if folds.min() < 2:
        return Estimate(effect, np.inf, 1.0)
    spread = np.array([(sample - sample[0]).var(ddof=1) for sample in samples])
    variances = spread * (1 / folds + test_to_training)
    if not variances.any():
        return Estimate(effect, 0.0, float((folds - 1).sum()))
    freedom = variances.sum() ** 2 / (variances**2 / (folds - 1)).sum()
    return Estimate(effect, float(np.sqrt(variances.sum())), float(freedom))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values)
    stepped = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return [float(p) for p in adjusted]
