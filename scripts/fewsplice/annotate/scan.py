"""Write a genome's splice-site probabilities as BED, or as splice scores for aligners."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from fewsplice.annotate.candidates import Candidates, Piece, map_in_order, pieces_of, score_piece
from fewsplice.annotate.model import SpliceModel
from fewsplice.dna import SITE_KINDS
from fewsplice.errors import InputError
from fewsplice.genome.blocks import read_blocks
from fewsplice.genome.reading import FilePath
from fewsplice.genome.tabular import digits, integers, join_rows, located_batches, words
from fewsplice.genome.writing import open_output

FORMATS = ("bed", "spsc")
DEFAULT_THRESHOLD = 0.01
# minimap2 and miniprot give a site that is missing from the file -5 or -7.
LEAST_SPLICE_SCORE = -6

_DECIMALS = 6


def scan(
    model: SpliceModel,
    genome: FilePath,
    output: FilePath,
    *,
    format: str = "bed",
    threshold: float = DEFAULT_THRESHOLD,
    threads: int = 1,
    progress: Callable[[int], object] = lambda bases: None,
    inputs: Iterable[FilePath] = (),
) -> dict[str, int]:
    """Score every AG and GT on both strands. Return how many were scored and written.

    `progress` is told of each piece's bases. The output may be none of `inputs`, nor the genome.
    """
    if format not in FORMATS:
        raise InputError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold is a probability, from 0 to 1, not {threshold}")

    def work(piece: Piece) -> tuple[list[bytes], dict[str, int]]:
        found = score_piece(model, piece)
        text, rows = _bed(found, threshold) if format == "bed" else _spsc(found, model)
        starts, ends = piece.block.offsets, piece.block.offsets + piece.block.lengths
        bases = (ends.clip(piece.start, piece.end) - starts.clip(piece.start, piece.end)).sum()
        return text, {"bases": int(bases), "candidates": len(found.positions), "written": rows}

    counts: Counter[str] = Counter()
    pieces = (piece for block in read_blocks(genome) for piece in pieces_of(block))
    with open_output(Path(output), [genome, *inputs]) as file:
        for text, done in map_in_order(work, pieces, threads):
            file.writelines(text)
            counts.update(done)
            progress(done["bases"])
    return dict(counts)


def _bed(found: Candidates, threshold: float) -> tuple[list[bytes], int]:
    kept = np.flatnonzero(found.probabilities >= threshold)
    text = []
    for batch, names, starts in located_batches(found.block, found.positions[kept]):
        rows = kept[batch]
        millionths = np.rint(found.probabilities[rows] * 10**_DECIMALS).astype(np.int32)
        # Two more digits than decimals: the first becomes the units, the second the point.
        decimal = digits(millionths, _DECIMALS + 2)
        decimal[:, 0], decimal[:, 1] = decimal[:, 1], ord(".")
        text.append(
            join_rows(
                names,
                integers(starts),
                integers(starts + 2),
                words(SITE_KINDS, found.kinds[rows]),
                integers(np.rint(millionths / 10**_DECIMALS * 1000).astype(np.int32)),
                words("+-", found.on_minus[rows]),
                decimal,
            )
        )
    return text, len(kept)


def _spsc(found: Candidates, model: SpliceModel) -> tuple[list[bytes], int]:
    base_rates = np.array([model.calibrations[kind].base_rate for kind in SITE_KINDS])
    scores = np.rint(2 * np.log2(found.probabilities / base_rates[found.kinds] + 1e-30))
    kept = np.flatnonzero(scores >= LEAST_SPLICE_SCORE)
    labels = [str(score) for score in range(LEAST_SPLICE_SCORE, int(scores.max(initial=0)) + 1)]
    text = []
    for batch, names, starts in located_batches(found.block, found.positions[kept]):
        rows = kept[batch]
        kinds, on_minus = found.kinds[rows], found.on_minus[rows]
        # The offset is the intron's edge, which lies after the dinucleotide for +A and -D.
        ends_intron = (kinds == SITE_KINDS.index("acceptor")) != on_minus
        text.append(
            join_rows(
                names,
                integers(starts + 2 * ends_intron),
                words("+-", on_minus),
                words([kind[0].upper() for kind in SITE_KINDS], kinds),
                words(labels, scores[rows].astype(int) - LEAST_SPLICE_SCORE),
            )
        )
    return text, len(kept)
