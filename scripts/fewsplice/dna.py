"""Base codes and the geometry of a window."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint8]

BASES = "ACGT"
UNKNOWN = 4
WIDTH = 141
SITE_KINDS = ("acceptor", "donor")
SITE_COLUMN = {"acceptor": 60, "donor": 80}


class SiteType(NamedTuple):
    kind: str
    dinucleotide: str


# What the gene model scores. The studies keep to the types that are named for their kind.
SITE_TYPES = {
    "acceptor": SiteType("acceptor", "AG"),
    "donor": SiteType("donor", "GT"),
    "gc_donor": SiteType("donor", "GC"),
}
DINUCLEOTIDE = {name: site.dinucleotide for name, site in SITE_TYPES.items()}

_CODE_OF_BYTE = bytes(
    BASES.index(chr(byte).upper()) if chr(byte) in "ACGTacgt" else UNKNOWN for byte in range(256)
)
_LETTER_OF_CODE = np.frombuffer(b"ACGTN", np.uint8)


def encode(letters: bytes | bytearray) -> Codes:
    """A, C, G and T in either case as 0 to 3, and every other letter as UNKNOWN."""
    return np.frombuffer(letters.translate(_CODE_OF_BYTE), np.uint8)


def decode(codes: Codes) -> str:
    return _LETTER_OF_CODE[codes].tobytes().decode()


def reverse_complement(codes: Codes) -> Codes:
    """The other strand, along the last axis."""
    # 3 - UNKNOWN wraps round to 255. A lookup would copy the codes as 8-byte indices.
    complement = np.uint8(3) - codes[..., ::-1]
    return np.minimum(complement, UNKNOWN, out=complement)
