"""The two published tables as studies of one fold, so that claims and figures can read them."""

from functools import cache
from importlib.resources import files

import pandas as pd

from fewsplice.report.readings import roles
from fewsplice.report.study import Study
from fewsplice.report.wording import signed

# What one table or both do not list, since it never varies there.
_CONSTANT = {"budget": "stated", "organism": "five organisms"}


def published(study: Study) -> Study:
    return _read(study.name, study.design.stem, tuple(study.names))


@cache
def _read(name: str, stem: str, names: tuple[str, ...]) -> Study:
    with (files("fewsplice.report") / "data" / f"{stem}.tsv").open("rb") as file:
        cells = pd.read_csv(file, sep="\t").rename(columns={"target": "organism"})
    if "auprc_percent" in cells:
        cells["auprc"] = cells["auprc_percent"] / 100
    cells = cells.assign(
        repeat=0, fold=0, **{key: _CONSTANT[key] for key in names if key not in cells}
    )
    methods = {use: {"use": use, "settings": {}, "origin": "paper"} for use in cells["method"]}
    described = {"site": "acceptor", "config": {"source": "c_elegans"}, "datasets": {}}
    return Study({"study": name, "methods": methods, "cells": cells, **described})


def beside(study: Study, entries: pd.DataFrame) -> pd.DataFrame:
    """The entries, each with the `published` value for its method's role, whatever the budget."""
    names = [name for name in study.design.entry if name != "budget"]
    theirs = published(study).cells.set_index(names)["auprc"]
    ours = entries.assign(method=entries["method"].map(roles(study).get))
    return entries.assign(published=theirs.reindex(pd.MultiIndex.from_frame(ours[names])).array)


def compared(ours: float, theirs: float, decimals: int) -> list[str]:
    """A cell's details: the published value, and ours less that."""
    if pd.isna(theirs):
        return []
    return [f"{theirs:.{decimals}f} ({signed(round(ours, decimals) - theirs, decimals)})"]
