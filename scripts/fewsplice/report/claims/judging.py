"""A study's claims, judged under each of its readings at once."""

from collections.abc import Callable, Sequence

import pandas as pd

from fewsplice.report.claims import newcomers
from fewsplice.report.claims.verdict import Claim, Judgement, judge
from fewsplice.report.readings import Reading, cells_under, readings
from fewsplice.report.study import AREAS, FOLD, Study, select

Claims = Callable[[Study, pd.DataFrame], list[Claim]]


def _stacked(study: Study, by_reading: list[pd.DataFrame]) -> pd.DataFrame:
    kept = [*study.names, *FOLD, "group", "species", "place", "test_share", "chosen", "grid"]
    return pd.concat(
        cells[kept].assign(value=cells["auprc"], reading=index)
        for index, cells in enumerate(by_reading)
    ).reset_index(drop=True)


def as_in_paper(study: Study, found: Sequence[Reading]) -> pd.DataFrame:
    """The cells of the paper's methods under its names, once for each reading."""
    by_reading = []
    for reading in found:
        cells = cells_under(study, reading).dropna(subset="role")
        area = AREAS[reading["area"]] if "area" in reading else "auprc"
        by_reading.append(cells.assign(method=cells["role"], auprc=cells[area]))
    return _stacked(study, by_reading)


def on_paper_claims(study: Study, claims: Claims) -> Judgement:
    found = readings(study)
    return judge(claims(study, as_in_paper(study, found)), found)


def on_newcomers(study: Study) -> Judgement:
    """The rivals are those of all readings, so only the budgets are told apart."""
    budgets = [{"budget": b} for b in study.values("budget")] if "budget" in study.names else [{}]
    cells = _stacked(study, [select(study.cells, **budget) for budget in budgets])
    return judge(newcomers.claims(study, cells), budgets)
