"""Draw training batches, favouring the sites that still have most to teach."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fewsplice.dna import UNKNOWN, Codes
from fewsplice.genemodel.network.inputs import Candidates, Tile, padded
from fewsplice.genemodel.network.weights import CELL
from fewsplice.learners.logodds import probability

SITES_PER_BATCH = 1024
# Crops lie end to end in a tile. Sites near a crop's edge see another crop, and are not scored.
CROPS, CROP, EDGE = 32, 64 * CELL, 8 * CELL
TRUE_WEIGHT = 4.0  # of a true site against a decoy, in the body's loss
HEAVIEST = 30.0  # a rarely drawn site counts for at most this many
MUTATION_RATE = 0.03  # fresh changes in each crop keep the body from learning its genes by heart
KEPT_AROUND_SITE = np.arange(-3, 7)


class Labels(NamedTuple):
    true: np.ndarray
    # For an unlisted site: how much likelier a real site is to be one such than a decoy is. At 0 it
    # is surely a decoy, and at 1 it teaches nothing.
    doubt: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Labels":
        return Labels(self.true[chosen], self.doubt[chosen])

    def misses(self, log_odds: np.ndarray) -> float:
        """How many true sites these log-odds fail to foresee. The others have little to teach."""
        return 1 + float(probability(-log_odds[self.true]).sum())


class Targets(NamedTuple):
    true: np.ndarray
    doubt: np.ndarray
    weight: np.ndarray
    offset: np.ndarray | float  # what the drawing or weighting adds to a site's log-odds


def site_batches(
    candidates: Candidates, labels: Labels, rng: np.random.Generator
) -> Iterator[tuple[tuple[np.ndarray, ...], Targets]]:
    """Single sites for the gate. A quarter are true, and the rest lean to high scores."""
    true = np.flatnonzero(labels.true)
    leanings = np.exp(0.35 * np.minimum(candidates.log_odds, 0))
    totals = np.cumsum(leanings * ~labels.true * (labels.doubt < 1), dtype=float)
    quarter = SITES_PER_BATCH // 4
    while True:
        rows = np.append(rng.choice(true, quarter), _draw(totals, 3 * quarter, rng))
        own = candidates.rows(rows)
        offsets = np.log(totals[-1] / (3 * len(true) * leanings[rows]))
        weights = np.full(len(rows), 1 / len(rows))
        yield (
            (own.windows(), own.kinds, own.log_odds),
            Targets(*labels.rows(rows), weights, offsets),
        )


class Crops:
    """Stretches around sites for the body. Weights undo the favour shown in drawing them."""

    def __init__(self, candidates: Candidates, gate_odds: np.ndarray, labels: Labels) -> None:
        self.candidates, self.gate_odds, self.labels = candidates, gate_odds, labels
        true, sure = labels.true, ~labels.true * (1 - labels.doubt)
        mixture = ((0.5, true), (0.4, sure * probability(gate_odds) ** 0.75), (0.1, sure))
        chances = sum(share * each / max(each.sum(), 1e-9) for share, each in mixture)
        self.totals = np.cumsum(chances, dtype=float)

        positions, half = candidates.positions, CROP // 2 - EDGE
        bounds = np.searchsorted(positions, [positions - half, positions + half])
        seen = np.diff(np.append(0, self.totals)[bounds], axis=0)[0] + 1e-12
        weights = np.median(seen[true]) / seen / np.where(true, 1, TRUE_WEIGHT)
        self.weights = np.minimum(weights, HEAVIEST) / CROPS

    def batches(self, rng: np.random.Generator) -> Iterator[tuple[tuple[Tile], Targets]]:
        usual = np.mean([len(self._draw(rng)[1]) for _ in range(50)])
        room = 64 * int(np.ceil(1.05 * usual / 64))
        while True:
            starts, rows, crops = self._draw(rng)
            own = self.candidates.rows(rows)
            in_crop = own.positions - starts[crops]
            positions = in_crop + CROP * crops
            codes = _mutated(sliding_window_view(own.codes, CROP)[starts].ravel(), positions, rng)
            weights = self.weights[rows] * (in_crop >= EDGE) * (in_crop < CROP - EDGE)
            true, doubt, weights = (
                padded(each, room) for each in (*self.labels.rows(rows), weights)
            )
            tile = Tile.of(codes, positions, own, self.gate_odds[rows], room)
            yield (tile,), Targets(true, doubt, weights, np.log(TRUE_WEIGHT))

    def _draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each crop starts, the rows of the sites in them, and each row's crop."""
        positions = self.candidates.positions
        starts = (
            positions[_draw(self.totals, CROPS, rng)] - CROP // 2 + rng.integers(CELL, size=CROPS)
        )
        firsts, stops = np.searchsorted(positions, [starts, starts + CROP])
        rows = np.concatenate(list(map(np.arange, firsts, stops)))
        return starts, rows, np.arange(CROPS).repeat(stops - firsts)


def _draw(totals: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.searchsorted(totals, rng.random(count) * totals[-1], side="right")


def _mutated(codes: Codes, positions: np.ndarray, rng: np.random.Generator) -> Codes:
    fixed = codes == UNKNOWN
    fixed[(positions[:, None] + KEPT_AROUND_SITE).clip(0, len(codes) - 1)] = True
    places = rng.integers(len(codes), size=int(MUTATION_RATE * len(codes)))
    places = places[~fixed[places]]
    codes[places] = rng.integers(4, size=len(places))
    return codes
