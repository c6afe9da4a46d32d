"""A study's data set: distinct true sites and decoys, at a fixed ratio, in a seeded order.

Each class is ordered by a seeded hash of the window itself. The set is then the windows of
lowest hash, which can be kept while streaming, and neither contig order nor strand matters.
"""

import logging
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from fewsplice.dna import UNKNOWN, WIDTH, Codes
from fewsplice.errors import InputError
from fewsplice.genome.annotation import FilePaths, describe_counts, read_annotation
from fewsplice.genome.blocks import Block
from fewsplice.genome.pairing import AnnotatedGenome
from fewsplice.genome.reading import FilePath
from fewsplice.genome.sites import SiteFinder
from fewsplice.genome.windows import read_windows
from fewsplice.seeding import rng_for

log = logging.getLogger(__name__)

Hashes = NDArray[np.uint64]
# Windows, whether each is a true site, and a number for each that is carried along with it.
Batch = tuple[Codes, NDArray[np.bool_], NDArray[np.int64]]


@dataclass(frozen=True)
class Dataset:
    """The true sites first, then the decoys; `counts` says what was found and left out.

    `places` has each window's `contig`, the 0-based `position` of its dinucleotide on the forward
    strand, and its `strand` (+ or -). Of identical windows it names the first found. It is empty
    for a file of windows.
    """

    windows: Codes
    labels: NDArray[np.int8]
    asked_true_sites: int
    counts: dict[str, int]
    places: NDArray[np.void] = field(default_factory=lambda: _Places().records(np.empty(0, int)))


def dataset_from_genome(
    genome: FilePath,
    annotation: FilePaths,
    *,
    site: str = "acceptor",
    seed: int = 0,
    imbalance: int = 99,
    instances: int = 160_000,
    sources: Collection[str] | None = None,
) -> Dataset:
    """Build a data set from a FASTA file and one annotation or several."""
    known = read_annotation(annotation, sources)
    annotated = AnnotatedGenome(genome, known)
    finder, places = SiteFinder(site), _Places()

    def batches() -> Iterator[Batch]:
        for block, strands in annotated:
            origin = places.add(block)
            for strand in strands:
                for windows, true, positions in finder.batches(strand):
                    forward = origin + block.forward(positions, strand.strand)
                    yield windows, true, forward * strand.strand

    most_true_sites = len(known.introns)
    dataset, tags = select_windows(
        batches(), known.name, most_true_sites, seed, imbalance, instances
    )
    counts = {**annotated.counts, **finder.counts, **dataset.counts}
    return replace(dataset, counts=counts, places=places.records(tags))


def dataset_from_windows(
    path: FilePath,
    *,
    site: str = "acceptor",
    seed: int = 0,
    imbalance: int = 99,
    instances: int = 160_000,
) -> Dataset:
    """Build a data set from a file of labelled windows."""
    windows, true = read_windows(path, site)
    full = (windows != UNKNOWN).all(axis=1)
    finder = SiteFinder(site)
    finder.count(true, full)
    batches = [(windows[full], true[full], np.flatnonzero(full))]
    dataset, _ = select_windows(batches, path, finder.true_sites, seed, imbalance, instances)
    return replace(dataset, counts={**finder.counts, **dataset.counts})


