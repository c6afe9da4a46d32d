"""From expected counts to parameters: the M-step, and the tempering that follows the last one."""

from dataclasses import replace

import numpy as np

from fewsplice.genemodel import layout
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.smoothing import conditional, refine
from fewsplice.genemodel.trellis import CHAIN_WORDS, MOTIF_WORDS, Tables

# Pseudocounts; for the Markov tables, one for each length of word.
CHAIN_CAUTION = (3, 15, 40, 80, 160)
MOTIF_CAUTION = (5, 10, 20)
MOVE_CAUTION = 1000
LANDING_CAUTION = 20

CODING_PRIOR_SHARE = 0.2
MOTIF_ANCHOR_SHARE = 0.1
MOTIF_POWER = 1.1


def estimate(prior: GeneModel, counts: Tables) -> GeneModel:
    moves, landings = np.hstack([counts.step, counts.leave.T]), counts.land.copy()
    coding = list(layout.CODING)
    # Nothing marks a noncoding exon but its sites, so unchecked it turns any likely AG into one.
    for table, rows, usual in ((moves, coding, prior.moves), (landings, ..., prior.landings)):
        most = usual[rows, layout.NONCODING] * table[rows].sum(axis=1)
        table[rows, layout.NONCODING] = np.minimum(table[rows, layout.NONCODING], most)
    return GeneModel(
        _shares(prior.start, counts.start, LANDING_CAUTION),
        _shares(prior.moves, moves, MOVE_CAUTION),
        _shares(prior.landings, landings, LANDING_CAUTION),
        refine(prior.chains, counts.chains[CHAIN_WORDS:].T, CHAIN_CAUTION),
        refine(prior.motifs, counts.motifs[:, MOTIF_WORDS:], MOTIF_CAUTION),
    )


def restrained(model: GeneModel, prior: GeneModel, anchor: GeneModel, counts: Tables) -> GeneModel:
    """The model for the next E-step: too plain to drift into describing something else.

    The signals and the ends of introns learn single bases only. The signals keep a share of
    `anchor`'s, and the coding states a share of the prior's.
    """
    chains = model.chains.copy()
    ends, coding = [layout.HEAD, layout.TAIL, *layout.SPACER], list(layout.CODING)
    chains[ends] = refine(
        prior.chains[ends], counts.chains[CHAIN_WORDS:, ends].T, CHAIN_CAUTION[:1]
    )
    chains[coding] += CODING_PRIOR_SHARE * (prior.chains[coding] - chains[coding])
    motifs = refine(prior.motifs, counts.motifs[:, MOTIF_WORDS:], MOTIF_CAUTION[:1])
    motifs += MOTIF_ANCHOR_SHARE * (anchor.motifs - motifs)
    return replace(model, chains=chains, motifs=motifs)


def tempered(model: GeneModel, flank_weight: float) -> GeneModel:
    """Trust the flanks less than the signals: Markov chains overstate what long stretches say."""
    mean = (model.start.T * model.chains).sum(axis=0, keepdims=True)
    short_mean = mean.reshape(1, -1, MOTIF_WORDS).mean(axis=1)
    return replace(
        model,
        chains=conditional(mean * (model.chains / mean) ** flank_weight),
        motifs=conditional(short_mean * (model.motifs / short_mean) ** MOTIF_POWER),
    )


def _shares(prior: np.ndarray, counts: np.ndarray, caution: float) -> np.ndarray:
    smoothed = counts * (prior > 0) + caution * prior
    return smoothed / smoothed.sum(axis=1, keepdims=True)
