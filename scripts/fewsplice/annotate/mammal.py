"""Train the shipped model, `mammal`, on human chromosome 19 and three quarters of chromosome 20."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fewsplice.annotate.choice import Contest
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.sampling import sample_genome
from fewsplice.annotate.split import training_labels
from fewsplice.annotate.train import describe_file, origin_of
from fewsplice.genemodel.settings import Settings
from fewsplice.genome.annotation import read_annotation
from fewsplice.genome.blocks import Block
from fewsplice.genome.pairing import AnnotatedGenome, AnnotatedStrand
from fewsplice.genome.reading import FilePath

SETTINGS = Settings(
    labelled_bases=130_000_000,
    unlabelled_bases=16_000_000,
    held_out_sites=2500,
    most_steps=10_000,
)
CREDIT = (
    "Human chromosome 19 (GRCh38, Ensembl 91) and chromosome 20 (GRCh37, Ensembl 75) outside its "
    "test blocks. Sequence: the Genome Reference Consortium. Genes: Ensembl and GENCODE."
)


@dataclass
class _Joined:
    """Several annotated genomes, read as one."""

    parts: list[AnnotatedGenome]
    junctions_only: bool = False

    def __iter__(self) -> Iterator[tuple[Block, list[AnnotatedStrand]]]:
        for part in self.parts:
            yield from part


def train_mammal(
    whole: tuple[FilePath, FilePath],
    split: tuple[FilePath, FilePath],
    *,
    threads: int = 1,
    settings: Settings = SETTINGS,
) -> SpliceModel:
    """Each is a genome and its annotation. The test blocks of `split` give no labels."""
    labels = read_annotation(whole[1]), training_labels(read_annotation(split[1]))
    parts = [AnnotatedGenome(whole[0], labels[0]), AnnotatedGenome(split[0], labels[1])]
    sample = sample_genome(_Joined(parts), settings, seed=0)
    counts = parts[0].counts + parts[1].counts
    contest = Contest(sample, counts["bases"], settings, 0, threads)
    contest.try_own_fit(None)
    contest.try_new_network()
    origin = origin_of(contest, counts) | {
        "name": "mammal",
        "credit": CREDIT,
        "genome": {"name": "human chromosomes 19 and 20"},
        "genomes": [describe_file(genome) for genome, _ in (whole, split)],
        "annotation": [describe_file(annotation) for _, annotation in (whole, split)],
    }
    best = contest.best
    sites = np.unique(sample.site_hashes)
    return SpliceModel(best.gene_model, best.calibrations, sample.loci, sites, origin)
