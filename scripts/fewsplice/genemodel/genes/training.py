"""Fit the gene pass to a genome by expectation-maximisation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fewsplice.dna import SITE_KINDS, UNKNOWN
from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.genes import grammar, lengths
from fewsplice.genemodel.genes.grammar import (
    CODON,
    CONTENT_WORDS,
    EDGE,
    GAP,
    GAPS,
    MOTIFS,
    NEAR,
)
from fewsplice.genemodel.genes.links import KERNELS, Links, site_posteriors
from fewsplice.genemodel.genes.model import GeneStructure
from fewsplice.genemodel.genes.paths import gene_pass
from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.sites.layout import CODING, MOTIF_WORDS
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.smoothing import chain_of, conditional, refine, shares
from fewsplice.genemodel.stretches import Stretches
from fewsplice.learners.logodds import probability

NEGLIGIBLE = 0.01  # a link with a smaller posterior teaches nothing


def first_guess(
    site_model: SiteModel, stretches: Stretches, sites: Sequence[Sites], settings: Settings
) -> GeneStructure:
    """Codons and sites as the site model has them, and textbook shapes for the rest."""
    words = np.zeros((1, 2 * CONTENT_WORDS))
    motif_counts = np.zeros((sum(map(len, MOTIFS.values())), MOTIF_WORDS))
    expected_sites = 1.0
    for strand, own in zip(stretches.strands, sites, strict=True):
        ones = np.ones(len(strand.bounds))
        KERNELS.count_words(strand.codes, strand.bounds, ones, np.zeros(len(ones), np.int64), words)
        chances = probability(own.log_odds)
        motif_counts += _motif_counts(strand, _site_cuts(own, chances))
        expected_sites += chances.sum() / len(SITE_KINDS)
    background = chain_of(words[0, CONTENT_WORDS:], settings.content_caution)
    codons = site_model.chains[CODING] ** (1 / settings.flank_weight)
    mean = (site_model.start.T * site_model.chains).sum(axis=0)
    coding = np.tile(conditional(codons * mean ** (1 - 1 / settings.flank_weight)), 4)
    motifs = refine(_plain_motifs(background), motif_counts, settings.motif_caution[:1])
    return GeneStructure(
        background,
        coding,
        motifs,
        _prior_links(settings),
        np.array([lengths.prior_gap(guess) for guess in grammar.GAP_LENGTHS.values()]),
        np.array([lengths.prior_exon(each) for each in grammar.EXON_LENGTHS.values()]),
        expected_sites / (1 + words.sum()),
        settings.genetic_code,
        settings.evidence,
    )


def fit_genes(
    prior: GeneStructure,
    stretches: Stretches,
    sites: Sequence[Sites],
    settings: Settings,
    start: GeneStructure | None = None,
) -> GeneStructure:
    genes = replace(start, site_rate=prior.site_rate) if start else prior
    for _ in range(settings.gene_rounds):
        genes = _round(genes, prior, stretches, sites, settings)
    return genes


def _round(
    genes: GeneStructure,
    prior: GeneStructure,
    stretches: Stretches,
    sites: Sequence[Sites],
    settings: Settings,
) -> GeneStructure:
    links, paths = gene_pass(genes, stretches, sites, counting=True)
    words = np.zeros((3, 2 * CONTENT_WORDS))
    motif_counts, link_counts = np.zeros_like(genes.motifs), np.zeros_like(genes.links)
    exon_counts = np.zeros_like(genes.exon_lengths)
    for strand, own, found, posteriors in zip(
        stretches.strands, sites, links, paths.posteriors, strict=True
    ):
        likely = posteriors > NEGLIGIBLE
        found, posteriors = found.rows(likely), posteriors[likely]
        _count_codons(strand, found, posteriors, words)
        exons = posteriors * (found.frame >= 0)
        cuts = _site_cuts(own, site_posteriors(found, exons, len(own.positions)))
        cuts["start"] = found.start, exons * (found.opener == CODON)
        motif_counts += _motif_counts(strand, cuts)
        whole = (found.opener != EDGE) & (found.closer != EDGE)
        np.add.at(link_counts, (found.before, found.after), posteriors * whole)
        shape = 2 * (found.opener == CODON) + (found.closer == CODON)
        length = np.minimum(found.end - found.start, grammar.LONGEST_EXON - 1)
        np.add.at(exon_counts, (shape, length), exons * whole)

    # Nothing marks an untranslated exon but its sites, so unchecked it takes over coding exons.
    for link in grammar.SITE_LINKS:
        pair = GAP[link.before], GAP[link.after]
        if link.splices:
            most = prior.links[pair] * link_counts[GAP[link.before]].sum()
            link_counts[pair] = min(link_counts[pair], most)
    genes = replace(
        genes,
        coding=refine(prior.coding, words[:, CONTENT_WORDS:], settings.content_caution),
        motifs=refine(prior.motifs, motif_counts, settings.gene_motif_caution),
        links=shares(prior.links, link_counts, settings.rate_caution),
    )
    if "lengths" in settings.without:
        return genes
    gap_counts = np.zeros_like(genes.gap_lengths)
    np.add.at(gap_counts, grammar.LENGTHS_OF_GAP, paths.gap_counts)
    for counts, guess in zip(gap_counts, grammar.GAP_LENGTHS.values(), strict=True):
        counts[:NEAR] = lengths.smoothed(counts[:NEAR], guess)
    for counts, guess in zip(exon_counts, grammar.EXON_LENGTHS.values(), strict=True):
        counts[:] = lengths.smoothed(counts, guess)
    return replace(
        genes,
        gap_lengths=shares(prior.gap_lengths, gap_counts, settings.length_caution),
        exon_lengths=shares(prior.exon_lengths, exon_counts, settings.length_caution),
    )


def _prior_links(settings: Settings) -> np.ndarray:
    links = grammar.prior_links()
    if "untranslated" in settings.without:
        links[:, [name not in ("intergenic", "intron") for name in GAPS.values()]] *= 1e-30
    return links / links.sum(axis=1, keepdims=True)


def _count_codons(
    strand: Stretches, links: Links, posteriors: np.ndarray, words: np.ndarray
) -> None:
    exons = links.rows(links.frame >= 0)
    spans = np.column_stack([exons.start, exons.end - 3 * (exons.closer == CODON)])
    in_codon = (exons.start - exons.frame) % 3
    KERNELS.count_words(strand.codes, spans, posteriors[links.frame >= 0], in_codon, words)


def _site_cuts(sites: Sites, chances: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    cuts = {}
    for kind in SITE_KINDS:
        rows = np.flatnonzero((chances > NEGLIGIBLE) & sites.are(kind))
        cuts[kind] = sites.positions[rows] + 2 * (kind == "acceptor"), chances[rows]
    return cuts


def _motif_counts(strand: Stretches, cuts: dict[str, tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The words at each position of each motif, from its places and their weights."""
    tables = []
    for name, span in MOTIFS.items():
        counts = np.zeros((len(span), 2 * MOTIF_WORDS))
        if name in cuts:
            places, weights = cuts[name]
            spans = places[:, None] + [span.start, span.stop]
            KERNELS.count_words(
                strand.codes, spans, weights, np.zeros(len(places), np.int64), counts
            )
        tables.append(counts[:, MOTIF_WORDS:])
    return np.vstack(tables)


def _plain_motifs(background: np.ndarray) -> np.ndarray:
    """Motifs that favour nothing but the ATG of the start codon."""
    plain = background.reshape(1, -1, MOTIF_WORDS).mean(axis=1)
    tilts = {name: np.ones((len(span), UNKNOWN)) for name, span in MOTIFS.items()}
    at = -MOTIFS["start"].start
    tilts["start"][[at, at + 1, at + 2], [0, 3, 2]] = 1e3
    return conditional(plain * np.tile(np.vstack(list(tilts.values())), MOTIF_WORDS // 4))
