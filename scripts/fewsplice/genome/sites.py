"""The true sites and decoys of an annotated genome."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fewsplice.dna import Codes
from fewsplice.genome.blocks import (
    Positions,
    cut_windows,
    has_full_window,
    reads_dinucleotide,
)
from fewsplice.genome.pairing import AnnotatedGenome, AnnotatedStrand

WINDOWS_PER_BATCH = 16_384

LabelledWindows = tuple[Codes, NDArray[np.bool_]]


@dataclass
class SiteFinder:
    """Finds one kind of site, strand by strand, and counts what it keeps and leaves out."""

    kind: str
    true_sites: int = 0
    decoys: int = 0
    other_introns: int = 0
    incomplete_true_sites: int = 0
    incomplete_decoys: int = 0

    def find(self, strand: AnnotatedStrand) -> tuple[Positions, NDArray[np.bool_]]:
        """Positions of the true sites and decoys with a full ACGT window, and which are true."""
        positions, true, in_span = strand.candidates(self.kind)
        positions, true = positions[in_span], true[in_span]
        full = has_full_window(strand.codes, positions, self.kind)
        usual = reads_dinucleotide(strand.codes, strand.intron_ends(self.kind), self.kind)
        self.other_introns += int(np.sum(~usual))
        self.count(true, full)
        return positions[full], true[full]

    def count(self, true: NDArray[np.bool_], full: NDArray[np.bool_]) -> None:
        self.true_sites += int(np.sum(full & true))
        self.decoys += int(np.sum(full & ~true))
        self.incomplete_true_sites += int(np.sum(~full & true))
        self.incomplete_decoys += int(np.sum(~full & ~true))

    def windows(self, genome: AnnotatedGenome) -> Iterator[LabelledWindows]:
        """Yield batches of windows and whether each is a true site."""
        for _, strands in genome:
            for strand in strands:
                for windows, true, _ in self.batches(strand):
                    yield windows, true

    def batches(
        self, strand: AnnotatedStrand
    ) -> Iterator[tuple[Codes, NDArray[np.bool_], Positions]]:
        """One strand's windows, whether each is a true site, and their positions."""
        positions, true = self.find(strand)
        for start in range(0, len(positions), WINDOWS_PER_BATCH):
            batch = slice(start, start + WINDOWS_PER_BATCH)
            windows = cut_windows(strand.codes, positions[batch], self.kind)
            yield windows, true[batch], positions[batch]

    @property
    def counts(self) -> dict[str, int]:
        return {
            "true_sites": self.true_sites,
            "decoys": self.decoys,
            "introns_with_another_dinucleotide_skipped": self.other_introns,
            "true_sites_with_incomplete_windows_skipped": self.incomplete_true_sites,
            "decoys_with_incomplete_windows_skipped": self.incomplete_decoys,
        }
