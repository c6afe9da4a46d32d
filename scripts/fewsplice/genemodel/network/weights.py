"""The shape of the network, and its weights as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from fewsplice.genemodel.storage import checked_tables

# Most candidates are hopeless, and each step passes on only those above its floor, in log-odds.
SITE_FLOOR, GATE_FLOOR = -11.5, -7.0

# The window of a site is read in triplets. It starts this far before an acceptor, and a donor.
TRIPLETS, WINDOW_LEAD = 20, np.array([46, 24])
# Each word of WORD bases is a vector of CHANNELS numbers. Their sums over cells describe the DNA.
WORD, CHANNELS, CELL = 6, 8, 12
RINGS = np.array([-32, -16, -8, -4, 0, 1, 5, 9, 17, 33])  # edges, in cells from the site's own
NEAR_CELLS = 8  # these are laid around the site itself, and not on the contig's grid
# A site is paired with this many of the next candidates, if they are within reach.
PARTNERS, REACH, DISTANCES = 6, 600, 32
RING_REACH = (int(RINGS[-1]) + 1) * CELL
CONTEXT = REACH + RING_REACH  # no base further from a site bears on its correction

GATE, MOTIF, LEXICON, HIDDEN, PAIR = 16, 24, 32, 64, 32  # widths of layers
FEATURES = (2 * (len(RINGS) - 1) + NEAR_CELLS) * CHANNELS + 2 * MOTIF + 4

GATE_SHAPES = {
    "gate_bases": (2 * TRIPLETS, 3 * 4, GATE),
    "gate_triplets": (2 * TRIPLETS, 5**3, GATE),
    "gate_score": (2, GATE),
    "gate_biases": (2, GATE),
    "gate_out": (2, GATE + 2),
}
BODY_SHAPES = {
    "motif_bases": (2 * TRIPLETS, 3 * 4, MOTIF),
    "motif_triplets": (2 * TRIPLETS, 5**3, MOTIF),
    "lexicon_in": (WORD * 4 + 1, LEXICON),
    "lexicon_out": (LEXICON, CHANNELS),
    "words": (4**WORD, CHANNELS),
    "stop": (CHANNELS,),
    "site": (FEATURES, HIDDEN),
    "ends": (HIDDEN, 2 * PAIR),
    "between": (2 * CHANNELS, PAIR),
    "distances": (4 * DISTANCES, PAIR),
    "paired": (HIDDEN + 2 * PAIR, HIDDEN),
    "last": (HIDDEN, HIDDEN),
    "biases": (3, HIDDEN),
    "out": (2, HIDDEN + 2),
}


@dataclass(frozen=True, eq=False)
class Network:
    """A gate that reads a site's own bases, and a body that weighs what passes in its context."""

    gate: dict[str, np.ndarray]
    body: dict[str, np.ndarray]

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: each.astype(np.float16) for name, each in (self.gate | self.body).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        def part(shapes: Mapping[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
            tables = checked_tables(arrays, shapes)
            return {name: table.astype(np.float32) for name, table in tables.items()}

        return cls(part(GATE_SHAPES), part(BODY_SHAPES))
