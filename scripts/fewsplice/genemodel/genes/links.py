"""The links that a path may take along one strand: coding exons, and sites outside them."""

from typing import NamedTuple

import numpy as np

from fewsplice.compiling import Kernels
from fewsplice.dna import SITE_KINDS
from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.genes import grammar
from fewsplice.genemodel.genes.grammar import (
    CODON,
    EDGE,
    GAP,
    INTERGENIC,
    INTRONS,
    LEADER,
    MOTIFS,
    NO_SITE,
    TRAILER,
)
from fewsplice.genemodel.genes.model import GeneStructure
from fewsplice.genemodel.stretches import Stretches

KERNELS = Kernels(
    "fewsplice.genemodel.genes.kernels", constants_from=("fewsplice.genemodel.genes.grammar",)
)
MOST_OPEN = 24  # beginnings that a frame keeps, which bounds the work in a repeat with no stop
# The log weight of a gene that the end of a stretch cuts in an exon, and in a gap.
CUT_EXON, CUT_GAP = 4.0, 5.0


class Links(NamedTuple):
    start: np.ndarray
    end: np.ndarray
    before: np.ndarray  # the gaps on each side
    after: np.ndarray
    weight: np.ndarray
    opener: np.ndarray  # a row of the strand's sites, or CODON, EDGE or NO_SITE
    closer: np.ndarray
    frame: np.ndarray  # where codons start, modulo 3; -1 for a link that is no exon

    def rows(self, chosen: np.ndarray) -> "Links":
        return Links(*(column[chosen] for column in self))


class _Cuts(NamedTuple):
    """The likelier sites of one kind."""

    rows: np.ndarray
    places: np.ndarray
    coding_weights: np.ndarray
    untranslated_weights: np.ndarray


def find_links(genes: GeneStructure, strand: Stretches, sites: Sites) -> Links:
    cuts = {kind: _cuts(genes, strand, sites, kind) for kind in SITE_KINDS}
    parts = [*_exons(genes, strand, cuts), *_site_links(genes, cuts), *_cut_gaps(strand)]
    links = Links(*map(np.concatenate, zip(*parts, strict=True)))
    whole = (links.opener != EDGE) & (links.closer != EDGE)
    chances = np.where(whole, genes.logs.links[links.before, links.after], 0)
    return links._replace(weight=links.weight + chances)


def site_posteriors(links: Links, posteriors: np.ndarray, sites: int) -> np.ndarray:
    """The sum, for each of a strand's sites, over the links that use it."""
    rows, both = np.append(links.opener, links.closer), np.tile(posteriors, 2)
    return np.bincount(rows[rows >= 0], both[rows >= 0], minlength=sites)


def _cuts(genes: GeneStructure, strand: Stretches, sites: Sites, kind: str) -> _Cuts:
    trust = genes.evidence
    rows = np.flatnonzero((sites.log_odds > trust.least_site) & sites.are(kind))
    places = sites.positions[rows] + 2 * (kind == "acceptor")
    ratios = sites.log_odds[rows] - np.log(genes.site_rate)
    motifs = np.empty(len(rows))
    KERNELS.motif_scores(strand.codes, places + MOTIFS[kind].start, genes.logs.motifs[kind], motifs)
    return _Cuts(
        rows,
        places,
        trust.site * ratios + trust.motif * motifs + trust.site_bias,
        trust.untranslated_site * ratios
        + trust.untranslated_motif * motifs
        + trust.untranslated_bias,
    )


def _exons(genes: GeneStructure, strand: Stretches, cuts: dict[str, _Cuts]) -> list[Links]:
    acceptors, donors = cuts["acceptor"], cuts["donor"]
    room, found = 0, len(strand.codes) // 20 + 1
    while found > room:
        room = found
        exons, weights = np.empty((room, 5), np.int64), np.empty(room)
        found = KERNELS.find_exons(
            strand.codes,
            strand.bounds,
            (np.append(acceptors.places, len(strand.codes)), acceptors.coding_weights),
            (np.append(donors.places, len(strand.codes)), donors.coding_weights),
            genes.logs.content,
            genes.stops,
            genes.evidence.start * genes.logs.motifs["start"],
            MOTIFS["start"].start,
            float(genes.evidence.stop_bias),
            CUT_EXON,
            genes.logs.exon_lengths,
            float(genes.evidence.least_exon),
            exons,
            weights,
            np.empty((3, MOST_OPEN, 3)),
            np.empty(3, np.int64),
            np.empty(3),
        )
    start, end, frame, opener, closer = exons[:found].T
    before = np.where(opener < 0, INTERGENIC, INTRONS[(start - frame) % 3])
    after = np.where(closer < 0, INTERGENIC, INTRONS[(end - frame) % 3])
    opener[opener >= 0] = acceptors.rows[opener[opener >= 0]]
    closer[closer >= 0] = donors.rows[closer[closer >= 0]]
    plain = Links(start, end, before, after, weights[:found], opener, closer, frame)
    led = plain.rows(opener == CODON)
    led.before[:] = LEADER
    trailed = plain.rows(closer == CODON)
    trailed.after[:] = TRAILER
    return [plain, led, trailed]


def _site_links(genes: GeneStructure, cuts: dict[str, _Cuts]) -> list[Links]:
    parts = []
    for link in grammar.SITE_LINKS:
        own = cuts[link.kind]
        rows, places, weights = own.rows, own.places, own.untranslated_weights
        kept = weights > genes.evidence.least_untranslated
        site = rows[kept] if link.splices else NO_SITE
        gaps = GAP[link.before], GAP[link.after]
        parts.append(_points(places[kept], *gaps, weights[kept], site, NO_SITE))
    return parts


def _cut_gaps(strand: Stretches) -> list[Links]:
    """A stretch may begin or end inside an intron."""
    starts, ends = strand.bounds.T
    return [
        links
        for intron in INTRONS
        for links in (
            _points(starts, INTERGENIC, intron, CUT_GAP, EDGE, NO_SITE),
            _points(ends, intron, INTERGENIC, CUT_GAP, NO_SITE, EDGE),
        )
    ]


def _points(places: np.ndarray, *columns: np.ndarray | float) -> Links:
    return Links(*np.broadcast_arrays(places, places, *columns, -1))
