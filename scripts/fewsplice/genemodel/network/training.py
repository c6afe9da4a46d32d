"""Fit a network to labels that may be incomplete: first its gate, and then its body."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from fewsplice.genemodel.network import layers
from fewsplice.genemodel.network.batches import Crops, Labels, Targets, site_batches
from fewsplice.genemodel.network.inputs import Candidates, Tile
from fewsplice.genemodel.network.layers import Weights
from fewsplice.genemodel.network.scoring import gate_odds
from fewsplice.genemodel.network.weights import (
    BODY_SHAPES,
    GATE_FLOOR,
    GATE_SHAPES,
    TRIPLETS,
    Network,
)
from fewsplice.seeding import rng_for

Arrays = dict[str, np.ndarray]

GATE_RATE, BODY_RATE, TUNING_SHARE = 1e-2, 3e-3, 0.3  # a source's network learns more slowly
BODY_STEPS_PER_GATE_STEP = 3
WARM_UP, COOL_DOWN = 50, 0.7  # steps, and a share of all steps
# Weights decay towards the source's, or else zero, and the faster the less the labels can teach.
DECAY_TIMES_MISSES, FASTEST_DECAY = 1800, 3.0
# A row of one of these tables meets few sites, so it decays this many times faster still.
TABLES = {"gate_triplets": 4, "motif_triplets": 10, "words": 10}
# Muon, which evens out the directions of a step, fits these in fewer steps than Adam does.
MATRICES = ("site", "ends", "paired", "last")
MUON_SCALE = 2.2  # brings its steps to the size of Adam's


def fit(
    candidates: Candidates,
    labels: Labels,
    source: Network | None,
    steps: int,
    seed: int,
    progress: Callable[[int], object] = lambda steps: None,
) -> Network:
    """`candidates` are those above SITE_FLOOR. `progress` is told of each of the body's steps."""
    rng = rng_for(seed, "network")
    share = TUNING_SHARE if source else 1
    decay = min(DECAY_TIMES_MISSES / labels.misses(candidates.log_odds), FASTEST_DECAY)
    gate = _descend(
        _gate,
        source.gate if source else _first_weights(GATE_SHAPES, rng),
        source is not None,
        site_batches(candidates, labels, rng),
        _schedule(share * GATE_RATE, steps // BODY_STEPS_PER_GATE_STEP),
        decay,
    )
    odds = gate_odds(gate, candidates)
    passed = np.flatnonzero(odds > GATE_FLOOR)
    body = source.body if source else _first_weights(BODY_SHAPES, rng)
    if labels.true[passed].any():  # labels that are all noise shut the gate
        crops = Crops(candidates.rows(passed), odds[passed], labels.rows(passed))
        rates = _schedule(share * BODY_RATE, steps)
        body = _descend(_body, body, source is not None, crops.batches(rng), rates, decay, progress)
    return Network.from_arrays(Network(gate, body).to_arrays())  # rounded as a file rounds it


def _first_weights(shapes: Mapping[str, tuple[int, ...]], rng: np.random.Generator) -> Arrays:
    """Random layers under an output of zero, so the network starts by correcting nothing."""
    weights: Arrays = {}
    for name, shape in shapes.items():
        if name in (*TABLES, "gate_out", "out", "distances", "gate_biases", "biases"):
            weights[name] = np.zeros(shape)
        elif name == "stop":
            weights[name] = -1.0 * (np.arange(shape[0]) < 2)
        else:
            inputs = shape[-2] * (TRIPLETS / 2 if name.endswith("bases") else 1)
            weights[name] = rng.normal(size=shape) / np.sqrt(inputs)
    return {name: each.astype(np.float32) for name, each in weights.items()}


def _schedule(peak: float, steps: int) -> np.ndarray:
    done = np.arange(steps)
    return peak * np.minimum((done + 1) / WARM_UP, (1 - done / steps) / COOL_DOWN).clip(max=1)


def _gate(weights: Weights, windows: Array, kinds: Array, log_odds: Array) -> Array:
    return layers.gate(weights, layers.gate_table(weights), windows, kinds, log_odds)


def _body(weights: Weights, tile: Tile) -> Array:
    return layers.body(weights, layers.body_tables(weights), tile)


def _loss(log_odds: Array, targets: Targets) -> Array:
    """Cross-entropy, but an unlisted site may be a decoy or a real site that went unlisted."""
    odds = log_odds + targets.offset
    unlisted = jax.nn.softplus(odds + jnp.log(targets.doubt + 1e-30))
    return targets.weight @ (jax.nn.softplus(odds) - jnp.where(targets.true, odds, unlisted))


_muon = optax.contrib.scale_by_muon(
    beta=0.9,
    ns_steps=4,
    weight_dimension_numbers=partial(jax.tree.map, lambda _: optax.contrib.MuonDimensionNumbers()),
)
_optimiser = optax.chain(
    optax.clip_by_global_norm(2.0),
    optax.partition(
        {True: optax.chain(_muon, optax.scale(MUON_SCALE)), False: optax.scale_by_adam(b2=0.99)},
        lambda weights: {name: name in MATRICES for name in weights},
    ),
)


@partial(jax.jit, static_argnums=0, donate_argnums=(1, 2))
def _step(
    model: Callable[..., Array],
    weights: Weights,
    state: Any,
    anchor: Weights,
    rate: float,
    decay: float,
    inputs: tuple,
    targets: Targets,
) -> tuple[Weights, Any]:
    slopes = jax.grad(lambda weights: _loss(model(weights, *inputs), targets))(weights)
    moves, state = _optimiser.update(slopes, state, weights)
    stepped = {}
    for name, own in weights.items():
        pull = decay * TABLES.get(name, 1) * (own - anchor[name])
        stepped[name] = own - rate * (moves[name] + pull)
    return stepped, state


def _descend(
    model: Callable[..., Array],
    start: Arrays,
    stay_near: bool,
    batches: Iterator[tuple[tuple, Targets]],
    rates: np.ndarray,
    decay: float,
    progress: Callable[[int], object] = lambda steps: None,
) -> Arrays:
    anchor = jax.device_put({name: each * stay_near for name, each in start.items()})
    weights = jax.device_put({name: each.copy() for name, each in start.items()})
    state = jax.jit(_optimiser.init)(weights)
    for rate, batch in zip(rates.tolist(), batches, strict=False):
        weights, state = _step(model, weights, state, anchor, rate, decay, *batch)
        progress(1)
    return {name: np.array(each) for name, each in weights.items()}
