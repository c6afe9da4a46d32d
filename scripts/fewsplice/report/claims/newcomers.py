"""Each method that is not the papers', against the best of theirs in the same run."""

import pandas as pd

from fewsplice.report.claims.verdict import Claim, best_of, paired
from fewsplice.report.study import Study, select


def _joined(cells: pd.DataFrame, columns: list[str]) -> list[str]:
    return [", ".join(words) for words in cells[columns].to_numpy()]


def claims(study: Study, cells: pd.DataFrame) -> list[Claim]:
    design, row = study.design, [name for name in ("method", "features") if name in cells]
    cells = cells.assign(place=_joined(cells, design.contest))
    theirs = cells[cells["method"].isin(study.methods_from("paper"))]
    rivals = best_of(theirs, ["reading", "place"], row)
    names = rivals[["reading", "place"]].assign(rival=_joined(rivals, row)).drop_duplicates()

    def against_rivals(method: str) -> pd.DataFrame:
        pairs = paired(select(cells, method=method), rivals, *row).merge(names)
        return pairs.assign(subject=[f"{method} vs {rival}" for rival in pairs["rival"]])

    statement = f"Beats the best of the papers' methods {design.everywhere}."
    newcomers = study.methods_from("fewsplice", "user")
    return [Claim(method, statement, [against_rivals(method)]) for method in newcomers]
