"""One pass over an annotated genome that keeps a bounded sample of it for training.

What is kept is chosen by a seeded checksum of its bases, so it is a random sample, yet the same
for a genome and for its reverse complement.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fewsplice.annotate.loci import TrainedLoci, loci_of, on_strand, remember, site_hashes
from fewsplice.dna import SITE_KINDS, UNKNOWN, WIDTH, Codes
from fewsplice.genome.blocks import Positions, cut_windows, reads_dinucleotide
from fewsplice.genome.dataset import Hashes
from fewsplice.genome.pairing import AnnotatedGenome, AnnotatedStrand
from fewsplice.seeding import rng_for

STRETCH_LENGTH = 29 * WIDTH
MAX_STRETCHES = 2048
MAX_LOCUS_BASES = 16_000_000
FLANK = 512

# What an AG or GT inside a locus is. ANTISENSE lies in no transcript of its own strand.
ANTISENSE, DECOY, TRUE_SITE = 1, 2, 3
Roles = NDArray[np.uint8]


@dataclass(frozen=True)
class LabelledSequence:
    """Bases, and the role of each AG and GT at its first base; 0 elsewhere and in flanks."""

    codes: Codes
    roles: Roles

    @classmethod
    def join(cls, parts: Sequence["LabelledSequence"]) -> Self:
        return cls(
            np.concatenate([part.codes for part in parts]),
            np.concatenate([part.roles for part in parts]),
        )

    def true_windows(self, kind: str) -> Codes:
        positions = np.flatnonzero(self.roles == TRUE_SITE)
        own = reads_dinucleotide(self.codes, positions, kind)
        return cut_windows(self.codes, positions[own], kind)


@dataclass
class GenomeSample:
    """Annotated loci (both strands of each), unlabelled stretches, and counts of the whole."""

    loci: dict[int, LabelledSequence] = field(default_factory=dict)
    stretches: dict[int, Codes] = field(default_factory=dict)
    all_loci: list[TrainedLoci] = field(default_factory=list)
    all_sites: list[Hashes] = field(default_factory=list)
    counts: dict[str, Counter[str]] = field(
        default_factory=lambda: {kind: Counter() for kind in SITE_KINDS}
    )


def sample_genome(genome: AnnotatedGenome, seed: int) -> GenomeSample:
    sample = GenomeSample()
    salt = int(rng_for(seed, "genome sample").integers(2**31)) * 2 + 1
    for block, strands in genome:
        loci = loci_of(block, strands, genome.junctions_only)
        sample.all_loci.append(remember(block, loci))
        sample.all_sites.append(site_hashes(block, strands)[0])
        sides = [_cut_loci(strand, loci, sample.counts) for strand in strands]
        for both in zip(*sides, strict=True):
            ranked = sorted(both, key=lambda side: _rank(side.codes, salt))
            sample.loci[_rank(ranked[0].codes, salt)] = LabelledSequence.join(ranked)
        ranks = sorted(sample.loci)
        bases = np.cumsum([len(sample.loci[rank].codes) // 2 for rank in ranks])
        sample.loci = {
            rank: sample.loci[rank] for rank in ranks[: np.searchsorted(bases, MAX_LOCUS_BASES) + 1]
        }
        for strand in strands:
            sample.stretches = _lowest_stretches(sample.stretches, strand.codes, salt)
    return sample


def _rank(codes: Codes, salt: int) -> int:
    return zlib.crc32(codes.data) * salt % 2**32


def _cut_loci(
    strand: AnnotatedStrand, loci: Positions, counts: dict[str, Counter[str]]
) -> list[LabelledSequence]:
    roles = np.zeros(len(strand.codes), dtype=np.uint8)
    for kind in SITE_KINDS:
        positions, true, in_span = strand.candidates(kind)
        roles[positions] = np.select([true, in_span], [TRUE_SITE, DECOY], ANTISENSE)
        counts[kind].update(
            true_sites=int(true.sum()),
            decoys=int(np.sum(in_span & ~true)),
            candidates=len(positions),
        )
    pieces = []
    for start, end in on_strand(loci, strand.strand, len(roles)).tolist():
        first = max(start - FLANK, 0)
        codes = strand.codes[first : end + FLANK]
        own_roles = np.zeros_like(codes)
        own_roles[start - first : end - first - 1] = roles[start : end - 1]
        pieces.append(LabelledSequence(codes, own_roles))
    return pieces


def _lowest_stretches(kept: dict[int, Codes], codes: Codes, salt: int) -> dict[int, Codes]:
    pieces = (codes[at : at + STRETCH_LENGTH] for at in range(0, len(codes), STRETCH_LENGTH))
    offered = {_rank(piece, salt): piece for piece in pieces if piece.min() < UNKNOWN}
    return {
        rank: kept[rank] if rank in kept else _padded_copy(offered[rank])
        for rank in sorted(kept.keys() | offered.keys())[:MAX_STRETCHES]
    }


def _padded_copy(piece: Codes) -> Codes:
    stretch = np.full(STRETCH_LENGTH, UNKNOWN, dtype=np.uint8)
    stretch[: len(piece)] = piece
    return stretch
