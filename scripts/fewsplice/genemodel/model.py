"""The parameters of a gene model, and their forms for the trellis and for storage."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from fewsplice.errors import InputError
from fewsplice.genemodel.layout import GEOMETRY, SIGNALS
from fewsplice.genemodel.smoothing import with_shorter_words
from fewsplice.genemodel.trellis import CHAIN_WORDS, MOTIF_WORDS, STATES, Tables

SHAPES = {
    "start": (1, STATES),
    "moves": (STATES, STATES + len(SIGNALS)),
    "landings": (len(SIGNALS), STATES),
    "chains": (STATES, CHAIN_WORDS),
    "motifs": (int((GEOMETRY.stop - GEOMETRY.first).sum()), MOTIF_WORDS),
    "shift": (),
}
# Any state may follow any other at this rate, so that no sequence is impossible.
LEAK = 1e-9


@dataclass(frozen=True, eq=False)
class GeneModel:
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
            self.moves[:, :STATES] + LEAK,
            with_shorter_words(self.chains).T,
            self.moves[:, STATES:].T,
            self.landings,
            with_shorter_words(self.motifs),
        )
        return Tables(*(np.ascontiguousarray(table, np.float32) for table in tables))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.array(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """The inverse of `to_arrays`. Shapes are checked here, as compiled code checks none."""
        for name, shape in SHAPES.items():
            if name not in arrays or arrays[name].shape != shape or arrays[name].dtype.kind != "f":
                raise InputError(f"the model has no table {name!r} of {shape} numbers")
            if not np.isfinite(arrays[name]).all():
                raise InputError(f"the model's table {name!r} holds NaN or infinity")
        tables = {name: arrays[name].astype(float) for name in SHAPES if name != "shift"}
        for name, table in tables.items():
            choices = 4 if name in ("chains", "motifs") else table.shape[1]
            if table.min() < 0 or not np.allclose(table.reshape(-1, choices).sum(axis=1), 1):
                raise InputError(f"the model's table {name!r} does not hold probabilities")
        return cls(**tables, shift=float(arrays["shift"]))
