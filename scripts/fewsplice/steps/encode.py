"""Rule `encode`: a genome and its annotation, or labelled windows, to a stored data set."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from fewsplice.dna import Codes
from fewsplice.errors import InputError
from fewsplice.files import save_array, sha256_of, write_json
from fewsplice.genome.annotation import describe_counts
from fewsplice.genome.dataset import dataset_from_genome, dataset_from_windows

log = logging.getLogger(__name__)


def main(
    windows: Path,
    labels: Path,
    summary: Path,
    *,
    name: str,
    files: dict[str, str],
    site: str,
    seed: int,
    imbalance: int,
    instances: int,
    sources: list[str] | None,
    sha256: dict[str, str],
    simulated: bool,
) -> None:
    digests = {role: _verified_digest(path, sha256.get(role)) for role, path in files.items()}
    build = (
        partial(dataset_from_windows, files["windows"])
        if "windows" in files
        else partial(dataset_from_genome, files["genome"], files["annotation"], sources=sources)
    )
    dataset = build(site=site, seed=seed, imbalance=imbalance, instances=instances)
    log.info("%s: %s", name, describe_counts(dataset.counts))
    true_sites = int(dataset.labels.sum())
    save_array(windows, dataset.windows)
    save_array(labels, dataset.labels)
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
            "sha256": digests,
            "base_frequencies": {
                "true_sites": _base_frequencies(dataset.windows[:true_sites]),
                "decoys": _base_frequencies(dataset.windows[true_sites:]),
            },
        },
    )


def _verified_digest(path: str, expected: str | None) -> str:
    try:
        digest = sha256_of(Path(path))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if expected and digest != expected.lower():
        raise InputError(
            f"{path}: wrong checksum: its SHA-256 is {digest}, not {expected}; "
            "correct the data set's path or its `sha256`"
        )
    return digest


def _base_frequencies(windows: Codes) -> list[list[float]]:
    shares = np.column_stack([(windows == base).mean(axis=0) for base in range(4)])
    return [[round(float(share), 5) for share in row] for row in shares]
