"""Methods as users write them, in a cell."""

from pathlib import Path

import numpy as np
import pytest

from fewsplice.files import read_json, save_array
from fewsplice.genome.dataset import dataset_from_genome
from fewsplice.methods.base import SiteClassifier
from fewsplice.methods.loading import build_method
from fewsplice.steps import adaptation_cell, adaptation_split

EXAMPLE = Path(__file__).parents[2] / "examples/weight_matrix.py"


class InScikitLearnsStyle(SiteClassifier):
    def __init__(self, column=59, **ignored):
        self.column = column

    def fit(self, X, y, **arguments):
        source, labels = arguments["source"]
        self.base_ = np.bincount(source[labels == 1, self.column]).argmax()
        return self

    def predict_proba(self, X):
        return (
            np.column_stack([X[:, self.column] != self.base_, X[:, self.column] == self.base_])
            * 1.0
        )


def test_a_subclass_with_fit_and_predict_proba_that_takes_any_keywords(small_sets, tmp_path):
    windows, labels, splits, record = (tmp_path / name for name in "wlsr")
    save_array(windows, small_sets["near"].windows)
    save_array(labels, small_sets["near"].labels)
    source = tmp_path / "source_windows", tmp_path / "source_labels"
    save_array(source[0], small_sets["source"].windows)
    save_array(source[1], small_sets["source"].labels)
    cell = {"target": "near", "size": 110}
    adaptation_split.main(splits, labels, **cell, folds=1, imbalance=10, seed=0)
    cell |= {"fold": 0, "features": "own", "settings": {}, "random_state": 0}
    location = f"{__name__}:InScikitLearnsStyle"
    adaptation_cell.main(record, windows, labels, splits, *source, location=location, **cell)
    assert read_json(record)["auprc"] > 1.5 / 11


@pytest.mark.parametrize("site", ["acceptor", "donor"])
def test_the_example_finds_either_kind_of_site(simulated, site):
    files = simulated / "near.fa", simulated / "near.gff3"
    data = dataset_from_genome(*files, site=site, imbalance=10, instances=1650)
    method = build_method(str(EXAMPLE), {"flank": 8}).fit(data.windows[::2], data.labels[::2])
    assert method.score(data.windows[1::2], data.labels[1::2]) > 0.5
