"""Windows as base codes, and their views as categorical features."""

from typing import Any

import numpy as np

from fewsplice.dna import UNKNOWN, WIDTH, Codes, encode
from fewsplice.errors import InputError

VIEW_LENGTH = {"1mer": 1, "3mer": 3}
FEATURE_SETS = {"1mer": ("1mer",), "1mer+3mer": ("1mer", "3mer")}


def as_windows(X: Any, *, allow_unknown: bool = False) -> Codes:
    """DNA strings, or rows of base codes, as an `n x 141` uint8 array."""
    array = np.asarray(X)
    if array.dtype.kind in "OSUT" and array.size == len(np.atleast_1d(array)):
        array = _encode_strings(array.ravel().tolist())
    if array.ndim != 2 or array.shape[1] != WIDTH or array.dtype.kind not in "iuf":
        raise InputError(
            f"X must be DNA strings of {WIDTH} nt or an n x {WIDTH} array of base codes, "
            f"not shape {array.shape} of {array.dtype}"
        )
    if array.dtype != np.uint8:
        if not np.isin(array, range(UNKNOWN + 1)).all():
            raise InputError("base codes must be 0, 1, 2 and 3 for A, C, G and T")
        array = array.astype(np.uint8)
    highest = UNKNOWN if allow_unknown else UNKNOWN - 1
    if array.max(initial=0) > highest:
        row, column = np.argwhere(array > highest)[0]
        raise InputError(f"window {row} has a letter other than A, C, G or T at offset {column}")
    return array


def _encode_strings(strings: list[Any]) -> Codes:
    for row, string in enumerate(strings):
        if not isinstance(string, str | bytes) or len(string) != WIDTH:
            raise InputError(f"window {row} is not a DNA string of {WIDTH} nt")
    letters = (s if isinstance(s, bytes) else s.encode("ascii", "replace") for s in strings)
    return encode(b"".join(letters)).reshape(-1, WIDTH)


def kmer_codes(windows: Codes, k: int, step: int = 1) -> np.ndarray:
    """The k-mer at every `step`-th position as a number, its first base most significant."""
    starts = windows.shape[1] - k + 1
    codes: np.ndarray = windows[:, :starts:step].astype(np.uint8 if k <= 4 else np.uint16)
    for offset in range(1, k):
        codes *= 4
        codes += windows[:, offset : starts + offset : step]
    return codes
