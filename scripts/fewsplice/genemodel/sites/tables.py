"""The site model's numbers as the trellis reads them, and the space that it works in."""

from typing import NamedTuple

import numpy as np

from fewsplice.genemodel.sites.layout import STATES, Geometry

# Tables are padded with states that nothing reaches, up to a power of two.
LANES = 1 << (len(STATES) - 1).bit_length()
GAP = 16  # after this many unknown bases in a row, the model starts afresh


class Tables(NamedTuple):
    """A model's weights, or the expected number of times that each is used.

    A word of bases is indexed by its base-4 digits after a leading 1, which lets one table hold
    the shorter words that follow an unknown base or the start of a sequence.
    """

    start: np.ndarray  # 1 x state
    step: np.ndarray  # state x next state
    chains: np.ndarray  # word x state
    leave: np.ndarray  # signal x the state before it
    land: np.ndarray  # signal x the state after it
    motifs: np.ndarray  # position in a signal x word


class Trellis(NamedTuple):
    """Working space for one sequence. Row t of `forward` and `backward` lies before base t."""

    words: np.ndarray  # the word that ends with each base; 0 inside a gap
    short_words: np.ndarray
    anchored: np.ndarray  # a bit for each signal that this base can anchor
    ending: np.ndarray  # a bit for each signal that can end just before this base
    scale: np.ndarray
    forward: np.ndarray
    stepped: np.ndarray  # the part of `forward` that arrived by a step
    backward: np.ndarray
    jump: np.ndarray  # anchor x signal: the signal's weight, and then its posterior probability


def new_trellis(length: int, geometry: Geometry) -> Trellis:
    size = length + int(max(geometry.stop))
    words, short_words = np.empty((2, size), np.uint16)
    anchored, ending = np.empty((2, size), geometry.anchored.dtype)
    forward, stepped, backward = np.empty((3, size, LANES), np.float32)
    scale, jump = np.empty(size, np.float32), np.empty((size, len(geometry.stop)), np.float32)
    return Trellis(words, short_words, anchored, ending, scale, forward, stepped, backward, jump)
