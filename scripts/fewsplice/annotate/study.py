"""One point of a learning curve: train outside the test blocks, and measure inside them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from fewsplice.annotate.evaluate import evaluate
from fewsplice.annotate.split import TooFewGenes, drawn_genes, training_labels
from fewsplice.annotate.train import train
from fewsplice.genome.annotation import Annotation, FilePaths, read_annotation
from fewsplice.genome.reading import FilePath
from fewsplice.seeding import rng_for

AREAS = ("auprc", "auprc_genome", "auprc_noncoding")
LEAST_CALL = 0.3
# A tenth of the probabilities with fewer candidates says little about calibration.
LEAST_IN_TENTH = 30


def measure(
    genome: FilePath,
    annotation: FilePaths,
    genes: int | str,
    draw: int = 0,
    seed: int = 0,
    *,
    sources: Collection[str] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Train on a draw of so many genes, or on "all". `options` are those of `train`."""
    known = read_annotation(annotation, sources)
    labels: Annotation | None
    if genes == "all":
        labels = training_labels(known)
    else:
        try:
            labels = drawn_genes(known, int(genes), rng_for(seed, "genes", draw)) if genes else None
        except TooFewGenes as reason:
            return {"skipped": str(reason)}
    model = train(genome, labels, seed=seed + draw, **options)
    sites = {}
    for name, tally in evaluate(model, genome, known, test_blocks=True).sites.items():
        calls, right = tally.calls(LEAST_CALL)
        tenths = [tenth for tenth in tally.reliability() if tenth[0] >= LEAST_IN_TENTH]
        gaps = [abs(expected - true) / count for count, expected, true in tenths]
        areas = {area: getattr(tally, area) for area in AREAS}
        sites[name] = {
            "true_sites": tally.true_sites,
            **{area: None if np.isnan(value) else value for area, value in areas.items()},
            "trust": model.origin["sites"][name]["trust"],
            "noncoding_sites": tally.noncoding_sites,
            "calls": calls,
            "right_calls": right,
            "calibration_error": max(gaps, default=None),
        }
    network = model.gene_model.network is not None
    return {"network": network, "warnings": model.origin["warnings"], **sites}
