"""Run a gene model over windows or along a contig."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fewsplice.dna import DINUCLEOTIDE, SITE_COLUMN, UNKNOWN, Codes, encode
from fewsplice.genemodel.layout import ANCHOR_COLUMN, GEOMETRY
from fewsplice.genemodel.model import GeneModel
from fewsplice.genemodel.trellis import GAP, Tables, forward_backward, new_trellis

# A contig is scored in blocks, each with context on both sides.
BLOCK = 16384
CONTEXT = 1024
# Single precision cannot tell posteriors apart beyond these, so log-odds level off there.
LEAST_TRUE, LEAST_DECOY = 1e-20, 1e-4


def score_windows(model: GeneModel, windows: Codes, site: str) -> np.ndarray:
    """The log-odds that each window's dinucleotide is a true site."""
    places = np.arange(len(windows)) * windows.shape[1] + ANCHOR_COLUMN[site]
    posteriors = _run(model, windows, places)[0]
    return _log_odds(model, posteriors * has_dinucleotide(windows, site))


def has_dinucleotide(windows: Codes, site: str) -> np.ndarray:
    column = SITE_COLUMN[site]
    return (windows[:, column : column + 2] == encode(DINUCLEOTIDE[site].encode())).all(axis=1)


def score_positions(model: GeneModel, codes: Codes, positions: np.ndarray) -> np.ndarray:
    """The log-odds that each AG of one strand is an acceptor, and each GT a donor.

    `positions` are the sorted offsets of their first bases. A position's score does not depend on
    which others are asked for.
    """
    if not len(positions):
        return np.empty(0)
    first, last = positions[0] // BLOCK, positions[-1] // BLOCK
    start, stop = first * BLOCK - CONTEXT, (last + 1) * BLOCK + CONTEXT
    overhangs = max(-start, 0), max(stop - len(codes), 0)
    span = np.pad(codes[max(start, 0) : stop], overhangs, constant_values=UNKNOWN)
    blocks = sliding_window_view(span, BLOCK + 2 * CONTEXT)[::BLOCK]
    # Gaps on both sides give room to a signal that overhangs the block.
    rows = np.pad(blocks, ((0, 0), (2 * GAP, 2 * GAP)), constant_values=UNKNOWN)
    row, in_block = np.divmod(positions - first * BLOCK, BLOCK)
    anchor_column = 2 * GAP + CONTEXT + in_block + 1  # the dinucleotide's second base
    return _log_odds(model, _run(model, rows, row * rows.shape[1] + anchor_column)[0])


def expected_counts(model: GeneModel, sequences: Codes, anchor: int, odds: np.ndarray) -> Tables:
    """How often each parameter is used, with a site at `anchor` `odds` times as likely."""
    counts = _run(model, sequences, np.empty(0, np.int64), anchor, odds, counting=True)[1]
    return counts._replace(step=counts.step * model.tables.step)


def _run(
    model: GeneModel,
    sequences: Codes,
    places: np.ndarray,
    anchor: int = 0,
    odds: np.ndarray | float = 1,
    counting: bool = False,
) -> tuple[np.ndarray, Tables]:
    """The posteriors at `places`, and the counts if asked for."""
    tables = model.tables
    counts = Tables(*(np.zeros(table.shape, np.float32) for table in tables))
    posteriors = np.empty(len(places), np.float32)
    forward_backward(
        tables,
        tables.step.T.copy(),
        GEOMETRY,
        new_trellis(sequences.shape[1], GEOMETRY),
        np.require(sequences, np.uint8, ["C", "W", "E"]),  # any other kind of array compiles again
        anchor,
        np.full(len(sequences), odds, np.float32),
        counting,
        counts,
        places,
        posteriors,
    )
    return posteriors.astype(float), counts


def _log_odds(model: GeneModel, posteriors: np.ndarray) -> np.ndarray:
    odds = (posteriors + LEAST_TRUE) / (np.maximum(1 - posteriors, 0) + LEAST_DECOY)
    return np.log(odds) + model.shift
