"""One pass over a genome that keeps a bounded random sample of it, with its labels.

Stretches are chosen and turned by a seeded checksum of their bases, so the sample does not depend
on the order of the contigs, nor on the strand that a short one is given on.
"""

import heapq
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, Self

import numpy as np

from fewsplice.annotate.loci import TrainedLoci, loci_of, remember, site_hashes
from fewsplice.annotate.roles import TRUE_SITE, RoleMap, Roles, clipped, overlapped, true_sites
from fewsplice.dna import SITE_KINDS, SITE_TYPES, UNKNOWN, WIDTH, Codes, reverse_complement
from fewsplice.genemodel.fitting import Examples
from fewsplice.genemodel.repeats import RepeatFinder
from fewsplice.genemodel.settings import Settings
from fewsplice.genemodel.stretches import Stretches, spaced
from fewsplice.genome.blocks import Block, Positions, cut_windows, reads_dinucleotide
from fewsplice.genome.dataset import Hashes
from fewsplice.genome.pairing import AnnotatedStrand
from fewsplice.seeding import rng_for

STRETCH_LENGTH = 65_536
# So many times the unlabelled bases are kept at first, in case most are repeats.
RESERVE = 4
MOSTLY = 0.8
# Whoever annotated a locus has probably looked this far on each side of it.
SURROUNDINGS = 5000


class Stretch(NamedTuple):
    codes: Codes
    loci: Positions  # rows of start, end and the locus's number in the genome
    roles: Roles  # a row for each strand, by forward place

    def turned(self) -> "Stretch":
        loci = np.column_stack([len(self.codes) - self.loci[::-1, 1::-1], self.loci[::-1, 2]])
        return Stretch(reverse_complement(self.codes), loci, self.roles[::-1, ::-1])

    def roles_within(self, loci: Collection[int]) -> Roles:
        roles = np.zeros((2, len(self.codes)), np.uint8)
        for start, end, locus in self.loci.tolist():
            if locus in loci:
                roles[:, start:end] = self.roles[:, start:end]
        return roles

    def surroundings(self, loci: Collection[int]) -> np.ndarray:
        """Whether each base is in or near one of these loci, and in no other."""
        near = np.zeros(len(self.codes), bool)
        for start, end, locus in self.loci.tolist():
            near[max(start - SURROUNDINGS, 0) : end + SURROUNDINGS] |= locus in loci
        for start, end, locus in self.loci.tolist():
            near[start:end] = locus in loci
        return near


@dataclass(frozen=True)
class Labelled:
    """Stretches, and the roles along each of their two strands."""

    stretches: Stretches
    roles: tuple[Roles, Roles]
    near_loci: tuple[np.ndarray, np.ndarray]

    @classmethod
    def join(cls, parts: Sequence[Stretch], loci: Collection[int]) -> Self:
        """With the labels of these `loci` alone."""
        roles = [part.roles_within(loci) for part in parts]
        plus, minus = (spaced([each[row] for each in roles], 0) for row in (0, 1))
        near = spaced([part.surroundings(loci) for part in parts], 0).view(bool)
        stretches = Stretches.join([part.codes for part in parts])
        return cls(stretches, (plus, minus[::-1]), (near, near[::-1]))

    def batches(self) -> Iterator["Labelled"]:
        if not len(self.stretches.bounds):
            yield self
            return
        done = 0
        for batch in self.stretches.batches():
            first = self.stretches.bounds[done, 0] - WIDTH
            last, size = first + len(batch.codes), len(self.stretches.codes)
            plus, minus = slice(first, last), slice(size - last, size - first)
            roles = self.roles[0][plus], self.roles[1][minus]
            yield Labelled(batch, roles, (self.near_loci[0][plus], self.near_loci[1][minus]))
            done += len(batch.bounds)

    def true_positions(self) -> list[Positions]:
        return [np.flatnonzero(roles == TRUE_SITE) for roles in self.roles]

    def true_windows(self, kind: str) -> Codes:
        windows = []
        for strand, positions in zip(self.stretches.strands, self.true_positions(), strict=True):
            own = reads_dinucleotide(strand.codes, positions, "acceptor") == (kind == "acceptor")
            windows.append(cut_windows(strand.codes, positions[own], kind))
        return np.vstack(windows)


@dataclass(frozen=True)
class GenomeSample:
    at_random: Stretches  # like the genome as a whole, repeats and all
    repeat_share: float
    examples: Examples
    # The annotated loci, in two parts that share no locus.
    fitting: Labelled
    held_out: Labelled
    # Of the whole genome.
    known_bases: int
    loci: TrainedLoci
    site_hashes: Hashes
    true_sites: Counter[str]


@dataclass
class _Lowest:
    """The stretches of lowest rank, as many as hold `bases`."""

    bases: int
    held: int = 0
    stretches: dict[int, Stretch] = field(default_factory=dict)
    negated_ranks: list[int] = field(default_factory=list)

    def wants(self, rank: int) -> bool:
        has_room = self.held < self.bases or -rank > self.negated_ranks[0]
        return has_room and rank not in self.stretches

    def add(self, rank: int, stretch: Stretch) -> None:
        self.stretches[rank] = stretch
        self.held += len(stretch.codes)
        heapq.heappush(self.negated_ranks, -rank)
        while self.held - len(self.stretches[-self.negated_ranks[0]].codes) >= self.bases:
            self.held -= len(self.stretches.pop(-heapq.heappop(self.negated_ranks)).codes)

    def in_order(self) -> list[Stretch]:
        return [self.stretches[rank] for rank in sorted(self.stretches)]


