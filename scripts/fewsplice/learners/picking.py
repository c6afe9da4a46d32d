"""Which unlabelled windows an ensemble's members take in one round."""

from typing import TYPE_CHECKING

import numpy as np

from fewsplice.compiling import Kernels

if TYPE_CHECKING:
    from fewsplice.learners import picking_kernels
else:
    picking_kernels = Kernels("fewsplice.learners.picking_kernels")


def pick(log_odds: np.ndarray, *, decoys: bool, unsure_partner: bool, in_turn: bool) -> np.ndarray:
    """Each member's two true sites, then any two decoys: `classes x 2 x members`, -1 for none.

    `log_odds` is `learners x members x windows`. Two learners pick one window each.
    With `in_turn`, a window that one member took is closed to the later ones.
    """
    _, members, windows = log_odds.shape
    picks = np.empty((2 if decoys else 1, 2, members), np.intp)
    free = np.ones(windows + 1, bool)
    rows, margins = np.empty(windows, np.intp), np.empty((2, windows))
    picking_kernels.pick(log_odds, unsure_partner, in_turn, free, rows, margins, picks)
    return picks
