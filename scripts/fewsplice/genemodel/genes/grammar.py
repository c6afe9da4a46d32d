"""What genes are made of, and the gene pass's guesses before any data is seen.

A path along the DNA alternates between gaps and links. A link is a coding exon, or one splice site
outside the coding sequence. It joins the gap before it to the gap after it:

    intergenic -donor- leader intron -acceptor- leader -exon- intron -exon- trailer ...

An intron's phase is how many bases of a codon lie before it.
"""

from typing import NamedTuple

import numpy as np


class Lengths(NamedTuple):
    """A log-normal guess, and how far learnt lengths are smoothed, on the log scale."""

    median: float
    spread: float
    smoothing: float
    least: int = 1


GAP_LENGTHS = {
    "intergenic": Lengths(1000, 1.5, np.inf),  # flat, as the ends of stretches cut these short
    "intron": Lengths(100, 1.0, 0.04, least=14),
    "untranslated intron": Lengths(200, 1.2, 0.1, least=14),
    "leader": Lengths(40, 1.0, 0.4),
    "trailer": Lengths(40, 1.0, 0.4),
}
# By whether an exon has a start codon, and a stop codon.
EXON_LENGTHS = {
    "internal": Lengths(150, 0.8, 0.15),
    "last": Lengths(250, 1.0, 0.3),
    "first": Lengths(150, 1.1, 0.3),
    "single": Lengths(900, 0.7, 0.3),
}
LONGEST_EXON = 8192  # longer ones count as this long

# A gap shorter than NEAR has a chance for each length. A longer one goes on at one of these scales.
NEAR = 512
TAIL_SCALES = np.array([300.0, 1500, 8000, 40_000])

CONTENT_WORDS = 4**6  # a base's weight in an exon depends on the five before it

# Each gap, and the lengths that it has.
GAPS = {
    "intergenic": "intergenic",
    "intron 0": "intron",
    "intron 1": "intron",
    "intron 2": "intron",
    "leader": "leader",
    "trailer": "trailer",
    "leader intron": "untranslated intron",
    "trailer intron": "untranslated intron",
    "noncoding intron": "untranslated intron",
}
GAP = {name: number for number, name in enumerate(GAPS)}
INTERGENIC, LEADER, TRAILER = GAP["intergenic"], GAP["leader"], GAP["trailer"]
INTRONS = np.array([GAP[f"intron {phase}"] for phase in range(3)])
LENGTHS_OF_GAP = np.array([list(GAP_LENGTHS).index(name) for name in GAPS.values()])


# What a link begins or ends with, where that is not a numbered site.
CODON, EDGE, NO_SITE = -1, -2, -3
# The gap before a stretch's first link and after its last.
OUTSIDE = -1


class SiteLink(NamedTuple):
    kind: str
    before: str
    after: str
    chance: float
    splices: bool = True  # whether it is the end of an intron


SITE_LINKS = (
    SiteLink("donor", "intergenic", "leader intron", 0.15),
    SiteLink("donor", "leader", "leader intron", 0.07),
    SiteLink("acceptor", "leader intron", "leader", 1),
    SiteLink("donor", "trailer", "trailer intron", 1),
    SiteLink("acceptor", "trailer intron", "intergenic", 1),
    SiteLink("donor", "intergenic", "noncoding intron", 0.05),
    SiteLink("acceptor", "noncoding intron", "intergenic", 1),
    # Nematodes and others splice a leader from elsewhere onto such an acceptor.
    SiteLink("acceptor", "intergenic", "leader", 0.02, splices=False),
)

# The bases of each motif, counted from the place where it cuts the DNA.
MOTIFS = {"acceptor": range(-30, 3), "donor": range(-3, 8), "start": range(-9, 6)}


def prior_links() -> np.ndarray:
    """From each gap: the chance that a link leads to each next gap."""
    links = np.zeros((len(GAPS), len(GAPS)))
    for before in (INTERGENIC, LEADER, *INTRONS):
        links[before, INTRONS] = 0.35, 0.2, 0.2
        links[before, [INTERGENIC, TRAILER]] = 0.25, 0.01
    for link in SITE_LINKS:
        links[GAP[link.before], GAP[link.after]] = link.chance
    return links / links.sum(axis=1, keepdims=True)
