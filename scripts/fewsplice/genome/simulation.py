"""Small simulated genomes with coding genes, related to each other through a common ancestor."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fewsplice.dna import BASES, Codes, decode, encode, reverse_complement
from fewsplice.seeding import rng_for

Shares = NDArray[np.float64]

GENES_PER_CONTIG = 40

_TRIPLETS = np.array(list(product(range(4), repeat=3)), dtype=np.uint8)
_STOP_CODONS = [decode(triplet) in ("TAA", "TAG", "TGA") for triplet in _TRIPLETS]
_PREFERRED = {"N": "", "R": "AG", "Y": "CT", **{base: base for base in BASES}}
# Consensus and its strength in log-odds: the intron's first bases, and its last.
_DONOR = ("GTRAGTN", [99, 99, 1.9, 1.3, 2.0, 1.0, 0])
_ACCEPTOR = ("TTYTTYTTTYTTTNYAG", [*np.linspace(0.3, 1.1, 13), 0, 2.6, 99, 99])
_EXON_END = ("NAG", [0, 1.0, 1.8])
_EXON_START = ("RT", [0.9, 0.4])


@dataclass(frozen=True)
class Species:
    """Triplet shares for each kind of sequence, and base shares for each position of a motif."""

    codons: Shares
    intron: Shares
    intergenic: Shares
    donor: Shares
    acceptor: Shares
    exon_end: Shares
    exon_start: Shares


@dataclass(frozen=True)
class Gene:
    """Exons and coding pieces are 0-based (start, end) on the contig, in transcript order."""

    strand: str
    exons: list[tuple[int, int]]
    coding: list[tuple[int, int]]


def make_species(seed: int, name: str, divergence: float) -> Species:
    """At divergence 0 it is the seed's ancestor; at 1 it shares only the consensus with it."""
    ancestor, own = rng_for(seed, "ancestor"), rng_for(seed, "species", name)

    def traits(spread: float, *shape: int) -> Shares:
        inherited = np.sqrt(1 - divergence) * ancestor.normal(size=shape)
        return np.asarray(spread * (inherited + np.sqrt(divergence) * own.normal(size=shape)))

    def triplets(spread: float, gc_bias: float) -> Shares:
        return traits(spread, 64) + gc_bias * np.isin(_TRIPLETS, (1, 2)).sum(axis=1)

    def motif(consensus: str, strengths: list[float]) -> Shares:
        preferred = np.array([[base in _PREFERRED[code] for base in BASES] for code in consensus])
        return _softmax(preferred * np.array(strengths)[:, None] + traits(0.45, len(consensus), 4))

    return Species(
        codons=_softmax(np.where(_STOP_CODONS, -np.inf, triplets(0.55, 0.0))),
        intron=_softmax(triplets(0.25, -0.35)),
        intergenic=_softmax(triplets(0.25, -0.25)),
        donor=motif(*_DONOR),
        acceptor=motif(*_ACCEPTOR),
        exon_end=motif(*_EXON_END),
        exon_start=motif(*_EXON_START),
    )


def simulate_contigs(
    species: Species, genes: int, rng: np.random.Generator
) -> Iterator[tuple[Codes, list[Gene]]]:
    """Yield contigs that hold `genes` genes in all, on both strands."""
    for share in np.array_split(np.arange(genes), min(genes, 2 + genes // GENES_PER_CONTIG)):
        parts, models = [_background(species.intergenic, 500, rng)], []
        for _ in share:
            codes, exons, coding = _gene(species, rng)
            offset, strand = sum(map(len, parts)), "+-"[rng.integers(2)]
            if strand == "-":
                codes = reverse_complement(codes)
                exons, coding = len(codes) - exons[:, ::-1], len(codes) - coding[:, ::-1]
            models.append(Gene(strand, (exons + offset).tolist(), (coding + offset).tolist()))
            parts += [codes, _background(species.intergenic, rng.integers(300, 1500), rng)]
        yield np.concatenate(parts), models


def _gene(
    species: Species, rng: np.random.Generator
) -> tuple[Codes, NDArray[np.int64], NDArray[np.int64]]:
    """A gene's sequence, exons and coding pieces."""
    sizes = 40 + rng.lognormal(4.9, 0.6, size=2 + rng.poisson(4)).astype(int)
    sizes[-1] += -sizes.sum() % 3
    message = _background(species.codons, sizes.sum(), rng)
    cuts = np.cumsum(sizes)[:-1]
    for cut in cuts:
        junction = _motif(np.vstack([species.exon_end, species.exon_start]), rng)
        start = cut - len(species.exon_end)
        message[start : start + len(junction)] = junction
    codons = message.reshape(-1, 3)
    codons[np.take(_STOP_CODONS, codons @ np.array([16, 4, 1])), 0] = BASES.index("C")
    codons[0], codons[-1] = encode(b"ATG"), encode(b"TAA")

    parts = [_background(species.intergenic, rng.integers(40, 200), rng)]
    for piece in np.split(message, cuts):
        body = _background(species.intron, 30 + int(rng.lognormal(6.0, 0.8)), rng)
        parts += [
            piece,
            np.concatenate([_motif(species.donor, rng), body, _motif(species.acceptor, rng)]),
        ]
    parts[-1] = _background(species.intergenic, rng.integers(100, 400), rng)
    edges = np.cumsum([len(part) for part in parts])
    coding = edges[:-1].reshape(-1, 2)
    exons = coding.copy()
    exons[0, 0], exons[-1, 1] = 0, edges[-1]
    return np.concatenate(parts), exons, coding


def _background(triplets: Shares, length: int | np.integer, rng: np.random.Generator) -> Codes:
    return _TRIPLETS[rng.choice(64, size=length // 3 + 1, p=triplets)].ravel()[:length]


def _motif(shares: Shares, rng: np.random.Generator) -> Codes:
    return rng.multinomial(1, shares).argmax(axis=1).astype(np.uint8)


def _softmax(logits: Shares) -> Shares:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
