"""The loops of picking.py."""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers

from fewsplice.compiling import standalone

# Exact ties are common, so rounding must decide neither a class nor a winner.
TOLERANCE = 1e-3
_trailing_zeros: Any = numbers.trailing_zeros


@standalone
def pick(
    log_odds: np.ndarray,
    unsure_partner: bool,
    in_turn: bool,
    free: np.ndarray,
    rows: np.ndarray,
    margins: np.ndarray,
    picks: np.ndarray,
) -> None:
    """`rows` and `margins` are room to work in. A lone learner stands for both views."""
    for member in range(log_odds.shape[1]):
        for side in range(len(picks)):
            sign = -1.0 if side else 1.0
            count = _agreeing(log_odds[0, member], log_odds[-1, member], sign, rows, margins)
            for view in range(2):
                own, partners = margins[view, :count], margins[1 - view, :count]
                row = picks[side, view, member] = _best(own, partners, unsure_partner, rows, free)
                free[row] = False  # "none" is -1, for which `free` has a place to spare
            if not in_turn:
                free[picks[side, 0, member]] = free[picks[side, 1, member]] = True


@standalone
def _agreeing(
    first: np.ndarray, second: np.ndarray, sign: float, rows: np.ndarray, margins: np.ndarray
) -> int:
    """List the windows that both views give to the class, with their margins, and count them."""
    count = 0
    # 64 windows at a time, as bits: a branch on each would be mispredicted half the time.
    for start in range(0, len(first), 64):
        ones, others = first[start : start + 64], second[start : start + 64]
        agreed = np.uint64(0)
        for i in range(len(ones)):
            agrees = (sign * ones[i] > TOLERANCE) & (sign * others[i] > TOLERANCE)
            agreed |= np.uint64(agrees) << np.uint64(i)
        while agreed:
            bit, place = _trailing_zeros(agreed), np.uint64(count)
            rows[place] = start + np.intp(bit)
            margins[0, place], margins[1, place] = abs(ones[bit]), abs(others[bit])
            agreed &= agreed - np.uint64(1)
            count += 1
    return count


@standalone
def _best(
    own: np.ndarray, partners: np.ndarray, unsure_partner: bool, rows: np.ndarray, free: np.ndarray
) -> int:
    """The earliest window near the best margin, of those that may be picked."""
    # The median is never computed. Each window that is put to the test narrows down where it lies.
    unsure_up_to, sure_above = 0.0 if unsure_partner else np.inf, np.inf
    best, earliest = 0.0, 0
    for i in range(len(own)):
        if (own[i] > best) & (partners[i] <= sure_above) and free[rows[i]]:
            if partners[i] > unsure_up_to:
                if not _is_unsure(partners[i], partners):
                    sure_above = partners[i]
                    continue
                unsure_up_to = partners[i]
            if own[i] - TOLERANCE > best:  # nothing before it is near
                earliest = i
            best = own[i]
    for i in range(earliest, len(own)):
        is_near = own[i] >= best - TOLERANCE and free[rows[i]]
        if is_near and (partners[i] <= unsure_up_to or _is_unsure(partners[i], partners)):
            return rows[i]
    return -1


@standalone
def _is_unsure(margin: float, margins: np.ndarray) -> bool:
    """Whether `margin` is at most the median of `margins`, with the tolerance."""
    least = margin - TOLERANCE
    below = 0
    for i in range(len(margins)):
        below += margins[i] < least
    if 2 * below != len(margins):
        return 2 * below < len(margins)
    lower, upper = -np.inf, np.inf
    for i in range(len(margins)):
        if margins[i] < least:
            lower = max(lower, margins[i])
        else:
            upper = min(upper, margins[i])
    return least <= (lower + upper) / 2
