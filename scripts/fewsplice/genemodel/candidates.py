"""The candidates of one strand: every dinucleotide that a type of site has."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from fewsplice.compiling import Kernels
from fewsplice.dna import SITE_KINDS, SITE_TYPES, UNKNOWN, encode
from fewsplice.genemodel.stretches import Stretches

KERNELS = Kernels("fewsplice.genemodel.kernels", constants_from=("fewsplice.dna",))
KIND_OF_TYPE = np.array([SITE_KINDS.index(site.kind) for site in SITE_TYPES.values()], np.int8)


class Sites(NamedTuple):
    positions: np.ndarray  # of the first base, in order
    types: np.ndarray  # numbers in SITE_TYPES
    log_odds: np.ndarray

    def are(self, kind: str) -> np.ndarray:
        numbers = np.flatnonzero(SITE_KINDS.index(kind) == KIND_OF_TYPE)
        return np.logical_or.reduce([self.types == number for number in numbers])


def find_sites(
    strand: Stretches, names: Collection[str] = SITE_TYPES.keys()
) -> tuple[np.ndarray, np.ndarray]:
    """The position and the type of each candidate of these types."""
    type_of_pair = np.full((UNKNOWN + 1, UNKNOWN + 1), -1, np.int8)
    for number, (name, site) in enumerate(SITE_TYPES.items()):
        if name in names:
            type_of_pair[*encode(site.dinucleotide.encode())] = number
    positions, types = np.empty(len(strand.codes), np.int64), np.empty(len(strand.codes), np.int8)
    found = KERNELS.find_pairs(strand.codes, type_of_pair, positions, types)
    return positions[:found], types[:found]
