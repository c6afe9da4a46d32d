import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewsplice.errors import InputError
from fewsplice.methods import make_method
from fewsplice.protocol.ensembles import labelled_true_sites, resample, split_into_folds
from fewsplice.protocol.splits import split_of
from fewsplice.protocol.trial import Trial

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)
grids = given(
    true_sites=st.integers(10, 450),
    ratio=st.integers(1, 20),
    folds=st.integers(2, 10),
    budget=st.sampled_from(["stated", "scaled"]),
)


def labels_of(true_sites, imbalance=30):
    return np.repeat(np.int8([1, 0]), [true_sites, true_sites * imbalance])


def splits_of(labels, ratio, folds, budget="stated"):
    rows = resample(labels, ratio)
    order, roles = split_into_folds(
        labels[rows], organism="worm", ratio=ratio, budget=budget, folds=folds, seed=0
    )
    return [split_of(rows[order], roles, fold) for fold in range(folds)]


@seeded
@grids
def test_ratios_nest_and_a_window_keeps_its_fold(true_sites, ratio, folds, budget):
    labels = labels_of(true_sites)
    assert len(resample(labels, ratio)) == true_sites * (ratio + 1)
    milder, harsher = (splits_of(labels, r, folds, budget) for r in (ratio, ratio + 7))
    for mild, harsh in zip(milder, harsher, strict=True):
        assert set(mild.test) < set(harsh.test)


@seeded
@grids
def test_folds_partition_and_no_window_is_in_training_and_test(true_sites, ratio, folds, budget):
    labels = labels_of(true_sites)
    rows = resample(labels, ratio).tolist()
    splits = splits_of(labels, ratio, folds, budget)
    assert sorted(np.concatenate([split.test for split in splits])) == rows
    assert np.ptp([labels[split.test].sum() for split in splits]) <= 1
    for split in splits:
        assert sorted(np.concatenate(split)) == rows


@seeded
@grids
def test_the_budget_holds(true_sites, ratio, folds, budget):
    labels = labels_of(true_sites)
    for split in splits_of(labels, ratio, folds, budget):
        training = labels[np.r_[split.labelled, split.unlabelled]]
        labelled = labels[split.labelled].sum()
        assert len(split.labelled) == labelled * (ratio + 1)
        if budget == "stated":
            assert labelled == max(training.sum() // 100, 1)
        else:
            assert abs(labelled - max(len(training) / 1000, 1)) <= 0.5


@pytest.mark.parametrize(
    ("budget", "true_sites", "ratio", "expected"),
    [
        ("stated", 1440, 99, 14),
        ("stated", 1080, 5, 10),
        ("scaled", 1440, 5, 9),
        ("scaled", 1440, 99, 144),
    ],
)
def test_budgets_at_full_size(budget, true_sites, ratio, expected):
    assert labelled_true_sites(budget, true_sites, true_sites * (ratio + 1)) == expected


def test_a_rows_position_says_nothing_of_its_class():
    labels = labels_of(1600)
    for split in splits_of(labels, 10, 3):
        for rows in (split.unlabelled, split.test):
            correlation = np.corrcoef(np.arange(len(rows)), labels[rows])[0, 1]
            assert abs(correlation) < 4 / np.sqrt(len(rows))


@pytest.mark.parametrize("name", ["LBE", "CTEO", "STEP", "CTEOD", "STEPD", "motif_em"])
def test_shuffling_the_hidden_labels_changes_no_score(small_sets, name):
    data = small_sets["near"]
    split = splits_of(data.labels, 5, 3)[0]
    shuffled = data.labels.copy()
    hidden = np.r_[split.unlabelled, split.test]
    shuffled[hidden] = np.random.default_rng(0).permutation(shuffled[hidden])
    trials = [Trial(data.windows, labels, split) for labels in (data.labels, shuffled)]
    methods = [make_method(name).fit(trial.X, trial.y) for trial in trials]
    np.testing.assert_array_equal(*(m.decision_function(trials[0].X_test) for m in methods))
    assert trials[0].judge(methods[0])["auprc"] != trials[1].judge(methods[1])["auprc"]


def test_too_few_true_sites_for_the_folds():
    with pytest.raises(InputError, match="worm has 7 true sites, but 10 folds need at least 10"):
        splits_of(labels_of(7), 5, 10)
