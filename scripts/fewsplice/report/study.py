"""A gathered study as one tidy frame: a row for each cell."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from fewsplice.protocol.adaptation import OWN_FEATURES
from fewsplice.report.wording import counted, species

Record = dict[str, Any]

# The columns that tell cells apart. A study has some of them.
NAMES = ["budget", "organism", "ratio", "features", "size", "method"]
FOLD = ["repeat", "fold"]
# The ways to take the area under the curve, and their columns. The first is the studies' own.
AREAS = {
    "average precision": "auprc",
    "trapezoid on 0/1 predictions": "auprc_trapezoid_labels",
    "trapezoid on posteriors": "auprc_trapezoid_posteriors",
}
# What some records lack: a cell has either a reason or results.
_REASONS = ["skipped", "failed"]
_RESULTS = [*AREAS.values(), "labelled_true_sites", "training_windows", "test_windows"]
_RESULTS += ["chosen", "grid", "rounds", "stop_reason", "picks", "precision"]


@dataclass(frozen=True)
class Design:
    """All that sets one of the papers' studies apart, for the code that serves both."""

    table: str
    stem: str
    citation: str
    entry: list[str]  # the names of one value in the table
    axis: str  # the number along which the task gets harder or easier
    hardest: str  # `min` or `max` of `axis`
    place: str  # how a value of `axis` is written
    case: str  # how a published value is named, less its method
    contest: list[str]  # the columns that name where methods compete
    everywhere: str  # all those places, in words


ENSEMBLES = Design(
    table="Table 1",
    stem="table1",
    citation="Stanescu and Caragea, BMC Systems Biology, 2015",
    entry=["budget", "ratio", "method"],
    axis="ratio",
    hardest="max",
    place="1:{}",
    case="1:{ratio}",
    contest=["place"],
    everywhere="at every ratio",
)
ADAPTATION = Design(
    table="Table 5.4",
    stem="table5_4",
    citation="Herndon's thesis on domain adaptation for biological sequences",
    entry=["organism", "features", "method", "size"],
    axis="size",
    hardest="min",
    place="{:,} labels",
    case="{species}, {features}, {size:,}",
    contest=["species", "place"],
    everywhere="for every target and size",
)
_DESIGNS = {"ensembles": ENSEMBLES, "adaptation": ADAPTATION}


class Study:
    """`records` has every cell, `attempted` those that the table lists, and `cells` the scores.

    One skipped or failed cell costs the table's whole entry: a mean over the other folds and
    organisms could not be compared with its neighbours.
    """

    def __init__(self, gathered: Record) -> None:
        self.name: str = gathered["study"]
        self.design = design = _DESIGNS[self.name]
        self.site: str = gathered["site"]
        self.config: Record = gathered["config"]
        self.methods: dict[str, Record] = gathered["methods"]
        self.datasets: dict[str, Record] = gathered["datasets"]

        records = pd.DataFrame(gathered["cells"]).rename(columns={"target": "organism"})
        records = records.reindex(columns=records.columns.union(_REASONS + _RESULTS))
        self.names = [name for name in NAMES if name in records]
        # A budget is a word or a number.
        records = records.astype({name: str for name in self.names if name != design.axis})
        records["species"] = records["organism"].map(species)
        records["place"] = records[design.axis].map(design.place.format)
        records["test_share"] = records["test_windows"] / records["training_windows"]
        records["group"] = records.groupby(self.names, sort=False).ngroup()
        self.records = records.sort_values(["group", *FOLD], ignore_index=True)
        self.repeats = records["repeat"].nunique()

        gaps = self.records.groupby(design.entry)[_REASONS].transform("count")
        self.attempted = self.records[gaps["skipped"] == 0]
        self.cells = self.in_order(self.records[gaps.sum(axis=1) == 0], self.names)

    def values(self, name: str) -> list[Any]:
        """The values that a name takes: numbers ascending, and words in the config's order."""
        found = self.attempted[name].unique().tolist()
        if name == self.design.axis:
            return sorted(found)
        return sorted(found, key=lambda value: (name, value) == ("features", OWN_FEATURES))

    def in_order(self, frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        def rank(column: pd.Series) -> pd.Series:
            return column.map({value: n for n, value in enumerate(self.values(column.name))})

        return frame.sort_values(names, key=rank)

    def with_gaps(self, entries: pd.DataFrame) -> pd.DataFrame:
        """The table's entries in order, from those with values, and each one's `failed_cells`."""
        failed = self.attempted.groupby(self.design.entry)["failed"].count()
        whole = failed.to_frame("failed_cells").join(entries)
        return self.in_order(whole.reset_index(), self.design.entry)

    def folds_in_words(self) -> str:
        folds = counted(self.config["folds"], "fold")
        return f"{self.repeats} repeats of {folds}" if self.repeats > 1 else folds

    def methods_from(self, *origins: str) -> list[str]:
        return [name for name, found in self.methods.items() if found["origin"] in origins]


def select(cells: pd.DataFrame, **names: Any) -> pd.DataFrame:
    for name, value in names.items():
        cells = cells[cells[name] == value]
    return cells
