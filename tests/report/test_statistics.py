import math

import numpy as np
import pytest
from scipy import stats

from fewsplice.protocol.statistics import estimate, holm


@pytest.mark.parametrize("folds", [2, 3, 10])
def test_one_sample_is_the_paired_t_test(folds):
    first, second = np.random.default_rng(folds).random((2, folds))
    found, expected = estimate([first - second]), stats.ttest_rel(first, second)
    assert found.p_value() == pytest.approx(expected.pvalue)
    assert found.interval() == pytest.approx(tuple(expected.confidence_interval()))


def test_two_samples_are_welchs_test():
    rng = np.random.default_rng(0)
    first, second = rng.normal(1, 1, 4), rng.normal(0, 3, 9)
    expected = stats.ttest_ind(first, second, equal_var=False)
    found = estimate([first, -second])
    assert (found.p_value(), found.freedom) == pytest.approx((expected.pvalue, expected.df))


def test_the_correction_widens_the_error_as_nadeau_and_bengio_say():
    differences = np.random.default_rng(0).normal(size=10)
    ratio = estimate([differences], 1 / 9).error / estimate([differences]).error
    assert ratio == pytest.approx(math.sqrt(1 + 10 / 9))


def test_equivalence_is_two_one_sided_tests():
    differences = np.random.default_rng(0).normal(0.01, 0.03, 10)
    above = stats.ttest_1samp(differences, -0.05, alternative="greater").pvalue
    below = stats.ttest_1samp(differences, 0.05, alternative="less").pvalue
    assert estimate([differences]).p_value_for_range(-0.05, 0.05) == pytest.approx(
        2 * max(above, below)
    )


@pytest.mark.parametrize("ends", [(0, math.inf), (-0.5, 0.5)])
def test_a_test_is_significant_exactly_when_the_interval_holds_no_end(ends):
    rng = np.random.default_rng(0)
    for _ in range(200):
        found = estimate(rng.normal(rng.normal(0, 0.3), 0.2, (3, 4)), 0.2)
        low, high = found.interval()
        assert (found.p_value_for_range(*ends) < 0.05) != any(low < end < high for end in ends)


def test_folds_without_spread():
    assert estimate([np.zeros(3)]).p_value() == 1
    assert estimate([np.full(3, 0.1 + 0.2 - 0.3)]).p_value() == 1
    assert estimate([np.full(3, 0.1)]).p_value() == 0
    assert estimate([np.full(3, 0.1)]).interval() == (0.1, 0.1)


def test_one_fold_decides_nothing():
    assert estimate([np.array([0.9])]).p_value() == 1


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []
