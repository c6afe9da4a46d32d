"""Each method that is not the papers', against the best of theirs and against `motif_em`."""

import pandas as pd

from fewsplice.report.claims.verdict import Claim, best_of, paired
from fewsplice.report.study import Study, select


def _joined(cells: pd.DataFrame, columns: list[str]) -> list[str]:
    return [", ".join(words) for words in cells[columns].to_numpy()]


def claims(study: Study, cells: pd.DataFrame) -> list[Claim]:
    design, row = study.design, [name for name in ("method", "features") if name in cells]
    cells = cells.assign(place=_joined(cells, design.contest))

    def beats(method: str, whom: str, rivals: list[str], label: str) -> Claim:
        best = best_of(cells[cells["method"].isin(rivals)], ["reading", "place"], row)
        names = best[["reading", "place"]].assign(rival=_joined(best, row)).drop_duplicates()
        pairs = paired(select(cells, method=method), best, *row).merge(names)
        pairs["subject"] = [f"{method} vs {rival}" for rival in pairs["rival"]]
        return Claim(label, f"{method} beats {whom} {design.everywhere}.", [pairs])

    papers = study.methods_from("paper")
    motif_em = [name for name, method in study.methods.items() if method["use"] == "motif_em"]
    contests = []
    for method in study.methods_from("fewsplice", "user"):
        contests.append((method, "the best of the papers' methods", papers))
        if method not in motif_em:
            contests.append((method, "motif_em", motif_em))
    return [beats(*contest, f"N{number}") for number, contest in enumerate(contests, 1)]
