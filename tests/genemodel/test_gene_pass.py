from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from fewsplice.dna import UNKNOWN, WIDTH, decode, encode, reverse_complement
from fewsplice.genemodel.candidates import Sites, find_sites
from fewsplice.genemodel.checks import take_census
from fewsplice.genemodel.genes import grammar, lengths
from fewsplice.genemodel.genes.grammar import INTERGENIC, INTRONS, LEADER, TRAILER
from fewsplice.genemodel.genes.kernels import CODON, EDGE
from fewsplice.genemodel.genes.links import find_links, site_posteriors
from fewsplice.genemodel.genes.paths import gene_pass
from fewsplice.genemodel.genes.training import first_guess, fit_genes
from fewsplice.genemodel.portrait import length_chances
from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.sites.estimation import tempered
from fewsplice.genemodel.sites.priors import count_words, prior_model
from fewsplice.genemodel.stretches import Stretches
from fewsplice.genome.simulation import make_species, simulate_contigs
from oracles.gene_pass import forward_backward, reading_frames


def piece_of(codes, rng, mean=-8):
    """DNA, and random log-odds for each base of each strand."""
    return SimpleNamespace(codes=codes, odds=rng.normal(mean, 2, (2, len(codes))))


def cut(piece, start, end):
    plus, minus = piece.odds
    odds = np.array([plus[start:end], minus[::-1][start:end][::-1]])
    return SimpleNamespace(codes=piece.codes[start:end], odds=odds)


def joined(pieces):
    """The stretches, and the sites of both strands with the pieces' log-odds."""
    stretches, sites = Stretches.join([piece.codes for piece in pieces]), []
    for side, (strand, own) in enumerate(
        zip(stretches.strands, (pieces, pieces[::-1]), strict=True)
    ):
        odds = np.zeros(len(strand.codes))
        for (first, last), piece in zip(strand.bounds, own, strict=True):
            odds[first:last] = piece.odds[side]
        positions, types = find_sites(strand)
        sites.append(Sites(positions, types, odds[positions]))
    return stretches, sites


def support(genes, pieces):
    """For each strand, the posterior of the site at each base."""
    stretches, sites = joined(pieces)
    links, paths = gene_pass(genes, stretches, sites)
    found = np.zeros((2, len(stretches.codes)))
    for row, own, *weighed in zip(found, sites, links, paths.posteriors, strict=True):
        row[own.positions] = site_posteriors(*weighed, len(own.positions))
    return found


@pytest.fixture(scope="module")
def genome():
    """Simulated contigs whose true sites score higher, though not apart from the decoys."""
    rng = np.random.default_rng(0)
    contigs, introns = [], []
    for codes, genes in simulate_contigs(make_species(0, "a", 0.3), 60, rng):
        contigs.append(piece_of(codes, rng))
        for gene in genes:
            side = int(gene.strand == "-")
            exons = len(codes) - np.array(gene.exons)[:, ::-1] if side else gene.exons
            for (_, start), (end, _) in pairwise(exons):
                contigs[-1].odds[side, [start, end - 2]] += 11
                introns.append(end - start)
    stretches, sites = joined(contigs)
    settings = Settings(gene_rounds=6)
    site_model = tempered(prior_model(count_words(contigs[0].codes[None]), settings), settings)
    prior = first_guess(site_model, stretches, sites, settings)
    genes = fit_genes(prior, stretches, sites, settings)
    return SimpleNamespace(contigs=contigs, introns=np.array(introns), prior=prior, genes=genes)


@pytest.fixture(scope="module")
def pieces(genome):
    """Parts that begin and end anywhere in a gene, of which one is tiny and one has a gap."""
    first, second = genome.contigs[:2]
    parts = [cut(first, 0, 3001), cut(first, 9000, 9002), cut(second, 20_000, 23_500)]
    gapped = cut(second, 41_000, 43_000)
    gapped.codes = gapped.codes.copy()
    gapped.codes[700:900] = UNKNOWN
    return [*parts, gapped, cut(first, 30_000, 34_000)]


