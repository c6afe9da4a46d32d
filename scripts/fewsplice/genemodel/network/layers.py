"""The network itself, for training and scanning alike.

A convolution along the strand spends nearly all its work where no site is. Here the only work for
each base is a look-up. A gate passes about one base in a hundred, and the body describes each of
those sites by its own bases and by rings of DNA around it. Then it pairs each site with its
neighbours, as the two ends of a possible exon or intron.
"""

import os
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.nn import relu
from jax.typing import ArrayLike

from fewsplice.dna import UNKNOWN
from fewsplice.genemodel.genetic_code import is_stop
from fewsplice.genemodel.network.inputs import Tile
from fewsplice.genemodel.network.weights import (
    CELL,
    CHANNELS,
    DISTANCES,
    NEAR_CELLS,
    PAIR,
    PARTNERS,
    REACH,
    RINGS,
    TRIPLETS,
    WORD,
)

# Work runs on the thread that asks for it, so `--threads` holds and changes no result.
os.environ.setdefault("PJRT_NPROC", "1")
jax.config.update("jax_cpu_enable_async_dispatch", False)

Weights = Mapping[str, Array]

# Words' vectors are multiples of this. Their running sums are then exact in single precision, so a
# site gets the same score in any tile.
GRAIN = 1 / 32
SUM_BLOCK = 32  # a tile has a multiple of this many cells


class Tables(NamedTuple):
    """The body's first layer, worked out for every word and triplet."""

    words: Array
    motif: Array


def gate_table(weights: Weights) -> Array:
    return _triplet_table(weights["gate_bases"], weights["gate_triplets"])


def gate(
    weights: Weights, table: Array, windows: ArrayLike, kinds: ArrayLike, log_odds: ArrayLike
) -> Array:
    score = _scaled(log_odds)[:, None] * _take(weights["gate_score"], kinds)
    hidden = relu(
        _read_windows(table, windows, kinds) + score + _take(weights["gate_biases"], kinds)
    )
    return _correct(weights["gate_out"], hidden, kinds, log_odds)


def body_tables(weights: Weights) -> Tables:
    # A small network of a word's bases lets like words share what each teaches.
    letters = np.column_stack([_one_hot(4, WORD), np.ones(4**WORD, np.float32)])
    words = relu(letters @ weights["lexicon_in"]) @ weights["lexicon_out"] + 0.3 * weights["words"]
    stops = is_stop(1).repeat(4 ** (WORD - 3))[:, None]
    words = words - words.mean(axis=0) + 3 * stops * weights["stop"]
    words += jax.lax.stop_gradient(jnp.round(words / GRAIN) * GRAIN - words)
    return Tables(
        jnp.pad(words, ((0, 1), (0, 0))),  # the last row is for words with an unknown base
        _triplet_table(weights["motif_bases"], weights["motif_triplets"]),
    )


