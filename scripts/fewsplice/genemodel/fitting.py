"""Fit the site model and the gene pass to a genome, each in turn teaching the other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fewsplice.dna import SITE_KINDS, UNKNOWN, WIDTH, Codes, reverse_complement
from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.genes.links import site_posteriors
from fewsplice.genemodel.genes.model import GeneStructure
from fewsplice.genemodel.genes.paths import gene_pass
from fewsplice.genemodel.genes.training import first_guess, fit_genes
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.repeats import repeated_windows
from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.sites.training import Background, fit_site_model
from fewsplice.genemodel.stretches import Stretches
from fewsplice.genome.blocks import cut_windows
from fewsplice.seeding import rng_for

ROW_LENGTH = 29 * WIDTH


@dataclass(frozen=True)
class Examples:
    """A random sample of a genome, and what is known of its sites."""

    stretches: Stretches
    is_repeat: np.ndarray  # for each base
    known_positions: Sequence[np.ndarray]  # of true sites, on each strand of the stretches
    known_windows: Mapping[str, Codes]  # of true sites anywhere in the genome, by kind

    @cached_property
    def masked(self) -> Stretches:
        codes = np.where(self.is_repeat, np.uint8(UNKNOWN), self.stretches.codes)
        return replace(self.stretches, codes=codes)

    @cached_property
    def background(self) -> Background:
        spare = -len(self.is_repeat) % ROW_LENGTH
        rows = np.pad(self.stretches.codes, (0, spare), constant_values=UNKNOWN)
        rows = np.append(rows, reverse_complement(rows)).reshape(-1, ROW_LENGTH)
        is_repeat = np.pad(self.is_repeat, (0, spare))[WIDTH // 2 :: WIDTH]
        return Background(rows, np.append(is_repeat, is_repeat[::-1]), np.zeros(len(rows), bool))


def fit_gene_model(
    examples: Examples, settings: Settings, seed: int, source: SiteModel | None = None
) -> GeneModel:
    """Unlabelled DNA is mostly not genes. Fitted to that alone, the site model's introns double as
    intergenic DNA, and a round sees few sites. The windows of true sites mend both, whoever found
    them.
    """

    def fit(
        windows: Mapping[str, Codes], start: GeneStructure | None
    ) -> tuple[SiteModel, GeneStructure, list[Sites]]:
        rng = rng_for(seed, "train")
        site_model = fit_site_model(windows, examples.background, settings, rng, source)
        sites = with_labels(GeneModel(site_model).sites_of(examples.masked), examples, settings)
        prior = first_guess(site_model, examples.masked, sites, settings)
        return site_model, fit_genes(prior, examples.masked, sites, settings, start), sites

    site_model, genes, sites = fit(examples.known_windows, None)
    refits = 0 if "self_labels" in settings.without else settings.refits
    for _ in range(refits):
        windows = {
            kind: np.unique(np.vstack([examples.known_windows[kind], sure]), axis=0)
            for kind, sure in sure_windows(genes, examples.masked, sites, settings).items()
        }
        site_model, genes, sites = fit(windows, genes)
    return GeneModel(site_model, genes)


def with_labels(sites: Sequence[Sites], examples: Examples, settings: Settings) -> list[Sites]:
    return [
        own._replace(log_odds=own.log_odds + settings.label_bonus * np.isin(own.positions, known))
        for own, known in zip(sites, examples.known_positions, strict=True)
    ]


def sure_windows(
    genes: GeneStructure, stretches: Stretches, sites: Sequence[Sites], settings: Settings
) -> dict[str, Codes]:
    """The windows, by kind, of the candidates that the gene pass is sure of."""
    links, paths = gene_pass(genes, stretches, sites)
    parts: dict[str, list[Codes]] = {kind: [] for kind in SITE_KINDS}
    for strand, own, found, posteriors in zip(
        stretches.strands, sites, links, paths.posteriors, strict=True
    ):
        coding = site_posteriors(found, posteriors * (found.frame >= 0), len(own.positions))
        for kind in SITE_KINDS:
            chosen = own.positions[(coding > settings.sure_posterior) & own.are(kind)]
            parts[kind].append(cut_windows(strand.codes, chosen, kind))
    sure = {}
    for kind in SITE_KINDS:
        windows = np.vstack(parts[kind])
        # One site of a common transposon would outvote the genes.
        sure[kind] = windows[~repeated_windows(windows, kind)]
    return sure
