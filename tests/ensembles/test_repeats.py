import numpy as np
import pytest

from fewsplice.protocol.adaptation import split_target
from fewsplice.protocol.ensembles import resample, split_into_folds
from fewsplice.protocol.splits import split_of

LABELS = np.repeat([1, 0], [203, 2030])


def ensemble_folds(ratio=10, budget="stated", repeat=0):
    rows = resample(LABELS, ratio)
    names = {"organism": "a", "ratio": ratio, "budget": budget, "repeat": repeat}
    order, roles = split_into_folds(LABELS[rows], folds=4, seed=0, **names)
    return [split_of(rows[order], roles, fold) for fold in range(4)]


def test_a_repeat_deals_new_stratified_folds_that_still_nest_across_ratios():
    first, second, third = (ensemble_folds(repeat=repeat) for repeat in range(3))
    assert sorted(np.concatenate([fold.test for fold in second])) == list(range(len(LABELS)))
    assert {LABELS[fold.test].sum() for fold in second} == {50, 51}
    for other in (first, third):
        assert 0.15 < np.isin(second[0].test, other[0].test).mean() < 0.35
    for small, large in zip(ensemble_folds(ratio=3, repeat=1), second, strict=True):
        assert set(small.test) < set(large.test)


@pytest.mark.parametrize("share", [0.05, 0.5, 1])
def test_a_numeric_budget_is_the_labelled_share_and_budgets_nest(share):
    fold, least = ensemble_folds(budget=share)[0], ensemble_folds(budget=0.02)[0]
    training = len(fold.labelled) + len(fold.unlabelled)
    assert len(fold.labelled) / training == pytest.approx(share, abs=0.005)
    assert set(least.labelled) < set(fold.labelled)


def test_a_repeat_of_a_target_draws_a_new_pool_of_the_same_shape():
    names = {"target": "t", "size": 110, "folds": 3, "imbalance": 10, "seed": 0}
    first, second = (split_of(*split_target(LABELS, **names, repeat=r), 0) for r in range(2))
    for before, after in zip(first, second, strict=True):
        assert sorted(LABELS[before]) == sorted(LABELS[after])
        assert set(before) != set(after)
    assert len(set(np.concatenate(second))) == sum(map(len, second))