def body(weights: Weights, tables: Tables, tile: Tile) -> Array:
    words = _words(tile.codes)
    sums = _running_sums(_take(tables.words, words).reshape(-1, CELL // 3, 3 * CHANNELS).sum(1))
    edges = _take(sums, jnp.clip(tile.positions[:, None] // CELL + RINGS, 0, len(sums) - 1))
    biases = weights["biases"]

    sites = relu(_describe(tables, tile, words, edges) @ weights["site"] + biases[0])
    partners = _pair(weights, tile, sites, edges)
    sites += relu(jnp.hstack([sites, *partners]) @ weights["paired"] + biases[1])
    sites += relu(sites @ weights["last"] + biases[2])
    return _correct(weights["out"], sites, tile.kinds, tile.gate_odds)


def _describe(tables: Tables, tile: Tile, words: Array, edges: Array) -> Array:
    """Each site's features. A donor's are mirrored, so both kinds have their exon on one side."""
    count, donors = len(tile.kinds), tile.kinds[:, None] > 0
    span = NEAR_CELLS * CELL
    firsts = tile.positions + 1 - span // 2
    near = jax.vmap(lambda first: jax.lax.dynamic_slice(words, [first], [span]))(firsts)
    near = _take(tables.words, near.reshape(count, NEAR_CELLS, CELL)).sum(axis=2) / 3
    rings = _summarise(jnp.diff(edges, axis=1), CELL * np.diff(RINGS))
    mirrored = [jnp.where(donors[..., None], each[:, ::-1], each) for each in (near, rings)]
    motif = relu(_read_windows(tables.motif, tile.windows, tile.kinds))
    scores = [_scaled(tile.log_odds), _scaled(tile.gate_odds), relu(_scaled(tile.gate_odds) - 1)]
    return jnp.hstack(
        [
            *(each.reshape(count, -1) for each in mirrored),
            motif * donors,
            motif * ~donors,
            jnp.column_stack([*scores, 2.0 * donors - 1]),
        ]
    )


def _pair(weights: Weights, tile: Tile, sites: Array, edges: Array) -> tuple[Array, Array]:
    """What each site learns from its partners on the side of its exon, and of its intron."""
    rows, steps = np.arange(len(sites)), np.arange(1, PARTNERS + 1)[:, None]
    following = np.minimum(rows + steps, rows[-1])
    distances = _take(tile.positions, following) - tile.positions
    paired = (rows + steps <= rows[-1]) & (distances > 0) & (distances < REACH)
    distances = distances.clip(1, REACH)

    own_cell = list(RINGS).index(0)
    between = _summarise(_take(edges[:, own_cell], following) - edges[:, own_cell + 1], distances)
    between *= distances[..., None] > 2 * CELL
    steps_apart = (jnp.log1p(distances / 16) * 8.5).astype(int)  # under DISTANCES
    shapes = steps_apart + DISTANCES * (2 * tile.kinds + _take(tile.kinds, following))
    ends = sites @ weights["ends"]
    pairs = ends[:, :PAIR] + _take(ends[:, PAIR:], following) + between @ weights["between"]
    pairs = relu(pairs + 3 * _take(weights["distances"], shapes)) ** 2 * paired[..., None]

    # Rolling brings round only the last rows, which have no partner and are zero.
    preceding = sum(jnp.roll(pairs[step], step + 1, axis=0) for step in range(PARTNERS))
    after, before = jnp.sqrt(pairs.sum(axis=0) + 0.1), jnp.sqrt(preceding + 0.1)
    donors = tile.kinds[:, None] > 0
    return jnp.where(donors, before, after), jnp.where(donors, after, before)


def _summarise(sums: Array, lengths: ArrayLike) -> Array:
    """The mean of three reading frames' sums, and the lead of the best frame."""
    first, second, third = jnp.split(sums, 3, axis=-1)
    mean = (first + second + third) / 3
    lead = jnp.maximum(jnp.maximum(first, second), third) - mean
    return jnp.concatenate([mean, lead], axis=-1) * jax.lax.rsqrt(lengths / 3 + 4)[..., None]


def _words(codes: ArrayLike) -> Array:
    """The number of the word around each base."""
    letters = jnp.pad(codes, (2, WORD - 3), constant_values=UNKNOWN).astype(int)
    letters = jnp.where(letters == UNKNOWN, 4**WORD, letters)
    size = len(letters) - WORD + 1
    numbers = sum(letters[at : at + size] * 4 ** (WORD - 1 - at) for at in range(WORD))
    return jnp.minimum(numbers, 4**WORD)


def _running_sums(cells: Array) -> Array:
    """The sum of the cells before each. Triangular matrices are thrice as fast as `cumsum`."""
    width = cells.shape[1]
    blocks = cells.reshape(-1, SUM_BLOCK, width).swapaxes(0, 1).reshape(SUM_BLOCK, -1)
    within = np.tri(SUM_BLOCK + 1, SUM_BLOCK, -1, np.float32) @ blocks
    within = within.reshape(SUM_BLOCK + 1, -1, width)
    before = np.tri(within.shape[1], k=-1, dtype=np.float32) @ within[-1]
    return (within[:-1] + before).swapaxes(0, 1).reshape(cells.shape)


def _triplet_table(bases: Array, triplets: Array) -> Array:
    table = _one_hot(UNKNOWN + 1, 3) @ bases + 0.5 * triplets
    return table.reshape(-1, table.shape[-1])


def _read_windows(table: Array, windows: ArrayLike, kinds: ArrayLike) -> Array:
    letters = jnp.asarray(windows, int)
    triplets = 25 * letters[:, ::3] + 5 * letters[:, 1::3] + letters[:, 2::3]
    places = np.arange(TRIPLETS) + TRIPLETS * jnp.asarray(kinds, int)[:, None]
    return _take(table, (5**3 * places + triplets).T).sum(axis=0)


def _correct(out: Array, hidden: Array, kinds: ArrayLike, log_odds: ArrayLike) -> Array:
    features = jnp.column_stack([hidden, log_odds, jnp.ones(len(hidden))])
    return (features * _take(out, kinds)).sum(axis=1) + log_odds


def _scaled(log_odds: ArrayLike) -> Array:
    return (jnp.asarray(log_odds) + 4) / 2


def _one_hot(letters: int, length: int) -> np.ndarray:
    """A centred row for each word. An unknown base is no evidence for any other."""
    rows = np.vstack([np.eye(4) - 0.25, np.zeros(4)]).astype(np.float32)
    return rows[list(product(range(letters), repeat=length))].reshape(-1, 4 * length)


def _take(table: ArrayLike, rows: ArrayLike) -> Array:
    return jnp.asarray(table).at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)
