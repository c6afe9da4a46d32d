"""Train a model on a genome's known genes, with the rest of the genome as unlabelled data."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fewsplice import __version__
from fewsplice.annotate.calibration import Calibration, Scores, calibrate
from fewsplice.annotate.fitting import fit_to_genome, score_by_kind
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.sampling import (
    DECOY,
    TRUE_SITE,
    GenomeSample,
    LabelledSequence,
    Roles,
    sample_genome,
)
from fewsplice.dna import SITE_KINDS, Codes
from fewsplice.errors import InputError
from fewsplice.files import sha256_of
from fewsplice.genemodel.model import GeneModel
from fewsplice.genome.annotation import as_paths, read_annotation
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.genome.reading import FilePath
from fewsplice.learners.metrics import auprc

FOLDS = 3

ScoredRoles = dict[str, tuple[Scores, Roles]]


def train(
    genome: FilePath,
    annotation: FilePath,
    *,
    source: SpliceModel | None = None,
    sources: Collection[str] | None = None,
    seed: int = 0,
) -> SpliceModel:
    """`source` is a related organism's model; `sources` chooses among the annotation's rows.

    The model's `origin` holds what was found and the cross-validated accuracy.
    """
    annotated = AnnotatedGenome(genome, read_annotation(annotation, sources))
    sample = sample_genome(annotated, seed)
    folds = _split_loci(list(sample.loci.values()))
    for kind, counts in sample.counts.items():
        if not (folds and counts["decoys"]):
            raise InputError(
                f"{annotation}: found {counts['true_sites'] if folds else 0:,} true {kind}s and "
                f"{counts['decoys']:,} decoys to train on, and at least 1 of each is needed"
            )
    stretches = np.array(list(sample.stretches.values()))

    def fit(parts: Sequence[LabelledSequence]) -> GeneModel:
        labelled = LabelledSequence.join(parts)
        known = {kind: labelled.true_windows(kind) for kind in SITE_KINDS}
        return fit_to_genome(known, stretches, seed, source.genes if source else None)

    genes = fit(folds)
    # A single locus cannot be held out, so it calibrates the model that has seen it.
    held_out = [
        _score_labelled(fit(others) if (others := folds[:i] + folds[i + 1 :]) else genes, fold)
        for i, fold in enumerate(folds)
    ]
    calibrations = _calibrate(genes, held_out, stretches.ravel(), sample)
    loci, sites = np.concatenate(sample.all_loci), np.concatenate(sample.all_sites)
    origin = {
        "fewsplice": __version__,
        "genome": _describe_file(genome),
        "annotation": [_describe_file(path) for path in as_paths(annotation)],
        "sources": sorted(sources) if sources else None,
        "seed": seed,
        "source_model": source.origin if source else None,
        "counts": {**annotated.counts, "loci": len(loci), "loci_sampled": len(sample.loci)},
        "decoys_within": "introns" if annotated.junctions_only else "transcripts",
        "sites": {
            kind: {**sample.counts[kind], **_accuracy([fold[kind] for fold in held_out])}
            for kind in SITE_KINDS
        },
    }
    if source:
        loci = np.unique(np.concatenate([loci, source.trained_loci]))
        sites = np.concatenate([sites, source.trained_sites])
    return SpliceModel(genes, calibrations, loci, np.unique(sites), origin)


def _split_loci(loci: list[LabelledSequence]) -> list[LabelledSequence]:
    """Deal whole loci into folds, richest first, so that every fold has true sites."""
    true_sites = np.array([np.count_nonzero(locus.roles == TRUE_SITE) for locus in loci])
    order = np.argsort(-true_sites, kind="stable")
    count = min(FOLDS, int(np.count_nonzero(true_sites)))
    return [LabelledSequence.join([loci[i] for i in order[fold::count]]) for fold in range(count)]


def _score_labelled(genes: GeneModel, fold: LabelledSequence) -> ScoredRoles:
    scored = score_by_kind(genes, fold.codes, np.flatnonzero(fold.roles))
    return {kind: (scores, fold.roles[positions]) for kind, (positions, scores) in scored.items()}


def _calibrate(
    genes: GeneModel, held_out: list[ScoredRoles], unlabelled: Codes, sample: GenomeSample
) -> dict[str, Calibration]:
    in_genome = score_by_kind(genes, unlabelled)
    calibrations = {}
    for kind, counts in sample.counts.items():
        scores, roles = map(np.concatenate, zip(*(fold[kind] for fold in held_out), strict=True))
        calibrations[kind] = calibrate(
            scores[roles == TRUE_SITE],
            scores[roles != TRUE_SITE],
            in_genome[kind][1],
            counts["true_sites"] / counts["candidates"],
        )
    return calibrations


def _accuracy(folds: list[tuple[Scores, Roles]]) -> dict[str, Any]:
    """auPRC among in-transcript decoys, for the folds together and for each."""

    def area(scores: Scores, roles: Roles) -> float:
        return round(auprc(roles[roles >= DECOY] == TRUE_SITE, scores[roles >= DECOY]), 4)

    if len(folds) < 2:
        return {"auprc": None, "auprc_by_fold": []}
    return {
        "auprc": area(*map(np.concatenate, zip(*folds, strict=True))),
        "auprc_by_fold": [area(scores, roles) for scores, roles in folds if TRUE_SITE in roles],
    }


def _describe_file(path: FilePath) -> dict[str, Any]:
    path = Path(path)
    if not path.is_file():  # a pipe cannot be read again
        return {"name": path.name}
    return {"name": path.name, "bytes": path.stat().st_size, "sha256": sha256_of(path)}
