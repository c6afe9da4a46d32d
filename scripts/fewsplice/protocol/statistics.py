"""t-tests over folds: paired, corrected for shared training data, and for equivalence."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

LEVEL = 0.05


def estimate(folds: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """For each group: the sum over its organisms of the mean `value`, with that sum's error.

    A row of `folds` is one fold of one organism. With one organism and a `test_share` of 0 this
    is the paired t-test. `test_share`, the size of a test fold over that of its training data,
    adds the correction of Nadeau and Bengio (2003) for folds that share training data. With the
    folds of several repeats as rows, it is Bouckaert and Frank's (2004) test for repeated folds.
    Organisms are independent, and get Welch and Satterthwaite's degrees of freedom.
    """
    # Rounded, so that float noise between equal values cannot pass for a consistent effect.
    rounded = folds.round({"value": 12})
    samples = rounded.groupby(by if "organism" in by else [*by, "organism"], sort=False)
    count, values = samples.size(), samples["value"]
    variance = (values.var() * (1 / count + samples["test_share"].mean())).fillna(np.inf)
    terms = {"effect": values.mean(), "variance": variance, "welch": variance**2 / (count - 1)}
    sums = pd.DataFrame(terms).groupby(by, sort=False).sum()
    # Where the error is zero or infinite, any degrees of freedom give the same answer.
    freedom = (sums["variance"] ** 2 / sums["welch"]).fillna(1)
    effect, error = sums["effect"].round(12), np.sqrt(sums["variance"])
    half_width = error * stdtrit(freedom, 1 - LEVEL / 2)
    found = pd.DataFrame({"effect": effect, "error": error, "freedom": freedom})
    return found.assign(low=effect - half_width, high=effect + half_width)


def p_value(found: pd.DataFrame, floor: ArrayLike = 0, ceiling: ArrayLike = np.inf) -> pd.Series:
    """Tests that each true effect is on the same side of `floor` and `ceiling` as its estimate.

    By default this is the two-tailed test against zero. Inside (-margin, margin) it is the
    equivalence test by two one-sided tests, each at half the level, to match the interval.
    """
    distance = np.minimum(abs(found["effect"] - floor), abs(found["effect"] - ceiling))
    return 2 * stdtr(found["freedom"], -(distance / found["error"]).fillna(0))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(np.asarray(p_values))
    stepped = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return adjusted
