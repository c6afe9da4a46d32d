"""Labelled windows from a file, cut to the width that the methods take."""

import numpy as np
from numpy.typing import NDArray

from fewsplice.dna import DINUCLEOTIDE, SITE_COLUMN, UNKNOWN, WIDTH, Codes, encode
from fewsplice.errors import InputError
from fewsplice.genome.fasta import encode_dna
from fewsplice.genome.reading import FilePath
from fewsplice.genome.window_files import read_window_records


def read_windows(path: FilePath, kind: str = "acceptor") -> tuple[Codes, NDArray[np.bool_]]:
    """The file's windows, in its order, and whether each is a true site."""
    codes, labels, width = bytearray(), [], 0
    for where, sequence, label in read_window_records(path):
        window = encode_dna(sequence, where)
        width = width or len(window)
        if len(window) != width or width < WIDTH:
            raise InputError(
                f"{where}: has {len(window)} bases; windows must be of one length "
                f"(the first has {width}), and at least {WIDTH}"
            )
        codes += window
        labels.append(label)
    if {0, -1} <= set(labels):
        raise InputError(f"{path}: has the labels 0 and -1; use 1/0 or +1/-1, for two classes")
    sequences = np.frombuffer(codes, dtype=np.uint8).reshape(len(labels), max(width, WIDTH))
    start = _site_column(path, sequences, kind) - SITE_COLUMN[kind]
    return sequences[:, start : start + WIDTH], np.array(labels) == 1


def _site_column(path: FilePath, sequences: Codes, kind: str) -> int:
    """The one column at which every sequence has the dinucleotide and room for a window."""
    first, second = encode(DINUCLEOTIDE[kind].encode())
    before = SITE_COLUMN[kind]
    after = WIDTH - before - 2
    columns = np.arange(before, sequences.shape[1] - after - 1)
    left, right = sequences[:, columns], sequences[:, columns + 1]
    fits = ((left == first) | (left == UNKNOWN)) & ((right == second) | (right == UNKNOWN))
    found = columns[fits.all(axis=0)]
    if len(found) == 1:
        return int(found[0])
    site = f"{DINUCLEOTIDE[kind]} with {before} bases before it and {after} after"
    if len(found):
        raise InputError(
            f"{path}: every window has {site} at {len(found)} columns; cut them to {WIDTH} bases"
        )
    best = fits.sum(axis=0).argmax()
    raise InputError(
        f"{path}: at no column has every window {site}, as site: {kind} needs; at the best, "
        f"column {columns[best] + 1}, {np.sum(~fits[:, best]):,} of {len(fits):,} lack it, "
        f"the first being window {fits[:, best].argmin() + 1}"
    )