def test_posteriors_and_gap_lengths_equal_a_plain_forward_backward(genome, pieces):
    stretches, sites = joined(pieces)
    links, paths = gene_pass(genome.genes, stretches, sites, counting=True)
    for own, posteriors in zip(links, paths.posteriors, strict=True):
        assert (own.frame[posteriors > 0.5] >= 0).any()
    size, counts, log_weight = len(stretches.codes), 0, 0
    for first, last in stretches.bounds:
        plus = (first <= links[0].start) & (links[0].end <= last)
        minus = (size - last <= links[1].start) & (links[1].end <= size - first)
        posteriors, own_counts, own_weight = forward_backward(
            genome.genes, links[0].rows(plus), links[1].rows(minus), size, first, last
        )
        found = np.append(paths.posteriors[0][plus], paths.posteriors[1][minus])
        np.testing.assert_allclose(found, posteriors, atol=1e-6)
        counts, log_weight = counts + own_counts, log_weight + own_weight
    assert counts[INTRONS, : grammar.NEAR].sum() > 1 < counts[INTRONS, grammar.NEAR :].sum()
    np.testing.assert_allclose(paths.gap_counts, counts, atol=1e-3)
    assert paths.log_weight == pytest.approx(log_weight, abs=1e-5)


def exons_of(links):
    """In the oracle's terms, for one stretch."""
    names = {CODON: "codon", EDGE: "edge"}
    return [
        (
            start - WIDTH,
            end - WIDTH,
            (start - frame) % 3,
            names.get(opener, "site"),
            names.get(closer, "site"),
        )
        for start, end, frame, opener, closer in np.column_stack(
            [links.start, links.end, links.frame, links.opener, links.closer]
        ).tolist()
    ]


