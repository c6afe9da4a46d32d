"""How near Table 1 comes to the published one under each combination of readings."""

import pandas as pd

from fewsplice.report.claims import ensembles
from fewsplice.report.claims.judging import as_in_paper
from fewsplice.report.claims.verdict import MARGIN, Judgement, judge
from fewsplice.report.published import published
from fewsplice.report.readings import readings, varied
from fewsplice.report.study import AREAS, Study, select
from fewsplice.report.table import Cell, Panel, Table, row_of
from fewsplice.report.wording import listed, signed

_CAPTION = (
    "This is a sensitivity analysis. It changes no default, and a near row does not show what the "
    "authors did: the data differ, and the readings were chosen with the published table in view. "
    "The paper does not say how it took the area under the curve, so each row scores the same fits "
    "in one of three ways. Values counts the entries that this run shares with the {published} "
    "published ones. Distance is their mean absolute difference, and bias this run's mean less the "
    "paper's. The first row is the main reading, and the nearest is in bold."
)
_TRAPEZOID = (
    "The trapezoid rule joins the curve's points by straight lines, which overstates the area when "
    "there are few distinct scores. It is no measure to compare methods by."
)


def _distances(study: Study, cells: pd.DataFrame) -> pd.DataFrame:
    ours = cells.groupby(["reading", "ratio", "method"], as_index=False)["value"].mean()
    both = ours.merge(published(study).cells[["ratio", "method", "auprc"]])
    gap = both["value"] - both["auprc"]
    gaps = both.assign(gap=gap, distance=gap.abs(), near=gap.abs() <= MARGIN).groupby("reading")
    return gaps.agg(
        shared=("gap", "size"),
        distance=("distance", "mean"),
        bias=("gap", "mean"),
        near=("near", "sum"),
    )


def _under_all(judgement: Judgement) -> str:
    words = select(judgement.verdicts, complete=True).groupby("claim", sort=False)["word"]
    agreed = words.first()[words.nunique() == 1]
    holding, failing = (listed(agreed.index[agreed == w]) for w in ("holds", "fails"))
    return (
        f"Claims that hold under all {len(judgement.readings)} readings: {holding}. "
        f"Claims that fail under all: {failing}."
    )


def tables(study: Study) -> list[Table]:
    """Nothing, if the run shares no entry with the published table."""
    found = [{"area": area} | reading for area in AREAS for reading in readings(study)]
    cells = as_in_paper(study, found)
    distances = _distances(study, cells)
    if distances.empty:
        return []
    judgement, keys = judge(ensembles.claims(study, cells), found), varied(found)
    # A reading under which fewer methods ran has an easier or a harder task.
    nearest = select(distances, shared=distances["shared"].max())["distance"].idxmin()
    rows = []
    for row in distances.itertuples():
        verdicts = select(judgement.verdicts, reading=row.Index, complete=True)
        claims = [select(verdicts, word=word)["claim"] for word in ("holds", "fails")]
        rows.append(
            [
                *row_of(*(found[row.Index][key] for key in keys)),
                *row_of(*(" ".join(labels) or "none" for labels in claims), str(row.shared)),
                Cell(f"{row.distance:.3f}", bold=row.Index == nearest),
                *row_of(signed(row.bias), str(row.near)),
            ]
        )
    header = [*map(str.capitalize, keys), "Claims that hold", "Claims that fail"]
    header += ["Values", "Distance", "Bias", f"Within {MARGIN}"]
    caption = _CAPTION.format(published=len(published(study).cells))
    notes = [_under_all(judgement)] if len(judgement.verdicts) else []
    title = "Table 1 against the published one, by reading"
    panels = [Panel("", rows)]
    return [Table(title, row_of(*header), panels, caption, [*notes, _TRAPEZOID], len(keys) + 2)]
