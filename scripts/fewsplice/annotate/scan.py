"""Score a genome, or regions of it, and write the scores in one of the FORMATS."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from fewsplice.annotate.aligners import MARGIN
from fewsplice.annotate.candidates import map_in_order, score_piece
from fewsplice.annotate.formats import FORMATS
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.regions import Wanted, read_regions, whole_genome
from fewsplice.errors import InputError
from fewsplice.genome.reading import FilePath
from fewsplice.genome.writing import open_output


def scan(
    model: SpliceModel,
    genome: FilePath,
    output: FilePath,
    *,
    regions: Sequence[str] = (),
    format: str = "bed",
    threshold: float | None = None,
    threads: int = 1,
    progress: Callable[[int], object] = lambda bases: None,
    inputs: Iterable[FilePath] = (),
) -> dict[str, int]:
    """Score every candidate on both strands. Return how many were scored and written.

    `regions`, such as `chr1:1001-2000`, keep the scan to the sites that overlap them.
    `progress` is told of each piece's bases. The output may be none of `inputs`, nor the genome.
    """
    least = least_probability(format, threshold)

    def work(wanted: Wanted) -> tuple[list[bytes], dict[str, int]]:
        found = score_piece(model, wanted.piece, MARGIN)
        text, rows = FORMATS[format].rows(found, wanted, least)
        scored = int(np.count_nonzero(wanted.holds(found.positions, 2)))
        return text, {"bases": wanted.bases, "candidates": scored, "written": rows}

    counts = Counter(bases=0, candidates=0, written=0)
    texts = [regions] if isinstance(regions, str) else regions
    with open_output(output, [genome, *inputs]) as file:
        pieces = read_regions(genome, texts) if texts else whole_genome(genome)
        for text, done in map_in_order(work, pieces, threads):
            file.writelines(text)
            counts.update(done)
            progress(done["bases"])
    return dict(counts)


def least_probability(format: str, threshold: float | None) -> float:
    """The threshold that applies. An aligner needs the low scores too, so its formats have none."""
    if format not in FORMATS:
        raise InputError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"the threshold is a probability, from 0 to 1, not {threshold}")
    if (default := FORMATS[format].threshold) is None:
        return 0
    return default if threshold is None else threshold
