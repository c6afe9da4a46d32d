"""Train a model on a genome, with whatever is known of its genes."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fewsplice import __version__
from fewsplice.annotate.assessment import assess
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.sampling import sample_genome
from fewsplice.errors import InputError
from fewsplice.files import sha256_of
from fewsplice.genemodel.fitting import fit_gene_model
from fewsplice.genemodel.genetic_code import amino_acids
from fewsplice.genemodel.settings import Settings
from fewsplice.genome.annotation import Annotation, FilePaths, read_annotation
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.genome.reading import FilePath

log = logging.getLogger(__name__)


def train(
    genome: FilePath,
    annotation: FilePaths | Annotation | None = None,
    *,
    source: SpliceModel | None = None,
    sources: Collection[str] | None = None,
    min_reads: int | None = None,
    genetic_code: int = 1,
    seed: int = 0,
    settings: Settings | None = None,
) -> SpliceModel:
    """`source` is a related organism's model; `sources` chooses among the annotation's rows.

    The model's `origin` holds what was found, how far to trust it, and any warnings.
    """
    amino_acids(genetic_code)  # refuses an unknown one before any work
    settings = replace(settings or Settings(), genetic_code=genetic_code)
    if not isinstance(annotation, Annotation):
        annotation = read_annotation(annotation, sources, min_reads) if annotation else None
    annotated = AnnotatedGenome(genome, annotation)
    sample = sample_genome(annotated, settings, seed)
    if not sample.at_random.bases:
        raise InputError(f"{genome}: has no A, C, G or T to train on")

    source_sites = source.gene_model.sites if source else None
    gene_model = fit_gene_model(sample.examples, settings, seed, source_sites)
    calibrations, findings = assess(gene_model, sample, annotated.counts["bases"])
    for warning in findings["warnings"]:
        log.warning("warning: %s", warning)

    origin = {
        "fewsplice": __version__,
        "genome": _describe_file(genome),
        "annotation": [_describe_file(path) for path in annotation.paths] if annotation else [],
        "sources": sorted(sources) if sources else None,
        "genetic_code": genetic_code,
        "seed": seed,
        "source_model": source.origin if source else None,
        "counts": {**annotated.counts, **({"loci": len(sample.loci)} if annotation else {})},
        "decoys_within": "introns" if annotated.junctions_only else "transcripts",
        **findings,
    }
    loci, sites = sample.loci, sample.site_hashes
    if source:
        loci = np.unique(np.concatenate([loci, source.trained_loci]))
        sites = np.concatenate([sites, source.trained_sites])
    return SpliceModel(gene_model, calibrations, loci, np.unique(sites), origin)


def _describe_file(path: FilePath) -> dict[str, Any]:
    path = Path(path)
    if not path.is_file():  # a pipe cannot be read again
        return {"name": path.name}
    return {"name": path.name, "bytes": path.stat().st_size, "sha256": sha256_of(path)}
