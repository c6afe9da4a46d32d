"""Run a site model over windows or along stretches of one strand."""

import numpy as np

from fewsplice.compiling import Kernels
from fewsplice.dna import DINUCLEOTIDE, SITE_COLUMN, WIDTH, Codes, encode
from fewsplice.genemodel.sites.layout import ANCHOR_COLUMN, GEOMETRY, STATES
from fewsplice.genemodel.sites.model import SiteModel
from fewsplice.genemodel.sites.tables import GAP, LANES, Tables, new_trellis
from fewsplice.genemodel.stretches import Stretches

# A contig is scored in blocks, each with context on both sides. The first begins WIDTH before it.
BLOCK = 16384
CONTEXT = 1024
# Single precision cannot tell posteriors apart beyond these, so log-odds level off there.
LEAST_TRUE, LEAST_DECOY = 1e-20, 1e-4

_KERNELS = Kernels(
    "fewsplice.genemodel.sites.trellis",
    constants_from=("fewsplice.genemodel.sites.layout", "fewsplice.genemodel.sites.tables"),
)
_NO_PLACES = np.empty(0, np.int64)


def score_windows(model: SiteModel, windows: Codes, site: str) -> np.ndarray:
    """The log-odds that each window's dinucleotide is a true site."""
    rows = _rows_of(windows)
    posteriors = _run(model, windows.ravel(), rows, rows[:, 0] + ANCHOR_COLUMN[site])[0]
    return _log_odds(model, posteriors * has_dinucleotide(windows, site))


def has_dinucleotide(windows: Codes, site: str) -> np.ndarray:
    column = SITE_COLUMN[site]
    return (windows[:, column : column + 2] == encode(DINUCLEOTIDE[site].encode())).all(axis=1)


def score_positions(model: SiteModel, strand: Stretches, positions: np.ndarray) -> np.ndarray:
    """The log-odds that each AG is an acceptor, and each GT or GC a donor.

    `positions` are the sorted offsets of their first bases, within the stretches. A position's
    score does not depend on which others are asked for.
    """
    starts, ends = strand.bounds.T
    origins = starts - (strand.beyond[:, 0] + WIDTH) % BLOCK
    blocks = -((origins - ends) // BLOCK)
    stretch = np.repeat(np.arange(len(blocks)), blocks)
    number = np.arange(len(stretch)) - (np.cumsum(blocks) - blocks)[stretch]
    first = origins[stretch] + BLOCK * number
    rows = np.column_stack([first - CONTEXT, first + BLOCK + CONTEXT, first + BLOCK])
    rows = rows.clip(starts[stretch, None], ends[stretch, None])
    # The anchor is the dinucleotide's second base. Margins give room to a signal that overhangs.
    rows[:, 2] += 1
    return _log_odds(model, _run(model, strand.codes, rows, positions + 1, margin=2 * GAP)[0])


def expected_counts(model: SiteModel, sequences: Codes, anchor: int, odds: np.ndarray) -> Tables:
    """How often each parameter is used, with a site at `anchor` `odds` times as likely."""
    rows = _rows_of(sequences)
    counts = _run(model, sequences.ravel(), rows, anchor=anchor, odds=odds, counting=True)[1]
    return counts._replace(step=counts.step * model.tables.step)


def _rows_of(sequences: Codes) -> np.ndarray:
    return (np.arange(len(sequences))[:, None] + [0, 1, 1]) * sequences.shape[1]


def _run(
    model: SiteModel,
    codes: Codes,
    rows: np.ndarray,
    places: np.ndarray = _NO_PLACES,
    *,
    margin: int = 0,
    anchor: int = 0,
    odds: np.ndarray | float = 1,
    counting: bool = False,
) -> tuple[np.ndarray, Tables]:
    """The posteriors at `places`, and the counts if asked for."""
    tables = _in_lanes(model.tables)
    counts = Tables(*(np.zeros_like(table) for table in tables))
    posteriors = np.empty(len(places), np.float32)
    _KERNELS.forward_backward(
        tables,
        tables.step.T.copy(),
        GEOMETRY,
        new_trellis((rows[:, 1] - rows[:, 0]).max(initial=0) + 2 * margin, GEOMETRY),
        codes,
        rows,
        margin,
        anchor,
        np.full(len(rows), odds, np.float32),
        counting,
        counts,
        places,
        posteriors,
    )
    unpadded = (
        counted[: table.shape[0], : table.shape[1]]
        for counted, table in zip(counts, model.tables, strict=True)
    )
    return posteriors.astype(float), Tables(*unpadded)


def _in_lanes(tables: Tables) -> Tables:
    spare = LANES - len(STATES)
    by_state = ("start", "chains", "leave", "land")
    padded = {name: np.pad(getattr(tables, name), ((0, 0), (0, spare))) for name in by_state}
    return tables._replace(step=np.pad(tables.step, (0, spare)), **padded)


def _log_odds(model: SiteModel, posteriors: np.ndarray) -> np.ndarray:
    odds = (posteriors + LEAST_TRUE) / (np.maximum(1 - posteriors, 0) + LEAST_DECOY)
    return np.log(odds) + model.shift
