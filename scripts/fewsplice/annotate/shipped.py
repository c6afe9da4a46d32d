"""The model that comes with fewsplice, `mammal`."""

from pathlib import Path

from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.sampling import GenomeSample
from fewsplice.genemodel.spelling import likeness

MAMMAL_FILE = Path(__file__).with_name("mammal.model")

# Of human pieces of 50 kb, half have a likeness to human of .95 or more, and 2 in 100 under .6.
# No piece as long of worm, fly, cress or yeast reached .45.
SURELY_ALIKE, MAYBE_ALIKE = 0.8, 0.3


def load_mammal() -> SpliceModel:
    return SpliceModel.load(MAMMAL_FILE)


def likeness_to(model: SpliceModel, sample: GenomeSample) -> float:
    genes = model.gene_model.genes
    assert genes is not None
    return likeness(sample.examples.masked.codes, genes.background)
