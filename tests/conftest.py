import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """A folder with `<organism>/genome.fa.gz` and `<organism>/annotation.gff3.gz`."""
    folder = os.environ.get("FEWSPLICE_TEST_DATA")
    if not folder:
        pytest.skip("needs real genomes: set FEWSPLICE_TEST_DATA to their folder")
    return Path(folder).resolve()
