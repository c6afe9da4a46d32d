"""Fit the gene model to a genome, making up for few known sites with its own surest ones.

Unlabelled DNA is mostly not genes. Fitted to that alone, the model's introns double as intergenic
DNA, and a round sees few sites. The windows around true sites mend both, whoever found them.
"""

from collections.abc import Mapping

import numpy as np

from fewsplice.annotate.calibration import Scores
from fewsplice.dna import SITE_KINDS, UNKNOWN, WIDTH, Codes
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.repeats import find_repeats
from fewsplice.genemodel.scoring import score_positions
from fewsplice.genemodel.training import LARGEST_TRUE_SAMPLE, ROUNDS, fit_gene_model
from fewsplice.genome.blocks import Positions, cut_windows, find_candidates, reads_dinucleotide
from fewsplice.seeding import rng_for

FIRST_ROUNDS = 12
SURE_LOG_ODDS = 3.0
# Known sites count up to this many times, as far as it takes to weigh as much as this many sites.
MOST_COPIES, LEAST_WEIGHT = 3, 200


def fit_to_genome(
    known: Mapping[str, Codes], stretches: Codes, seed: int, source: GeneModel | None
) -> GeneModel:
    """`known` has the windows of true sites by kind, and `stretches` rows of unlabelled DNA."""

    def fit(sites: Mapping[str, Codes], rounds: int) -> GeneModel:
        return fit_gene_model(
            sites, stretches, rng_for(seed, "train"), source=source, rounds=rounds
        )

    if min(map(len, known.values())) >= LARGEST_TRUE_SAMPLE:
        return fit(known, ROUNDS)
    weighted = {
        kind: windows.repeat(np.clip(LEAST_WEIGHT // max(len(windows), 1), 1, MOST_COPIES), axis=0)
        for kind, windows in known.items()
    }
    sure = sure_sites(fit(weighted, FIRST_ROUNDS), stretches)
    return fit({kind: np.vstack([weighted[kind], sure[kind]]) for kind in SITE_KINDS}, ROUNDS)


def score_by_kind(
    genes: GeneModel, codes: Codes, positions: Positions | None = None
) -> dict[str, tuple[Positions, Scores]]:
    """The places and log-odds of each kind's candidates in one strand: all, or those given."""
    if positions is None:
        positions = np.sort(np.concatenate([find_candidates(codes, kind) for kind in SITE_KINDS]))
    scores = score_positions(genes, codes, positions)
    kinds = {kind: reads_dinucleotide(codes, positions, kind) for kind in SITE_KINDS}
    return {kind: (positions[own], scores[own]) for kind, own in kinds.items()}


def sure_sites(genes: GeneModel, stretches: Codes) -> dict[str, Codes]:
    """The windows, by kind, of the candidates that the model is sure of."""
    codes = np.pad(stretches, ((0, 0), (WIDTH, WIDTH)), constant_values=UNKNOWN).ravel()
    sure = {}
    for kind, (positions, scores) in score_by_kind(genes, codes).items():
        windows = cut_windows(codes, positions[scores > SURE_LOG_ODDS], kind)
        # One site of a common transposon would outvote the genes.
        sure[kind] = windows[~find_repeats(windows, kind)]
    return sure
