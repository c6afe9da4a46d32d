import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewsplice.protocol.statistics import estimate, holm, p_value


def of(*samples, test_share=0):
    """One estimate, from an organism for each sample."""
    rows = [(0, name, value) for name, sample in enumerate(samples) for value in sample]
    folds = pd.DataFrame(rows, columns=["group", "organism", "value"])
    return estimate(folds.assign(test_share=test_share), ["group"])


def interval(found):
    return found["low"].item(), found["high"].item()


@pytest.mark.parametrize("folds", [2, 3, 10])
def test_one_sample_is_the_paired_t_test(folds):
    first, second = np.random.default_rng(folds).random((2, folds))
    found, expected = of(first - second), stats.ttest_rel(first, second)
    assert p_value(found).item() == pytest.approx(expected.pvalue)
    assert interval(found) == pytest.approx(tuple(expected.confidence_interval()))


def test_two_samples_are_welchs_test():
    rng = np.random.default_rng(0)
    first, second = rng.normal(1, 1, 4), rng.normal(0, 3, 9)
    expected = stats.ttest_ind(first, second, equal_var=False)
    found = of(first, -second)
    assert p_value(found).item() == pytest.approx(expected.pvalue)
    assert found["freedom"].item() == pytest.approx(expected.df)


def test_the_correction_widens_the_error_as_nadeau_and_bengio_say():
    differences = np.random.default_rng(0).normal(size=10)
    ratio = of(differences, test_share=1 / 9)["error"] / of(differences)["error"]
    assert ratio.item() == pytest.approx(math.sqrt(1 + 10 / 9))


def test_equivalence_is_two_one_sided_tests():
    differences = np.random.default_rng(0).normal(0.01, 0.03, 10)
    above = stats.ttest_1samp(differences, -0.05, alternative="greater").pvalue
    below = stats.ttest_1samp(differences, 0.05, alternative="less").pvalue
    assert p_value(of(differences), -0.05, 0.05).item() == pytest.approx(2 * max(above, below))


@pytest.mark.parametrize("ends", [(0, math.inf), (-0.5, 0.5)])
def test_a_test_is_significant_exactly_when_the_interval_holds_no_end(ends):
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product(map(range, (200, 3, 4)), names=["group", "organism", "fold"])
    values = rng.normal(rng.normal(0, 0.3, 200).repeat(12), 0.2)
    found = estimate(pd.DataFrame({"value": values, "test_share": 0.2}, index), ["group"])
    holds_an_end = sum((found["low"] < end) & (end < found["high"]) for end in ends) > 0
    assert 20 < holds_an_end.sum() < 180
    assert ((p_value(found, *ends) < 0.05) != holds_an_end).all()


def test_folds_without_spread():
    assert p_value(of([0, 0, 0])).item() == 1
    assert p_value(of([0.1 + 0.2 - 0.3] * 3)).item() == 1
    assert p_value(of([0.1] * 3)).item() == 0
    assert interval(of([0.1] * 3)) == (0.1, 0.1)


def test_one_fold_decides_nothing():
    assert p_value(of([0.9])).item() == p_value(of([0.9], [0.8], [0.7])).item() == 1


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]).tolist() == [1, 1]
