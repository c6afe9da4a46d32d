import numpy as np
import pytest

from fewsplice.dna import SITE_KINDS
from fewsplice.genome.dataset import dataset_from_genome
from fewsplice.methods.motif_em import MotifEM


@pytest.fixture(scope="session")
def few_labels(simulated):
    """For each kind of site: windows at 1:20, labels with four true sites shown, and the truth."""
    problems = {}
    for site in SITE_KINDS:
        files = simulated / "far.fa", simulated / "far.gff3"
        data = dataset_from_genome(*files, site=site, imbalance=20, instances=21 * 200)
        y = np.full(len(data.labels), -1)
        y[:4], y[-80:] = 1, 0
        problems[site] = data.windows, y, data.labels
    return problems


@pytest.fixture(scope="session")
def fitted(few_labels):
    return {site: MotifEM().fit(X, y) for site, (X, y, _) in few_labels.items()}


@pytest.fixture(scope="session")
def model(fitted):
    return fitted["acceptor"].model_
