"""Teach a network from a genome's labels, and fit the gene pass to what a network says."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np
from tqdm import tqdm

from fewsplice.annotate.candidates import map_in_order
from fewsplice.annotate.roles import TRUE_SITE
from fewsplice.annotate.sampling import GenomeSample, Labelled
from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.fitting import Examples, with_labels
from fewsplice.genemodel.genes.training import first_guess, fit_genes
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.network.batches import Labels
from fewsplice.genemodel.network.inputs import Candidates
from fewsplice.genemodel.network.weights import SITE_FLOOR
from fewsplice.genemodel.settings import NETWORK_EVIDENCE, Settings

log = logging.getLogger(__name__)

# The surest sites, as many as this share of the listed ones, show how complete the labels are.
SUREST_SHARE = 0.2
SUREST_ERRORS = 0.1  # even in a whole annotation, so many of them may be unlisted
MOST_DOUBT = 0.99
JUDGED_BATCHES = 8


def with_network(
    model: GeneModel, sample: GenomeSample, settings: Settings, seed: int, threads: int
) -> GeneModel:
    """The model with a network that has learnt the labels, going on from its own if any."""
    from fewsplice.genemodel.network.training import fit  # imports JAX

    batches = list(sample.fitting.batches())
    prepare = partial(_examples, GeneModel(model.sites), doubts(model, batches[:JUDGED_BATCHES]))
    parts = [part for both in map_in_order(prepare, batches, threads) for part in both]
    candidates = Candidates.join([part[0] for part in parts])
    labels = Labels(*map(np.concatenate, zip(*(part[1] for part in parts), strict=True)))
    del parts, batches

    known = int(labels.true.sum())
    wanted = settings.steps_per_miss * labels.misses(candidates.log_odds)
    steps = int(np.clip(wanted, settings.least_steps, settings.most_steps))
    log.info(
        "%s a network on %s known sites", "tuning" if model.network else "training", f"{known:,}"
    )
    with tqdm(total=steps, unit="step", leave=False, disable=None) as bar:
        network = fit(candidates, labels, model.network, steps, seed, bar.update)
    if model.network:
        return replace(model, network=network)

    assert model.genes is not None
    examples = sample.examples
    sites = with_labels(
        replace(model, network=network).sites_of(examples.masked), examples, settings
    )
    settings = replace(settings, evidence=NETWORK_EVIDENCE)
    prior = first_guess(model.sites, examples.masked, sites, settings)
    start = replace(model.genes, evidence=NETWORK_EVIDENCE)
    return GeneModel(
        model.sites, fit_genes(prior, examples.masked, sites, settings, start), network
    )


def adapted(source: GeneModel, examples: Examples, settings: Settings) -> GeneModel:
    """The source with its codons, motifs and lengths fitted to a new genome, labelled or not.

    Its site model stays, as its network has learnt to correct just that one.
    """
    assert source.genes is not None
    times = settings.source_caution
    cautious = replace(
        settings,
        content_caution=tuple(times * each for each in settings.content_caution),
        gene_motif_caution=tuple(times * each for each in settings.gene_motif_caution),
        rate_caution=times * settings.rate_caution,
        length_caution=times * settings.length_caution,
    )
    sites = with_labels(source.sites_of(examples.masked), examples, settings)
    prior = replace(source.genes, genetic_code=settings.genetic_code)
    return replace(source, genes=fit_genes(prior, examples.masked, sites, cautious))


def doubts(model: GeneModel, batches: list[Labelled]) -> np.ndarray:
    """The doubt (see `Labels`) of an unlisted site outside the annotated loci, and inside."""
    roles, sureness = [], []
    for batch in batches:
        scored = model.score(batch.stretches)
        for own, own_roles, near in zip(scored, batch.roles, batch.near_loci, strict=True):
            rows = near[own.positions]
            roles.append(own_roles[own.positions[rows]])
            sureness.append((own.support * own.log_odds.clip(0))[rows])
    role = np.concatenate(roles)
    count = 1 + int(SUREST_SHARE * np.sum(role == TRUE_SITE))
    surest = role[np.argpartition(np.concatenate(sureness), -count)[-count:]]
    unlisted = np.bincount(surest[surest != TRUE_SITE] > 0, minlength=2) / count
    real = unlisted * max(1 - SUREST_ERRORS / max(unlisted.sum(), 1e-9), 0)
    return np.minimum(real / np.bincount(role > 0, minlength=2).clip(1) * len(role), MOST_DOUBT)


def _examples(
    site_model: GeneModel, doubt: np.ndarray, batch: Labelled
) -> list[tuple[Candidates, Labels]]:
    """For each strand. Far from the annotated loci nothing is known."""
    parts = []
    for strand, sites, roles, near in zip(
        batch.stretches.strands,
        site_model.sites_of(batch.stretches),
        batch.roles,
        batch.near_loci,
        strict=True,
    ):
        sites = Sites(*(column[sites.log_odds > SITE_FLOOR] for column in sites))
        own = roles[sites.positions]
        own_doubt = np.where(near[sites.positions], doubt[np.sign(own)], 1).astype(np.float32)
        parts.append((Candidates.of(strand, sites), Labels(own == TRUE_SITE, own_doubt)))
    return parts
