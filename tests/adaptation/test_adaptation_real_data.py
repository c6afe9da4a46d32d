import numpy as np
import pytest

from benchmarks.cells import full_dataset
from fewsplice.methods import make_method
from fewsplice.protocol.adaptation import source_rows, split_target
from fewsplice.protocol.splits import split_of
from fewsplice.protocol.trial import Trial
from fewsplice.protocol.tuning import tune_and_judge


def test_from_worm_to_fly_the_mixture_beats_both_of_its_parts(real_data):
    worm, fly = (full_dataset(real_data, name) for name in ("c_elegans", "d_melanogaster"))
    rows = source_rows(worm.labels)
    source = worm.windows[rows], worm.labels[rows]
    splits = split_target(fly.labels, target="fly", size=16_000, folds=3, imbalance=99, seed=0)
    trials = [Trial(fly.windows, fly.labels, split_of(*splits, fold)) for fold in range(3)]
    lr_source, lr_target, mixture = (
        np.mean(
            [
                tune_and_judge(make_method(name), t, "validation", source=source)["auprc"]
                for t in trials
            ]
        )
        for name in ("lr_source", "lr_target", "da_lr_mix")
    )
    assert [lr_source, lr_target, mixture] == pytest.approx([0.32, 0.31, 0.40], abs=0.06)
    assert mixture > max(lr_source, lr_target)
