"""Train a model on a genome, with whatever is known of its genes."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from fewsplice import __version__
from fewsplice.annotate.choice import OWN, Contest
from fewsplice.annotate.model import SpliceModel
from fewsplice.annotate.sampling import sample_genome
from fewsplice.annotate.shipped import MAYBE_ALIKE, SURELY_ALIKE, likeness_to, load_mammal
from fewsplice.errors import InputError
from fewsplice.files import sha256_of
from fewsplice.genemodel.genetic_code import amino_acids
from fewsplice.genemodel.settings import Settings
from fewsplice.genome.annotation import Annotation, FilePaths, read_annotation
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.genome.reading import FilePath

log = logging.getLogger(__name__)

LARGE_GENOME = 20_000_000
LEAST_COMPACT_SHARE = 0.08  # of bases that code for protein; it finds .19 in the fly, .02 in human


def train(
    genome: FilePath,
    annotation: FilePaths | Annotation | None = None,
    *,
    source: SpliceModel | Literal["mammal", "none"] | None = None,
    sources: Collection[str] | None = None,
    min_reads: int | None = None,
    genetic_code: int = 1,
    seed: int = 0,
    fast: bool = False,
    threads: int = 1,
    settings: Settings | None = None,
) -> SpliceModel:
    """`source` is a related organism's model; by default the genome decides whether to start from
    "mammal". `sources` chooses among the annotation's rows. `fast` leaves any network out.

    The model's `origin` holds what was found and chosen, how far to trust it, and any warnings.
    """
    amino_acids(genetic_code)  # refuses an unknown one before any work
    settings = replace(settings or Settings(), genetic_code=genetic_code)
    if not fast:
        settings = settings.for_network()
    if not isinstance(annotation, Annotation):
        annotation = read_annotation(annotation, sources, min_reads) if annotation else None
    annotated = AnnotatedGenome(genome, annotation)
    sample = sample_genome(annotated, settings, seed)
    if not sample.at_random.bases:
        raise InputError(f"{genome}: has no A, C, G or T to train on")

    contest = Contest(sample, annotated.counts["bases"], settings, seed, threads)
    mammal = load_mammal()
    likeness = likeness_to(mammal, sample)
    if source is None and not fast:
        start = _try_by_spelling(contest, mammal, likeness)
    else:
        start = {"mammal": mammal, "none": None}[source] if isinstance(source, str) else source
        _try_given(contest, start, likeness, fast)
    if not fast:
        contest.try_new_network()

    best = contest.best
    origin: dict[str, Any] = origin_of(contest, annotated.counts) | {
        "genome": describe_file(genome),
        "annotation": [describe_file(path) for path in annotation.paths] if annotation else [],
        "sources": sorted(sources) if sources else None,
        "source_model": start.origin if start else None,
        "decoys_within": "introns" if annotated.junctions_only else "transcripts",
    }
    origin["warnings"] += _misfit(contest, likeness, start)
    if start and start.origin.get("failed"):
        origin["warnings"].append("the source's own fit had failed, so it may have misled this one")
    for warning in origin["warnings"]:
        log.warning("warning: %s", warning)

    sites, inherited = np.unique(sample.site_hashes), start.trainings if start else ()
    return SpliceModel(best.gene_model, best.calibrations, sample.loci, sites, origin, inherited)


def origin_of(contest: Contest, counts: Mapping[str, int]) -> dict[str, Any]:
    """What a model remembers of its training, but for the files."""
    loci = len(contest.sample.loci)
    return {
        "fewsplice": __version__,
        "sources": None,
        "genetic_code": contest.settings.genetic_code,
        "seed": contest.seed,
        "source_model": None,
        "counts": {**counts, **({"loci": loci} if loci else {})},
        "decoys_within": "transcripts",
        "chosen": contest.best.name,
        "tried": {fit.name: fit.auprc for fit in contest.fits},
        **contest.best.findings,
    }


def _try_by_spelling(contest: Contest, mammal: SpliceModel, likeness: float) -> SpliceModel | None:
    """Let the genome decide whether to start from `mammal`. Return the source that it took."""
    if likeness >= SURELY_ALIKE:
        log.info("the genome is spelt like a mammal's: starting from the model `mammal`")
    else:
        contest.try_own_fit(None)
        if likeness < MAYBE_ALIKE and not _is_beyond_own_fit(contest, likeness):
            return None
        log.info("the genome may not be a compact one: trying the model `mammal` as well")
    contest.try_source(mammal)
    return None if contest.best.name == OWN else mammal


def _try_given(contest: Contest, source: SpliceModel | None, likeness: float, fast: bool) -> None:
    """A source is a prior for the genome's own fit, and with a network it is also a rival."""
    if fast or not (source and source.gene_model.network):
        contest.try_own_fit(source)
        return
    # A mammal's own fit is hopeless beside another mammal's network.
    if min(likeness, likeness_to(source, contest.sample)) < SURELY_ALIKE:
        contest.try_own_fit(source)
    contest.try_source(source)


def _is_beyond_own_fit(contest: Contest, likeness: float) -> bool:
    """Whether the genome may be large, and its own fit failed or found it far from compact."""
    found = contest.fits[0].findings
    sparse = found["coding_share"] * (1 - found["repeat_share"]) < LEAST_COMPACT_SHARE
    may_be_large = contest.bases >= LARGE_GENOME or likeness >= MAYBE_ALIKE
    return may_be_large and (found["failed"] or sparse)


def _misfit(contest: Contest, likeness: float, source: SpliceModel | None) -> list[str]:
    """A warning if the chosen model was made for another kind of genome."""
    best = contest.best
    if likeness >= SURELY_ALIKE and not best.gene_model.network:
        return [
            "the genome is spelt like a mammal's, and with no network its scores are poor. "
            "Leave out --fast and --source, to start from the model `mammal`"
        ]
    if best.auprc is not None or best.findings["failed"]:
        return []
    if best.name == OWN and _is_beyond_own_fit(contest, likeness):
        reason = "is neither compact nor spelt like a mammal's"
    elif best.name != OWN and source and likeness_to(source, contest.sample) < SURELY_ALIKE:
        reason = "is not spelt like that of the source, whose network it takes"
    else:
        return []
    return [
        f"the genome {reason}, so the scores may be poor and the expected auPRC too high. "
        "Give known genes or junctions (--annotation), or a near relative's model (--source)"
    ]


def describe_file(path: FilePath) -> dict[str, Any]:
    path = Path(path)
    if not path.is_file():  # a pipe cannot be read again
        return {"name": path.name}
    return {"name": path.name, "bytes": path.stat().st_size, "sha256": sha256_of(path)}
