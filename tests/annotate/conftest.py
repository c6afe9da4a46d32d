from types import SimpleNamespace

import pytest

from fewsplice.annotate.train import train
from fewsplice.steps import simulate


@pytest.fixture(scope="session")
def organism(tmp_path_factory):
    """A simulated genome of 60 genes, and a model trained on the first 10."""
    folder = tmp_path_factory.mktemp("organism")
    genome, annotation, few = folder / "genome.fa", folder / "all.gff3", folder / "few.gff3"
    simulate.main(genome, annotation, name="a", seed=0, genes=60, divergence=0.3)
    header, *genes = annotation.read_text().replace("\tgene\t", "\tregion\t").split("\tregion\t")
    few.write_text("\tgene\t".join([header, *genes[:10]]).rpartition("\n")[0] + "\n")
    model = train(genome, few)
    model.save(folder / "model")
    return SimpleNamespace(
        genome=genome, annotation=annotation, few=few, model=model, model_file=folder / "model"
    )
