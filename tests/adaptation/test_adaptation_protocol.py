import numpy as np
import pytest

from fewsplice.errors import InputError
from fewsplice.learners.metrics import auprc
from fewsplice.methods import DALRMix, make_method
from fewsplice.methods.base import SiteClassifier
from fewsplice.protocol.adaptation import source_rows, split_target
from fewsplice.protocol.splits import split_of
from fewsplice.protocol.trial import Trial
from fewsplice.protocol.tuning import tune_and_judge

SMALL_GRIDS = {
    "da_lr_mix": {},
    "da_lr_prior": {"lambda_target": [1, 100, 10_000]},
    "em_lr_both": {"alpha": [0.2, 0.8], "beta": 0.4, "kept": [0.2, 1]},
    "da_nb": {"alpha": [0.2, 0.8], "beta": 0.4, "kept": [0.2, 1], "max_rounds": 3},
    "da_svm": {"B": [0.01, 10], "C": 0.01},
}


def labels_of(true_sites, imbalance):
    return np.repeat(np.int8([1, 0]), [true_sites, true_sites * imbalance])


def splits(labels, size, folds=3, imbalance=99, seed=0):
    stored = split_target(
        labels, target="t", size=size, folds=folds, imbalance=imbalance, seed=seed
    )
    return [split_of(*stored, fold) for fold in range(folds)]


def test_a_full_set_has_the_sizes_of_the_thesis():
    labels = labels_of(1600, 99)
    for split in splits(labels, 6500):
        assert [len(rows) for rows in split] == [6500, 93_500, 20_000]
        assert [labels[rows].sum() for rows in split] == [65, 935, 200]
        # Where a window stands must say nothing of its class.
        assert np.flatnonzero(labels[split.unlabelled]).mean() == pytest.approx(46_750, rel=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_sizes_nest_and_test_folds_stay_apart(seed):
    rng = np.random.default_rng(seed)
    true_sites, imbalance, folds = map(int, rng.integers([60, 2, 2], [300, 30, 6]))
    labels = labels_of(true_sites, imbalance)
    sizes = np.sort(rng.choice(np.arange(2 * imbalance + 2, len(labels) // 2), 2, replace=False))
    small, large = (splits(labels, int(size), folds, imbalance, seed) for size in sizes)

    pool = {*small[0].labelled, *small[0].unlabelled}
    tested = np.concatenate([split.test for split in small])
    assert len(set(tested)) == len(tested) and pool.isdisjoint(tested)
    assert set(large[0].labelled) != set(large[1].labelled)
    for few, many in zip(small, large, strict=True):
        assert [len(few.labelled), len(many.labelled)] == sizes.tolist()
        assert set(few.labelled) <= set(many.labelled)
        assert {*many.labelled, *many.unlabelled} == pool
        assert np.array_equal(few.test, many.test)
        assert labels[few.test].sum() * (imbalance + 1) == len(few.test)


@pytest.mark.parametrize(("size", "labelled"), [(32_900, 32_900), (33_000, 0), (40_000, 0)])
def test_a_size_needs_to_leave_part_of_the_pool_unlabelled(size, labelled):
    assert len(splits(labels_of(529, 99), size)[0].labelled) == labelled


@pytest.mark.parametrize(("folds", "needed"), [(2, 3), (3, 6), (10, 25)])
def test_too_few_true_sites_are_refused_with_the_number_needed(folds, needed):
    with pytest.raises(InputError, match=f"has {needed - 1} true sites.*at least {needed}$"):
        splits(labels_of(needed - 1, 99), 100, folds)
    assert all(len(split.test) for split in splits(labels_of(needed, 99), 100, folds))


@pytest.mark.parametrize(("has", "used"), [(1200, 1000), (300, 300)])
def test_the_source_is_its_first_true_sites_and_their_decoys(has, used):
    rows = source_rows(labels_of(has, 99))
    assert np.array_equal(rows, np.r_[:used, has : has + 99 * used])


@pytest.fixture
def record_with_shuffled(small_sets, target_split, task):
    def record(method, tuning, rows=()):
        labels, rows = small_sets["near"].labels.copy(), np.array(rows, int)
        labels[rows] = np.random.default_rng(0).permutation(labels[rows])
        trial = Trial(small_sets["near"].windows, labels, target_split)
        return tune_and_judge(method, trial, tuning, source=task.source)

    return record


@pytest.mark.parametrize("tuning", ["validation", "budget"])
@pytest.mark.parametrize("name", SMALL_GRIDS)
def test_only_validation_uses_hidden_labels_and_nothing_uses_test_labels(
    record_with_shuffled, target_split, name, tuning
):
    plain, new_test, new_hidden = (
        record_with_shuffled(make_method(name, **SMALL_GRIDS[name]), tuning, rows)
        for rows in ((), target_split.test, target_split.unlabelled)
    )
    assert plain["chosen"] == max(plain["grid"], key=lambda point: point["auprc"])["settings"]
    assert new_test["auprc"] != plain["auprc"]
    assert (new_test["chosen"], new_test["grid"]) == (plain["chosen"], plain["grid"])
    assert (new_hidden["grid"] == plain["grid"]) == (tuning == "budget")


def test_validation_scores_each_point_on_the_unlabelled_windows(
    record_with_shuffled, small_sets, target_split, task
):
    point = record_with_shuffled(DALRMix(), "validation")["grid"][2]
    alone = DALRMix(**point["settings"]).fit(task.X, task.y, source=task.source)
    hidden = small_sets["near"].labels[target_split.unlabelled]
    expected = auprc(hidden, alone.decision_function(task.unlabelled))
    assert point["auprc"] == pytest.approx(expected, abs=1e-6)


def test_a_method_without_a_grid_gets_no_validation_labels(record_with_shuffled, task):
    class Spy(SiteClassifier):
        def _fit(self, windows, y, source):
            self.y_, self.source_ = y, source

        def _decision_function(self, windows):
            return windows[:, 59]

    spy = Spy()
    record = record_with_shuffled(spy, "validation")
    assert np.array_equal(spy.y_, task.y) and np.array_equal(spy.source_[0], task.source[0])
    assert (record["chosen"], record["grid"]) == ({}, [])
