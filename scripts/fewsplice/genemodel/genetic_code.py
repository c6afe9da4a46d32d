"""NCBI's genetic codes, by their table numbers."""

from functools import cache
from itertools import product

import numpy as np
from Bio.Data.CodonTable import unambiguous_dna_by_id as TABLES

from fewsplice.dna import BASES
from fewsplice.errors import InputError

CODONS = tuple(map("".join, product(BASES, repeat=3)))


@cache
def amino_acids(number: int) -> str:
    """What each of CODONS means. A codon that is a stop only in some contexts counts as sense."""
    if number not in TABLES:
        known = ", ".join(map(str, TABLES))
        raise InputError(f"the genetic code must be one of NCBI's tables {known}, not {number!r}")
    return "".join(TABLES[number].forward_table.get(codon, "*") for codon in CODONS)


def is_stop(number: int) -> np.ndarray:
    """Whether each of CODONS always ends a protein."""
    return np.array(list(amino_acids(number))) == "*"


def can_stop(number: int) -> np.ndarray:
    """Whether each of CODONS may end a protein."""
    return np.isin(CODONS, TABLES[number].stop_codons)


def likeliest_code(stops: np.ndarray, senses: np.ndarray) -> int | None:
    """The first table for a cell's nucleus that stops at these of CODONS, and reads those."""
    for number, table in TABLES.items():
        is_nuclear = number == 1 or "Nuclear" in table.names[0]
        if is_nuclear and can_stop(number)[stops].all() and not is_stop(number)[senses].any():
            return number
    return None
