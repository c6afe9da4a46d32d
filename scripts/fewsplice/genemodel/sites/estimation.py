"""From expected counts to parameters: the M-step, and the tempering that follows the last one."""

from dataclasses import replace

import numpy as np

from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.sites import layout
from fewsplice.genemodel.sites.layout import CHAIN_WORDS, CODING, MOTIF_WORDS, NONCODING
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.sites.tables import Tables
from fewsplice.genemodel.smoothing import conditional, refine, shares


def estimate(prior: SiteModel, counts: Tables, settings: Settings) -> SiteModel:
    moves, landings = np.hstack([counts.step, counts.leave.T]), counts.land.copy()
    # Nothing marks a noncoding exon but its sites, so unchecked it turns any likely AG into one.
    for table, rows, usual in ((moves, CODING, prior.moves), (landings, ..., prior.landings)):
        most = usual[rows, NONCODING] * table[rows].sum(axis=1)
        table[rows, NONCODING] = np.minimum(table[rows, NONCODING], most)
    return SiteModel(
        shares(prior.start, counts.start, settings.landing_caution),
        shares(prior.moves, moves, settings.move_caution),
        shares(prior.landings, landings, settings.landing_caution),
        refine(prior.chains, counts.chains[CHAIN_WORDS:].T, settings.chain_caution),
        refine(prior.motifs, counts.motifs[:, MOTIF_WORDS:], settings.motif_caution),
    )


def restrained(
    model: SiteModel, prior: SiteModel, start: SiteModel, counts: Tables, settings: Settings
) -> SiteModel:
    """The model for the next E-step: too plain to drift into describing something else.

    The signals and the ends of introns learn single bases only. The signals keep a share of
    `start`'s, and the coding states a share of the prior's.
    """
    chains = model.chains.copy()
    ends = [layout.HEAD, layout.TAIL, *layout.SPACER]
    end_counts = counts.chains[CHAIN_WORDS:, ends].T
    chains[ends] = refine(prior.chains[ends], end_counts, settings.chain_caution[:1])
    chains[CODING] += settings.coding_prior_share * (prior.chains[CODING] - chains[CODING])
    motifs = refine(prior.motifs, counts.motifs[:, MOTIF_WORDS:], settings.motif_caution[:1])
    motifs += settings.motif_start_share * (start.motifs - motifs)
    return replace(model, chains=chains, motifs=motifs)


def tempered(model: SiteModel, settings: Settings) -> SiteModel:
    """Trust the flanks less than the signals."""
    mean = (model.start.T * model.chains).sum(axis=0, keepdims=True)
    short_mean = mean.reshape(1, -1, MOTIF_WORDS).mean(axis=1)
    return replace(
        model,
        chains=conditional(mean * (model.chains / mean) ** settings.flank_weight),
        motifs=conditional(short_mean * (model.motifs / short_mean) ** settings.motif_weight),
    )
