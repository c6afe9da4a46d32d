"""Run a gene model over windows or along a contig."""

import numpy as np

from fewsplice.dna import DINUCLEOTIDE, SITE_COLUMN, UNKNOWN, Codes, encode
from fewsplice.learners.motif.layout import ANCHOR_COLUMN, GEOMETRY
from fewsplice.learners.motif.model import GeneModel
from fewsplice.learners.motif.trellis import GAP, Tables, Trellis, forward_backward, new_trellis

# A contig is scored in blocks, each with context on both sides.
BLOCK = 16384
CONTEXT = 1024
# Single precision cannot tell posteriors apart beyond these, so log-odds level off there.
LEAST_TRUE, LEAST_DECOY = 1e-20, 1e-4


def score_windows(model: GeneModel, windows: Codes, site: str) -> np.ndarray:
    """The log-odds that each window's dinucleotide is a true site."""
    posteriors = _run(model, windows, ANCHOR_COLUMN[site], 1, False)[0]
    return _log_odds(model, posteriors * has_dinucleotide(windows, site))


def has_dinucleotide(windows: Codes, site: str) -> np.ndarray:
    column = SITE_COLUMN[site]
    return (windows[:, column : column + 2] == encode(DINUCLEOTIDE[site].encode())).all(axis=1)


def score_positions(model: GeneModel, codes: Codes, positions: np.ndarray) -> np.ndarray:
    """The log-odds that each AG of one strand is an acceptor, and each GT a donor.

    `positions` are the sorted offsets of their first bases. A position's score does not depend on
    which others are asked for.
    """
    posteriors = np.empty(len(positions))
    gap = np.full(2 * GAP, UNKNOWN, np.uint8)
    starts = np.arange(0, len(codes) + BLOCK, BLOCK)
    bounds = np.searchsorted(positions, starts)
    for block in np.flatnonzero(np.diff(bounds)):
        start = max(starts[block] - CONTEXT, 0)
        # Gaps on both sides give room to a signal that overhangs the contig.
        piece = np.concatenate([gap, codes[start : starts[block + 1] + CONTEXT], gap])
        trellis = _run(model, piece[None], 0, 1, False)[1]
        inside = slice(bounds[block], bounds[block + 1])
        posteriors[inside] = trellis.jump[positions[inside] + 1 - start + len(gap)].sum(axis=1)
    return _log_odds(model, posteriors)


def expected_counts(model: GeneModel, sequences: Codes, anchor: int, odds: np.ndarray) -> Tables:
    """How often each parameter is used, with a site at `anchor` `odds` times as likely."""
    counts = _run(model, sequences, anchor, odds, True)[2]
    return counts._replace(step=counts.step * model.tables.step)


def _run(
    model: GeneModel, sequences: Codes, anchor: int, odds: np.ndarray | float, counting: bool
) -> tuple[np.ndarray, Trellis, Tables]:
    """The posteriors at `anchor`, the last sequence's trellis, and the counts if asked for."""
    tables = model.tables
    trellis = new_trellis(sequences.shape[1], GEOMETRY)
    counts = Tables(*(np.zeros(table.shape, np.float32) for table in tables))
    posteriors = np.empty(len(sequences), np.float32)
    forward_backward(
        tables,
        tables.step.T.copy(),
        GEOMETRY,
        trellis,
        np.require(sequences, np.uint8, ["C", "W", "E"]),  # any other kind of array compiles again
        anchor,
        np.full(len(sequences), odds, np.float32),
        counting,
        counts,
        posteriors,
    )
    return posteriors.astype(float), trellis, counts


def _log_odds(model: GeneModel, posteriors: np.ndarray) -> np.ndarray:
    odds = (posteriors + LEAST_TRUE) / (np.maximum(1 - posteriors, 0) + LEAST_DECOY)
    return np.log(odds) + model.shift