# Code 2 adds stops, 6 has only one, and in 28 every stop is sense as well.
@pytest.mark.parametrize(("genetic_code", "length"), [(1, 1500), (2, 1501), (6, 902), (28, 200)])
def test_the_exons_are_the_reading_frames_of_a_plain_search(genome, genetic_code, length):
    rng = np.random.default_rng(genetic_code)
    piece = piece_of(rng.integers(4, size=length, dtype=np.uint8), rng)
    piece.codes[length // 2] = UNKNOWN
    stretches, (sites, _) = joined([piece])
    # With all signals worth the same, no exon is dropped as unlikely.
    evidence = genome.genes.evidence._replace(site=0, motif=0, coding=0, start=0, least_exon=-1e3)
    genes = replace(genome.genes, genetic_code=genetic_code, evidence=evidence)
    links = find_links(genes, stretches, sites)
    links = links.rows(links.frame >= 0)

    text = decode(piece.codes)
    likely = (sites.positions[sites.log_odds > evidence.least_site] - WIDTH).tolist()
    acceptors = {at + 2 for at in likely if text[at : at + 2] == "AG"}
    donors = {at for at in likely if text[at : at + 2] in ("GT", "GC")}
    expected = set(reading_frames(text, acceptors, donors, genetic_code))
    plain = links.rows((links.before != LEADER) & (links.after != TRAILER))
    assert len(expected) > 30
    assert sorted(exons_of(plain)) == sorted(expected)
    assert set(exons_of(links)) == expected

    for (start, end, phase, opener, closer), before, after in zip(
        exons_of(plain), plain.before, plain.after, strict=True
    ):
        assert before == (INTRONS[phase] if opener == "site" else INTERGENIC)
        assert after == (INTRONS[(phase + end - start) % 3] if closer == "site" else INTERGENIC)
    opened, closed = links.rows(links.opener >= 0), links.rows(links.closer >= 0)
    assert (sites.positions[opened.opener] + 2 == opened.start).all()
    assert (sites.positions[closed.closer] == closed.end).all()


def test_a_stretch_does_not_depend_on_its_neighbours(genome, pieces):
    together, stretches = support(genome.genes, pieces), joined(pieces)[0]
    assert 0.9 < together.max() < 1 + 1e-6
    for piece, (first, last) in zip(pieces, stretches.bounds, strict=True):
        plus, minus = support(genome.genes, [piece])[:, WIDTH:-WIDTH]
        np.testing.assert_allclose(together[0, first:last], plus, atol=1e-8)
        np.testing.assert_allclose(together[1, ::-1][first:last], minus[::-1], atol=1e-8)


def test_the_reverse_complement_gives_the_mirror_result(genome, pieces):
    mirrored = [
        SimpleNamespace(codes=reverse_complement(piece.codes), odds=piece.odds[::-1])
        for piece in pieces[::-1]
    ]
    found = support(genome.genes, mirrored)[::-1]
    np.testing.assert_allclose(found, support(genome.genes, pieces), atol=1e-6)


def test_em_recovers_the_intron_lengths(genome):
    def largest_error(genes):
        learnt = np.cumsum(length_chances(genes)["introns"])
        true = np.cumsum(np.bincount(genome.introns)) / len(genome.introns)
        return np.abs(learnt[: len(true)] - true).max()

    assert largest_error(genome.prior) > 0.5
    assert largest_error(genome.genes) < 0.1


def test_a_gap_of_unknown_bases_inside_an_exon_is_not_counted_as_coding(genome):
    whole = genome.contigs[0]
    (plus, _), paths = gene_pass(genome.genes, *joined([whole]))
    longest = np.argmax((plus.end - plus.start) * paths.posteriors[0])
    at = (plus.start[longest] + plus.end[longest]) // 2 - WIDTH
    gapped = SimpleNamespace(
        codes=np.insert(whole.codes, [at] * 150, UNKNOWN),
        odds=np.array(
            [np.insert(whole.odds[0], [at] * 150, 0), np.insert(whole.odds[1], [-at] * 150, 0)]
        ),
    )
    before, after = (take_census(genome.genes, *joined([each])) for each in (whole, gapped))
    assert after.coding_bases == pytest.approx(before.coding_bases, abs=30)


@pytest.mark.parametrize("unit", ["CAGGTC", "ATGGTACAG", "GGAAT", "N"])
def test_a_repeat_with_no_stop_codon_gives_finite_results_and_bounded_links(genome, unit):
    def links_in(length):
        codes = np.resize(encode(unit.encode()), length)
        stretches, sites = joined([SimpleNamespace(codes=codes, odds=np.full((2, length), 8.0))])
        links, paths = gene_pass(genome.genes, stretches, sites, counting=True)
        assert np.isfinite(paths.log_weight) and np.isfinite(paths.gap_counts).all()
        assert all(((each >= 0) & (each < 1 + 1e-6)).all() for each in paths.posteriors)
        return sum(len(own.start) for own in links)

    # The longer is past LONGEST_EXON. Every pair of sites would give 16 times as many.
    assert links_in(10_000) < 4.5 * links_in(2500)


@pytest.mark.parametrize("guess", [*grammar.GAP_LENGTHS.values(), *grammar.EXON_LENGTHS.values()])
def test_smoothing_keeps_the_number_of_lengths_and_the_priors_sum_to_one(guess):
    counts = np.bincount(np.random.default_rng(0).integers(20, 300, 50), minlength=grammar.NEAR)
    smoothed = lengths.smoothed(counts.astype(float), guess)
    assert smoothed.min() >= 0 and smoothed.sum() == pytest.approx(50, rel=0.01)
    assert lengths.prior_gap(guess).sum() == pytest.approx(1, abs=0.01)
    assert lengths.prior_exon(guess).sum() == pytest.approx(1)


def test_smoothing_leaves_a_sharp_peak_of_intron_lengths_in_place():
    smoothed = lengths.smoothed(np.eye(grammar.NEAR)[47], grammar.GAP_LENGTHS["intron"])
    assert smoothed.argmax() == 47 and smoothed[41:54].sum() > 0.99