class Blocks(Protocol):
    """An `AnnotatedGenome`, or several read as one."""

    @property
    def junctions_only(self) -> bool: ...

    def __iter__(self) -> Iterator[tuple[Block, list[AnnotatedStrand]]]: ...


def sample_genome(genome: Blocks, settings: Settings, seed: int) -> GenomeSample:
    salt = int(rng_for(seed, "genome sample").integers(2**31)) * 2 + 1
    anywhere, annotated = (
        _Lowest(RESERVE * settings.unlabelled_bases),
        _Lowest(settings.labelled_bases),
    )
    all_loci: list[TrainedLoci] = []
    hashes, counts, loci_so_far = [], Counter(dict.fromkeys(SITE_TYPES, 0)), 0
    copies: Counter[int] = Counter()
    known_bases = 0
    for block, strands in genome:
        loci = loci_of(block, strands, genome.junctions_only)
        numbers, roles = np.arange(len(loci)) + loci_so_far, RoleMap(strands, loci)
        loci_so_far += len(loci)
        all_loci.append(remember(block, loci))
        hashes.append(site_hashes(block, strands)[0])
        for strand in strands:
            counts.update({name: len(sites) for name, sites in true_sites(strand).items()})
        for start, end, rank, turn in _ranked_stretches(block, salt, copies):
            known_bases += int(np.count_nonzero(block.codes[start:end] < UNKNOWN))
            own = numbers[overlapped(loci, start, end)]
            pools = [anywhere, annotated] if len(own) else [anywhere]
            if pools := [pool for pool in pools if pool.wants(rank)]:
                stretch = Stretch(
                    block.codes[start:end].copy(),
                    np.column_stack([clipped(loci, start, end), own]),
                    roles.between(start, end),
                )
                for pool in pools:
                    pool.add(rank, stretch.turned() if turn else stretch)
        del block, strands, strand  # or they would live on while the next is read

    labelled = annotated.in_order()
    fitting_loci, held_out_loci = _split_loci(labelled, settings.held_out_sites)
    fitting, held_out = (
        Labelled.join([each for each in labelled if not loci.isdisjoint(each.loci[:, 2])], loci)
        for loci in (fitting_loci, held_out_loci)
    )
    drawn, repeats = _draw(anywhere.in_order(), settings)
    useful = [i for i, is_repeat in enumerate(repeats) if i == 0 or is_repeat.mean() < MOSTLY]
    unlabelled = Labelled.join([drawn[i] for i in useful], fitting_loci)
    examples = Examples(
        unlabelled.stretches,
        spaced([repeats[i] for i in useful], 0) > 0,
        unlabelled.true_positions(),
        {kind: fitting.true_windows(kind) for kind in SITE_KINDS},
    )
    at_random = Stretches.join([each.codes for each in drawn])
    repeated = np.count_nonzero(at_random.codes[spaced(repeats, 0) > 0] < UNKNOWN)
    return GenomeSample(
        at_random,
        int(repeated) / max(at_random.known_bases, 1),
        examples,
        fitting,
        held_out,
        known_bases,
        np.concatenate(all_loci),
        np.concatenate(hashes),
        counts,
    )


def _ranked_stretches(
    block: Block, salt: int, copies: Counter[int]
) -> Iterator[tuple[int, int, int, bool]]:
    """Each stretch's start, end and rank, and whether the rank is that of its other strand."""
    for offset, length in zip(block.offsets.tolist(), block.lengths.tolist(), strict=True):
        for start in range(offset, offset + length, STRETCH_LENGTH):
            codes = block.codes[start : min(start + STRETCH_LENGTH, offset + length)]
            if codes.min() < UNKNOWN:
                plus, minus = zlib.crc32(codes.data), zlib.crc32(reverse_complement(codes).data)
                copies[plus + minus] += 1  # each copy of a satellite has its own chance
                rank = (plus + minus + (copies[plus + minus] - 1) * 0x9E3779B1) * salt % 2**32
                yield start, start + len(codes), rank, minus < plus


def _split_loci(stretches: Sequence[Stretch], most_sites: int) -> tuple[set[int], set[int]]:
    """The loci to fit to, and those to hold out, which lie in few stretches to score."""
    sites: Counter[int] = Counter()
    for _, loci, roles in stretches:
        for start, end, locus in loci.tolist():
            sites[locus] += int(np.sum(roles[:, start:end] == TRUE_SITE))
    numbers, counts = list(sites), np.cumsum(list(sites.values()))
    if len(spliced := np.flatnonzero(list(sites.values()))) < 2:
        return set(numbers), set()
    held_out = np.searchsorted(counts, min(counts[-1] / 3, most_sites), side="right")
    held_out = np.clip(held_out, spliced[0] + 1, spliced[-1])
    return set(numbers[held_out:]), set(numbers[:held_out])


def _draw(stretches: list[Stretch], settings: Settings) -> tuple[list[Stretch], list[np.ndarray]]:
    """The first stretches, until enough bases are no repeats; and which bases are."""
    finder, repeats, missing = RepeatFinder(), [], settings.unlabelled_bases
    for codes, _, _ in stretches:
        is_repeat = finder.find(codes) & ("repeats" not in settings.without)
        repeats.append(is_repeat.repeat(WIDTH)[: len(codes)])
        missing -= int(np.sum(~repeats[-1]))
        if missing <= 0:
            break
    return stretches[: len(repeats)], repeats
