"""A gathered study: its cell records, grouped by everything but the fold."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from fewsplice.files import read_json

Record = dict[str, Any]
Key = tuple[Any, ...]

AXES = {
    "ensembles": ("budget", "organism", "ratio", "method"),
    "adaptation": ("target", "features", "size", "method"),
}
OWN_FEATURES = "own"
PARTNERS = ("unsure", "agrees")


class Study:
    """`groups` and `auprc` are keyed by the study's AXES, and leave out what any fold skipped."""

    def __init__(self, gathered: Record) -> None:
        self.name: str = gathered["study"]
        self.site: str = gathered["site"]
        self.config: Record = gathered["config"]
        self.methods: dict[str, Record] = gathered["methods"]
        self.datasets: dict[str, Record] = gathered["datasets"]
        self.skipped: list[Record] = [cell for cell in gathered["cells"] if "skipped" in cell]
        self.groups: dict[Key, list[Record]] = {}
        incomplete = {self._key(cell) for cell in self.skipped}
        for cell in gathered["cells"]:
            if (key := self._key(cell)) not in incomplete:
                self.groups.setdefault(key, []).append(cell)
        for folds in self.groups.values():
            folds.sort(key=lambda cell: cell["fold"])
        self.auprc = {
            key: np.array([cell["auprc"] for cell in folds]) for key, folds in self.groups.items()
        }

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(read_json(path))

    def _key(self, cell: Record) -> Key:
        return tuple(cell[axis] for axis in AXES[self.name])

    def keys(self, **where: Any) -> list[Key]:
        keys = list(self.groups)
        for axis, value in where.items():
            position = AXES[self.name].index(axis)
            keys = [key for key in keys if key[position] == value]
        return keys

    def cells(self, **where: Any) -> Iterator[Record]:
        return (cell for key in self.keys(**where) for cell in self.groups[key])

    def axis(self, name: str, **where: Any) -> list[Any]:
        """The values that an axis takes: numbers ascending, names in the config's order."""
        position = AXES[self.name].index(name)
        values = list(dict.fromkeys(key[position] for key in self.keys(**where)))
        return sorted(values) if name in ("ratio", "size") else values

    def mean(self, **where: Any) -> float:
        """The mean auPRC over folds, then over whatever axes are left open."""
        return float(np.mean([self.auprc[key].mean() for key in self.keys(**where)]))

    def methods_from(self, *origins: str) -> list[str]:
        return [name for name in self.axis("method") if self.methods[name]["origin"] in origins]

    def partner(self, method: str) -> str | None:
        """How a co-training method reads the paper's condition on the other view."""
        entry = self.methods[method]
        if entry["origin"] == "paper" and entry["use"].startswith("CT"):
            return str(entry["settings"].get("partner", "unsure"))
        return None

    def lineup(self, partner: str = "unsure") -> dict[str, str]:
        """The papers' methods in this study: the name in the paper -> the name in the config.

        A variant stands in for a paper's method only if it changes nothing but `partner`.
        """
        lineup: dict[str, str] = {}
        for name in self.methods_from("paper"):
            role, settings = self.methods[name]["use"], self.methods[name]["settings"]
            if self.partner(name) not in (None, partner):
                continue
            if name == role or (role not in lineup and set(settings) <= {"partner"}):
                lineup[role] = name
        return lineup

    @cached_property
    def roles(self) -> dict[str, str]:
        """The name in the config -> the name in the paper, under either reading of `partner`."""
        return {name: role for partner in PARTNERS for role, name in self.lineup(partner).items()}

    def conditions(self) -> list[tuple[str, str]]:
        """Each (budget, reading of `partner`) under which the ensembles were run."""
        readings = {self.partner(name) for name in self.roles}
        partners = [name for name in PARTNERS if name in readings] or ["unsure"]
        return [(budget, partner) for budget in self.axis("budget") for partner in partners]
