"""The project's one split of a genome: every fourth 250 kb of each contig is for testing."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fewsplice.errors import InputError
from fewsplice.genome.annotation import Annotation, AnnotationFile
from fewsplice.genome.blocks import Positions
from fewsplice.genome.intervals import INTERVAL, Intervals, merge

BLOCK_LENGTH = 250_000
PERIOD = 4 * BLOCK_LENGTH
TRAINING_LENGTH = 3 * BLOCK_LENGTH

# Puts every strand of every contig in a range of its own on one line of numbers.
_STRIDE = 2**32


class TooFewGenes(InputError):
    pass


def in_test_block(coordinates: Positions) -> NDArray[np.bool_]:
    return np.asarray(coordinates % PERIOD >= TRAINING_LENGTH)


def reaches_test_block(starts: Positions, ends: Positions) -> NDArray[np.bool_]:
    return np.asarray(ends > starts // PERIOD * PERIOD + TRAINING_LENGTH)


def training_labels(annotation: Annotation) -> Annotation:
    """All that the annotation says of the training blocks."""
    files = []
    for file in annotation.files:
        introns = file.introns
        tested = in_test_block(introns["start"]) | in_test_block(introns["end"] - 1)
        files.append(replace(file, introns=introns[~tested], spans=_training_parts(file.spans)))
    return Annotation(files)


def drawn_genes(annotation: Annotation, count: int, rng: np.random.Generator) -> Annotation:
    """`count` spliced genes that lie wholly in training blocks. More genes hold the fewer.

    A gene is the transcripts, or else the junctions, that overlap on one strand.
    """
    number_of = {name: number for number, name in enumerate(annotation.contigs)}

    def on_line(file: AnnotationFile, intervals: Intervals) -> Positions:
        contigs = np.array([number_of[name] for name in file.contigs], int)[intervals["contig"]]
        origins = (3 * contigs + intervals["strand"] + 1) * _STRIDE
        return np.column_stack([origins + intervals["start"], origins + intervals["end"]])

    genes = merge(np.vstack([on_line(file, file.spans) for file in annotation.files]))

    def gene_of(file: AnnotationFile, intervals: Intervals) -> Positions:
        return np.searchsorted(genes[:, 0], on_line(file, intervals)[:, 0], side="right") - 1

    spliced = np.unique(np.concatenate([gene_of(file, file.introns) for file in annotation.files]))
    starts, ends = (genes[spliced] % _STRIDE).T
    usable = spliced[~reaches_test_block(starts, ends)]
    if len(usable) < count:
        raise TooFewGenes(f"only {len(usable):,} spliced genes lie outside the test blocks")
    chosen = rng.permutation(usable)[:count]
    return Annotation(
        [
            replace(
                file,
                introns=file.introns[np.isin(gene_of(file, file.introns), chosen)],
                spans=file.spans[np.isin(gene_of(file, file.spans), chosen)],
            )
            for file in annotation.files
        ]
    )


def _training_parts(spans: Intervals) -> Intervals:
    parts = [np.empty(0, INTERVAL)]
    while len(spans):
        period_starts = spans["start"] // PERIOD * PERIOD
        part, spans = spans.copy(), spans.copy()
        part["end"] = np.minimum(part["end"], period_starts + TRAINING_LENGTH)
        parts.append(part[part["start"] < part["end"]])
        spans["start"] = period_starts + PERIOD
        spans = spans[spans["start"] < spans["end"]]
    return np.concatenate(parts)
