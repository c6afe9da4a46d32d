"""Rule `encode`: a genome and its annotation, or labelled windows, to a stored data set."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from fewsplice.dna import Codes
from fewsplice.files import save_array, write_json
from fewsplice.genome.annotation import describe_counts
from fewsplice.genome.dataset import dataset_from_genome, dataset_from_windows
from fewsplice.steps.checksums import digests_by_role

log = logging.getLogger(__name__)


def main(
    windows: Path,
    labels: Path,
    places: Path,
    summary: Path,
    *,
    genome: list[Path],
    annotation: list[Path],
    labelled: list[Path],
    name: str,
    site: str,
    seed: int,
    imbalance: int,
    instances: int,
    sources: list[str] | None,
    simulated: bool,
) -> None:
    """It is given either a genome and its annotation files, or a file of labelled windows."""
    build = (
        partial(dataset_from_windows, labelled[0])
        if labelled
        else partial(dataset_from_genome, genome[0], annotation, sources=sources)
    )
    dataset = build(site=site, seed=seed, imbalance=imbalance, instances=instances)
    files = {"genome": genome, "annotation": annotation, "windows": labelled}
    log.info("%s: %s", name, describe_counts(dataset.counts))
    true_sites = int(dataset.labels.sum())
    save_array(windows, dataset.windows)
    save_array(labels, dataset.labels)
    save_array(places, dataset.places)
    write_json(
        summary,
        {
            "name": name,
            "site": site,
            "simulated": simulated,
            "true_sites": true_sites,
            "decoys": len(dataset.labels) - true_sites,
            "asked_true_sites": dataset.asked_true_sites,
            "imbalance": imbalance,
            "counts": dataset.counts,
            "sha256": digests_by_role(files),
            "base_frequencies": {
                "true_sites": _base_frequencies(dataset.windows[:true_sites]),
                "decoys": _base_frequencies(dataset.windows[true_sites:]),
            },
        },
    )


def _base_frequencies(windows: Codes) -> list[list[float]]:
    shares = np.column_stack([(windows == base).mean(axis=0) for base in range(4)])
    return [[round(float(share), 5) for share in row] for row in shares]
