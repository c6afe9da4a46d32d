"""The parameters of a site model, and their forms for the trellis and for storage."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from fewsplice.errors import InputError
from fewsplice.genemodel.sites.layout import CHAIN_WORDS, GEOMETRY, MOTIF_WORDS, SIGNALS, STATES
from fewsplice.genemodel.sites.tables import Tables
from fewsplice.genemodel.smoothing import with_shorter_words
from fewsplice.genemodel.storage import checked_tables

SHAPES = {
    "start": (1, len(STATES)),
    "moves": (len(STATES), len(STATES) + len(SIGNALS)),
    "landings": (len(SIGNALS), len(STATES)),
    "chains": (len(STATES), CHAIN_WORDS),
    "motifs": (int((GEOMETRY.stop - GEOMETRY.first).sum()), MOTIF_WORDS),
    "shift": (),
}
# Any state may follow any other at this rate, so that no sequence is impossible.
LEAK = 1e-9


@dataclass(frozen=True, eq=False)
class SiteModel:
    start: np.ndarray  # the chance of each state where a sequence begins
    moves: np.ndarray  # from each state to each state, and into each signal
    landings: np.ndarray  # from each signal to each state
    chains: np.ndarray  # each state's Markov chain
    motifs: np.ndarray  # a Markov table for each position of each signal
    shift: float = 0.0  # turns log-odds at the genome's rate of sites into the class prior's

    @cached_property
    def tables(self) -> Tables:
        tables = (
            self.start,
            self.moves[:, : len(STATES)] + LEAK,
            with_shorter_words(self.chains).T,
            self.moves[:, len(STATES) :].T,
            self.landings,
            with_shorter_words(self.motifs),
        )
        return Tables(*(np.ascontiguousarray(table, np.float32) for table in tables))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.array(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`."""
        tables = checked_tables(arrays, SHAPES)
        shift = float(tables.pop("shift"))
        for name, table in tables.items():
            choices = 4 if name in ("chains", "motifs") else table.shape[1]
            if table.min() < 0 or not np.allclose(table.reshape(-1, choices).sum(axis=1), 1):
                raise InputError(f"the model's table {name!r} does not hold probabilities")
        return cls(**tables, shift=shift)
