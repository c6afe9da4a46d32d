"""The test blocks and the training labels that every program in a comparison gets."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.cells import genome_files
from benchmarks.genome_data import Transcript, read_transcripts, write_fasta, write_gff
from fewsplice.annotate.split import BLOCK_LENGTH, PERIOD, in_test_block
from fewsplice.dna import Codes
from fewsplice.genome.fasta import read_contigs
from fewsplice.seeding import rng_for

# These learn from more than their own training blocks. The mouse is only ever tested on.
LABELS_OF = {"mouse": "human_chr20"}
MORE_LABELS = {"human_chr20": "human_chr19"}


class Stretch(NamedTuple):
    contig: str
    start: int
    end: int


@cache
def contigs_of(data: Path, organism: str) -> dict[str, Codes]:
    return dict(read_contigs(genome_files(data, organism)[0]))


@cache
def transcripts_of(data: Path, organism: str) -> list[Transcript]:
    return read_transcripts(genome_files(data, organism)[1])


def drawn_blocks(data: Path, organism: str, count: int, test: bool = True) -> list[Stretch]:
    """Whole blocks in a seeded order, so that a larger count only adds to them."""
    blocks = [
        Stretch(name, start, start + BLOCK_LENGTH)
        for name, codes in contigs_of(data, organism).items()
        for start in range(0, len(codes) - BLOCK_LENGTH + 1, BLOCK_LENGTH)
        if in_test_block(start) == test
    ]
    return [blocks[i] for i in rng_for(0, organism, "peers").permutation(len(blocks))[:count]]


def outside_test_blocks(transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
    """Each run of exons that no test block touches or divides."""

    def run_of(exon: np.ndarray) -> int | None:
        if in_test_block(exon[0]) or in_test_block(exon[1] - 1):
            return None
        return exon[0] // (PERIOD)

    for contig, strand, exons in transcripts:
        for run, own in groupby(exons, run_of):
            if run is not None:
                yield contig, strand, np.array(list(own))


def training_set(data: Path, organism: str) -> tuple[dict[str, Codes], list[Transcript]]:
    contigs = contigs_of(data, organism)
    transcripts = list(outside_test_blocks(transcripts_of(data, organism)))
    if more := MORE_LABELS.get(organism):
        return contigs | contigs_of(data, more), transcripts + transcripts_of(data, more)
    return contigs, transcripts


def write_training_set(data: Path, organism: str, folder: Path) -> tuple[Path, Path]:
    contigs, transcripts = training_set(data, organism)
    genome = write_fasta(folder / "training.fa", contigs.items())
    return genome, write_gff(folder / "training.gff3", transcripts)


def write_bed12(path: Path, transcripts: Iterable[Transcript]) -> Path:
    with path.open("w") as file:
        for number, (contig, strand, exons) in enumerate(transcripts):
            start, end = exons[0, 0], exons[-1, 1]
            sizes = ",".join(map(str, exons[:, 1] - exons[:, 0]))
            starts = ",".join(map(str, exons[:, 0] - start))
            columns = contig, start, end, f"t{number}", 0, ".+-"[strand], start, end, 0
            print(*columns, len(exons), sizes, starts, sep="\t", file=file)
    return path