def select_windows(
    batches: Iterable[Batch],
    origin: FilePath,
    most_true_sites: int,
    seed: int,
    imbalance: int,
    instances: int,
) -> tuple[Dataset, NDArray[np.int64]]:
    """Merge identical windows, drop those with both labels, and keep the first of each class.

    Also return the numbers that came with the windows kept.
    """
    asked = instances // (imbalance + 1)
    key = rng_for(seed, "window order").integers(2**64, dtype=np.uint64)
    # Each true site can cost one decoy, by being identical to it.
    true_sites = _LowestHashes(most_true_sites)
    decoys = _LowestHashes(asked * imbalance + most_true_sites)
    for windows, true, tags in batches:
        hashes = hash_windows(windows, key)
        true_sites.add(windows[true], hashes[true], tags[true])
        decoys.add(windows[~true], hashes[~true], tags[~true])

    true_hashes, decoy_hashes = true_sites.distinct(), decoys.distinct()
    conflicts = true_hashes[_among(true_hashes, decoy_hashes)]
    usable_true, usable_decoys = (len(h) - len(conflicts) for h in (true_hashes, decoy_hashes))
    counts = {
        "distinct_true_sites": usable_true,
        "distinct_decoys": usable_decoys,
        "identical_true_sites_merged": true_sites.offered - len(true_hashes),
        "identical_decoys_merged": decoys.offered - len(decoy_hashes),
        "windows_with_both_labels_dropped": len(conflicts),
    }
    size = min(asked, usable_true, usable_decoys // imbalance)
    if size == 0:
        raise InputError(
            f"{origin}: found {describe_counts(counts)}; a set at 1:{imbalance} needs at least "
            f"1 true site and {imbalance} decoys, and `instances` of {imbalance + 1} or more"
        )
    if size < asked:
        log.warning(
            "%s: the set is smaller than asked for, with %d true sites in place of %d: "
            "%d true sites and %d decoys allow no more at 1:%d",
            origin,
            size,
            asked,
            usable_true,
            usable_decoys,
            imbalance,
        )
    true_windows, true_tags = true_sites.first(size, conflicts)
    decoy_windows, decoy_tags = decoys.first(size * imbalance, conflicts)
    windows = np.concatenate([true_windows, decoy_windows])
    labels = np.repeat(np.array([1, 0], dtype=np.int8), [size, size * imbalance])
    return Dataset(windows, labels, asked, counts), np.concatenate([true_tags, decoy_tags])


def hash_windows(windows: Codes, key: np.uint64) -> Hashes:
    """A 64-bit hash of each window: its words, chained through the SplitMix64 finaliser."""
    padded = np.zeros((len(windows), -(-WIDTH // 8) * 8), dtype=np.uint8)
    padded[:, :WIDTH] = windows
    hashes = np.full(len(windows), key, dtype=np.uint64)
    for word in padded.view("<u8").T:
        hashes ^= word
        hashes ^= hashes >> np.uint64(30)
        hashes *= np.uint64(0xBF58476D1CE4E5B9)
        hashes ^= hashes >> np.uint64(27)
        hashes *= np.uint64(0x94D049BB133111EB)
        hashes ^= hashes >> np.uint64(31)
    return hashes


def _among(values: Hashes, ordered: Hashes) -> NDArray[np.bool_]:
    return np.searchsorted(ordered, values, "right") > np.searchsorted(ordered, values, "left")


class _Places:
    """A place as one number: its position with all blocks end to end, times its strand."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._offsets: list[int] = []
        self._length = 0

    def add(self, block: Block) -> int:
        """Return where the block starts."""
        origin = self._length
        self._names += block.names
        self._offsets += (origin + block.offsets).tolist()
        self._length += len(block.codes)
        return origin

    def records(self, numbers: NDArray[np.int64]) -> NDArray[np.void]:
        offsets = np.array(self._offsets, dtype=np.int64)
        contigs = np.searchsorted(offsets, np.abs(numbers), side="right") - 1
        names = np.array(self._names, dtype=str)
        fields = [("contig", names.dtype), ("position", np.int64), ("strand", "U1")]
        records = np.empty(len(numbers), fields)
        records["contig"] = names[contigs]
        records["position"] = np.abs(numbers) - offsets[contigs]
        records["strand"] = np.where(numbers > 0, "+", "-")
        return records


class _LowestHashes:
    """Keeps the `capacity` distinct windows of lowest hash, and only the hash of all others."""

    def __init__(self, capacity: int) -> None:
        self.offered = 0
        self._capacity = capacity
        self._limit = np.uint64(2**64 - 1)
        self._seen = [np.empty(0, dtype=np.uint64)]
        self._hashes = [np.empty(0, dtype=np.uint64)]
        self._windows = [np.empty((0, WIDTH), dtype=np.uint8)]
        self._tags = [np.empty(0, dtype=np.int64)]
        self._held = 0

    def add(self, windows: Codes, hashes: Hashes, tags: NDArray[np.int64]) -> None:
        self.offered += len(hashes)
        self._seen.append(hashes)
        low = hashes <= self._limit
        self._hashes.append(hashes[low])
        self._windows.append(windows[low])
        self._tags.append(tags[low])
        self._held += int(low.sum())
        if self._held > 1.5 * self._capacity:
            self._prune()

    def distinct(self) -> Hashes:
        """Every hash offered, once, sorted."""
        seen = np.concatenate(self._seen)
        self._seen = [seen]
        seen.sort()
        return np.delete(seen, np.flatnonzero(seen[1:] == seen[:-1]))

    def first(self, count: int, excluded: Hashes) -> tuple[Codes, NDArray[np.int64]]:
        self._prune()
        rows = np.flatnonzero(~_among(self._hashes[0], excluded))[:count]
        return self._windows[0][rows], self._tags[0][rows]

    def _prune(self) -> None:
        hashes, rows = np.unique(np.concatenate(self._hashes), return_index=True)
        self._windows = [np.concatenate(self._windows)]
        self._windows = [self._windows[0][rows[: self._capacity]]]
        self._tags = [np.concatenate(self._tags)[rows[: self._capacity]]]
        self._hashes = [hashes[: self._capacity]]
        self._held = len(self._hashes[0])
        if 0 < self._capacity < len(hashes):
            self._limit = hashes[self._capacity - 1]
