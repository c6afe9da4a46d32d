import os
from pathlib import Path

import pytest

from fewsplice.genome.dataset import dataset_from_genome
from fewsplice.steps import simulate


@pytest.fixture(scope="session")
def real_data():
    """A folder with `<organism>/genome.fa.gz` and `<organism>/annotation.gff3.gz`."""
    folder = os.environ.get("FEWSPLICE_TEST_DATA")
    if not folder:
        pytest.skip("needs real genomes: set FEWSPLICE_TEST_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The folder of three small related genomes: `<name>.fa` and `<name>.gff3`."""
    folder = tmp_path_factory.mktemp("simulated")
    for name, divergence in (("source", 0.1), ("near", 0.2), ("far", 0.6)):
        files = folder / f"{name}.fa", folder / f"{name}.gff3"
        simulate.main(*files, name=name, seed=0, genes=60, divergence=divergence)
    return folder


@pytest.fixture(scope="session")
def small_sets(simulated):
    """For each simulated genome, a data set of 150 true sites at 1:10."""
    return {
        name: dataset_from_genome(
            simulated / f"{name}.fa", simulated / f"{name}.gff3", imbalance=10, instances=1650
        )
        for name in ("source", "near", "far")
    }
