"""Write an annotated genome's true sites and decoys as BED6."""

from collections.abc import Collection

import numpy as np

from fewsplice.genome.annotation import FilePaths, as_paths, read_annotation
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.genome.reading import FilePath
from fewsplice.genome.sites import SiteFinder
from fewsplice.genome.tabular import integers, join_rows, located_batches, words
from fewsplice.genome.writing import open_output


def write_sites(
    genome: FilePath,
    annotation: FilePaths,
    output: FilePath,
    site: str = "acceptor",
    sources: Collection[str] | None = None,
    min_reads: int | None = None,
) -> dict[str, int]:
    """Write each site with a full ACGT window, scored 1 (true) or 0 (decoy). Return the counts."""
    finder = SiteFinder(site)
    with open_output(output, inputs=[genome, *as_paths(annotation)]) as file:
        annotated = AnnotatedGenome(genome, read_annotation(annotation, sources, min_reads))
        for block, (plus, minus) in annotated:
            (on_plus, true_on_plus), (on_minus, true_on_minus) = map(finder.find, (plus, minus))
            positions = np.concatenate([on_plus, block.forward(on_minus, -1)])
            order = np.argsort(positions, kind="stable")
            true = np.concatenate([true_on_plus, true_on_minus])[order]
            for rows, names, starts in located_batches(block, positions[order]):
                file.write(
                    join_rows(
                        names,
                        integers(starts),
                        integers(starts + 2),
                        words([site], np.zeros_like(starts)),
                        words("01", true[rows]),
                        words("+-", order[rows] >= len(on_plus)),
                    )
                )
    return {**annotated.counts, **finder.counts}
