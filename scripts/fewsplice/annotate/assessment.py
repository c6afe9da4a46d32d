"""Calibrate a fitted gene model, and say how far to trust it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from fewsplice.annotate.calibration import (
    Calibration,
    Calibrations,
    Outcomes,
    calibrate,
    probabilities,
    usual_calibrations,
)
from fewsplice.annotate.candidates import map_in_order
from fewsplice.annotate.roles import TRUE_SITE, Roles
from fewsplice.annotate.sampling import GenomeSample, Labelled
from fewsplice.annotate.tally import Tally, classes_of, count_by_bin
from fewsplice.dna import SITE_TYPES
from fewsplice.genemodel.checks import Census, code_warning, take_census
from fewsplice.genemodel.model import GeneModel, Scored
from fewsplice.genemodel.stretches import Stretches

# A sound fit on a compact genome gives 2.7 or more, and a failed one about 1.
LEAST_FRAME_EVIDENCE = 1.8
LEAST_INTRONS = 30


def assess(
    gene_model: GeneModel,
    sample: GenomeSample,
    start: Calibrations | None = None,
    threads: int = 1,
) -> tuple[dict[str, Calibration], dict[str, Any]]:
    """The calibrations, and the findings for the model's origin.

    Labels bend `start`, which by default is the usual calibration of a compact genome.
    """
    assert gene_model.genes is not None
    surveys = map_in_order(partial(_survey, gene_model), sample.at_random.batches(), threads)
    outcomes, censuses = zip(*surveys, strict=True)
    coding_bases, introns, lost = np.sum(censuses, axis=0).tolist()
    sampled = sample.at_random.known_bases
    coding_share = coding_bases / max(sampled * (1 - sample.repeat_share), coding_bases, 1)
    start = start or usual_calibrations(coding_share)
    genome = Outcomes(*map(np.concatenate, zip(*outcomes, strict=True)))
    scale = sample.known_bases / sampled
    candidates = scale * np.bincount(genome.types, minlength=len(SITE_TYPES))
    known = np.array([sample.true_sites[name] for name in SITE_TYPES])
    held_out, roles = score_labelled(gene_model, sample.held_out)
    true, decoys = held_out.rows(roles == TRUE_SITE), held_out.rows(roles != TRUE_SITE)
    calibrations = calibrate(start, genome, true, decoys, known / candidates.clip(1))

    evidence = lost / max(introns, 1)
    # A network has its idea of an intron from labels, so it cannot have drifted into another.
    failed = not gene_model.network and (introns < LEAST_INTRONS or evidence < LEAST_FRAME_EVIDENCE)
    warnings = [_failure(introns, sample.at_random)] if failed else []
    warnings += filter(None, [code_warning(gene_model.genes, sample.examples.masked)])
    in_genome = _tallies(calibrations, genome, np.zeros(len(genome.types), np.uint8))
    in_loci = _tallies(calibrations, held_out, roles)
    sites_found = {
        name: {
            "true_sites": sample.true_sites[name],
            "candidates": round(count),
            "expected_sites": round(count * calibrations[name].base_rate),
            "trust": None if failed else _rounded(in_genome[name].expected_auprc),
            "held_out_sites": in_loci[name].true_sites,
            "auprc": _rounded(in_loci[name].auprc),
            "reliability": in_genome[name].reliability(),
            "held_out_reliability": in_loci[name].reliability(),
        }
        for name, count in zip(SITE_TYPES, candidates.tolist(), strict=True)
    }
    return calibrations, {
        "sites": sites_found,
        "repeat_share": round(float(sample.repeat_share), 3),
        "coding_share": round(float(coding_share), 3),
        "frame_evidence": round(evidence, 2),
        "introns_per_mb": round(1e6 * introns / sampled, 1),
        "failed": bool(failed),
        "warnings": warnings,
    }


def _survey(gene_model: GeneModel, stretches: Stretches) -> tuple[Outcomes, Census]:
    assert gene_model.genes is not None
    sites = gene_model.sites_of(stretches)
    outcomes = _outcomes(gene_model.with_support(stretches, sites))
    return outcomes, take_census(gene_model.genes, stretches, sites)


def score_labelled(gene_model: GeneModel, labelled: Labelled) -> tuple[Outcomes, Roles]:
    """The candidates inside the loci, and their roles."""
    kept, roles = [], []
    for batch in labelled.batches():
        for own, own_roles in zip(gene_model.score(batch.stretches), batch.roles, strict=True):
            role = own_roles[own.positions]
            kept.append(Scored(*(column[role > 0] for column in own)))
            roles.append(role[role > 0])
    return _outcomes(kept), np.concatenate(roles)


def _outcomes(scored: Sequence[Scored]) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(*(own[1:] for own in scored), strict=True)))


def _tallies(calibrations: Calibrations, outcomes: Outcomes, roles: Roles) -> dict[str, Tally]:
    classes = classes_of(roles)
    counts = count_by_bin(outcomes.types, classes, probabilities(calibrations, *outcomes))
    return dict(zip(SITE_TYPES, map(Tally, counts), strict=True))


def _rounded(area: float) -> float | None:
    return None if np.isnan(area) else round(area, 4)


def _failure(introns: float, sample: Stretches) -> str:
    found = (
        f"it finds only {introns:,.0f} introns in {sample.known_bases:,} bases"
        if introns < LEAST_INTRONS
        else "the introns that it finds do not keep the reading frame"
    )
    return (
        f"the fit has failed, so do not trust these scores: {found}. The genome may be too small, "
        "or have very short contigs, few introns or very long ones. Give known genes or junctions "
        "(--annotation), or a relative's model (--source)"
    )
