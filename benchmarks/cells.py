"""Table 1's cells from real genomes, for the benchmarks that try methods on them."""

from functools import cache
from pathlib import Path

import numpy as np

from fewsplice.genome.dataset import Dataset, dataset_from_genome
from fewsplice.protocol.ensembles import resample, split_into_folds
from fewsplice.protocol.splits import split_of
from fewsplice.protocol.trial import Trial

FULL_SIZE_ORGANISMS = ("c_elegans", "d_melanogaster", "a_thaliana")


def genome_files(data: Path, organism: str) -> tuple[Path, Path]:
    return data / organism / "genome.fa.gz", data / organism / "annotation.gff3.gz"


@cache
def full_dataset(data: Path, organism: str, site: str = "acceptor") -> Dataset:
    return dataset_from_genome(*genome_files(data, organism), site=site, seed=0, instances=160_000)


def stated_splits(labels: np.ndarray, organism: str, ratio: int) -> tuple[np.ndarray, np.ndarray]:
    rows = resample(labels, ratio)
    order, roles = split_into_folds(
        labels[rows], organism=organism, ratio=ratio, budget="stated", folds=10, seed=0
    )
    return rows[order], roles


def trial_of(data: Path, organism: str, ratio: int, fold: int = 0) -> Trial:
    dataset = full_dataset(data, organism)
    split = split_of(*stated_splits(dataset.labels, organism, ratio), fold)
    return Trial(dataset.windows, dataset.labels, split)
