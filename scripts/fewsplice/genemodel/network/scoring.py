"""Run a network along a strand, tile by tile."""

from collections.abc import Mapping

import jax
import numpy as np

from fewsplice.dna import UNKNOWN
from fewsplice.genemodel.candidates import Sites
from fewsplice.genemodel.network import layers
from fewsplice.genemodel.network.inputs import Candidates, Tile, padded
from fewsplice.genemodel.network.weights import (
    CELL,
    CONTEXT,
    GATE_FLOOR,
    PARTNERS,
    REACH,
    RING_REACH,
    SITE_FLOOR,
    Network,
)
from fewsplice.genemodel.stretches import Stretches

GATE_ROWS = 2048
TILE_BASES, TILE_ROWS = 4096 * CELL, 576

_gate_table, _gate = jax.jit(layers.gate_table), jax.jit(layers.gate)
_body_tables, _body = jax.jit(layers.body_tables), jax.jit(layers.body)


def corrected(network: Network, strand: Stretches, sites: Sites) -> np.ndarray:
    """The log-odds of the sites. Each depends only on the bases and sites within CONTEXT of it."""
    rows = np.flatnonzero(sites.log_odds > SITE_FLOOR)
    candidates = Candidates.of(strand, Sites(*(column[rows] for column in sites)))
    odds = gate_odds(network.gate, candidates)
    passed = np.flatnonzero(odds > GATE_FLOOR)
    odds[passed] = body_odds(network.body, candidates.rows(passed), odds[passed])
    log_odds = sites.log_odds.copy()
    log_odds[rows] = odds
    return log_odds


def gate_odds(weights: Mapping[str, np.ndarray], candidates: Candidates) -> np.ndarray:
    on_device = jax.device_put(weights)
    table, odds = _gate_table(on_device), np.empty_like(candidates.log_odds)
    for start in range(0, len(odds), GATE_ROWS):
        rows = slice(start, start + GATE_ROWS)
        own = candidates.rows(rows)
        columns = (padded(each, GATE_ROWS) for each in (own.windows(), own.kinds, own.log_odds))
        odds[rows] = np.asarray(_gate(on_device, table, *columns))[: len(own.kinds)]
    return odds


def body_odds(
    weights: Mapping[str, np.ndarray], candidates: Candidates, from_gate: np.ndarray
) -> np.ndarray:
    on_device = jax.device_put(weights)
    tables, odds = _body_tables(on_device), np.empty_like(from_gate)
    positions, start = candidates.positions, 0
    while start < len(odds):
        # A tile scores the rows from `start` to `stop`, and holds their partners as well.
        first = max(start - PARTNERS, int(np.searchsorted(positions, positions[start] - REACH)))
        origin = (positions[first] - RING_REACH) // CELL * CELL
        fitting = int(np.searchsorted(positions, origin + TILE_BASES - CONTEXT))
        stop = min(fitting, first + TILE_ROWS - PARTNERS)
        rows = slice(first, stop + PARTNERS)
        codes = padded(candidates.codes[origin : origin + TILE_BASES], TILE_BASES, UNKNOWN)
        own = candidates.rows(rows)
        tile = Tile.of(codes, own.positions - origin, own, from_gate[rows], TILE_ROWS)
        odds[start:stop] = np.asarray(_body(on_device, tables, tile))[start - first : stop - first]
        start = stop
    return odds
