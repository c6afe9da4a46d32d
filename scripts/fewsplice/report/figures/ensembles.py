"""Figures of the ensembles study."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fewsplice.report.caveats import data_label
from fewsplice.report.figures.canvas import Picture, finish, line_figure
from fewsplice.report.figures.precision import precision_recall
from fewsplice.report.published import published
from fewsplice.report.readings import Reading, cells_under, reading_name, readings
from fewsplice.report.study import Study, select
from fewsplice.report.wording import listed, species

# A round has few picks, so consecutive rounds are pooled into at most this many points.
_PURITY_POINTS = 10


def _whole_number_ticks(figure: Figure) -> None:
    for axes in figure.axes:
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))


def auprc_by_ratio(study: Study) -> Picture:
    panels = [cells_under(study, r).assign(panel=reading_name(r)) for r in readings(study)]
    # At the end of the first row, so that a budget's panels share a row.
    panels.insert(2, published(study).cells.assign(panel="Published (other data)"))
    cells = pd.concat(panels).rename(columns={"ratio": "x", "auprc": "y"})
    points = cells.groupby(["panel", "method", "x"], sort=False, as_index=False)["y"].mean()
    figure = line_figure(study, points, 3, "Decoys per true site", "auPRC")
    _whole_number_ticks(figure)
    return finish(
        figure,
        "auprc_by_ratio",
        f"auPRC against class ratio, on {data_label(study)}",
        f"The mean over folds, then over {listed(map(species, study.values('organism')))}, beside "
        "the published Table 1. Dashed lines are self-training.",
    )


def _purity_points(study: Study, reading: Reading, ratio: int, decoys: bool) -> pd.DataFrame:
    cells = select(cells_under(study, reading), ratio=ratio)
    rounds = pd.DataFrame(
        [
            (cell.method, number, *(counts[2:] if decoys else counts[:2]))
            for cell in cells.itertuples()
            for number, counts in enumerate(cell.picks, 1)
        ],
        columns=["method", "x", "picked", "right"],
    )
    totals = rounds.groupby(["method", "x"], as_index=False).sum()
    width = (totals.groupby("method")["x"].transform("max") / _PURITY_POINTS).map(math.ceil)
    blocks = totals.assign(block=(totals["x"] - 1) // width).groupby(["method", "block"])
    points = blocks.agg({"x": "mean", "picked": "sum", "right": "sum"}).query("picked > 0")
    return points.reset_index().assign(
        y=lambda found: found["right"] / found["picked"],
        panel=f"{'Decoys' if decoys else 'True sites'} at 1:{ratio}\n{reading_name(reading)}",
        chance=(ratio if decoys else 1) / (ratio + 1),
    )


def purity(study: Study) -> Iterator[Picture]:
    """Nothing, if no method picked a window."""
    ratios = study.values("ratio")
    middle = min(ratios, key=lambda ratio: abs(ratio**2 - ratios[0] * ratios[-1]))
    shown = sorted({ratios[0], middle, ratios[-1]})
    rows = [(reading, False) for reading in readings(study)] + [(readings(study)[0], True)]
    points = pd.concat(_purity_points(study, r, n, decoys) for r, decoys in rows for n in shown)
    if points.empty:
        return
    figure = line_figure(study, points, len(shown), "Round", "Share of picks right", False)
    _whole_number_ticks(figure)
    yield finish(
        figure,
        "pseudo_label_purity",
        f"Purity of pseudo-labels by round, on {data_label(study)}",
        "Of the unlabelled windows that a method picks as true sites (last row: as decoys), the "
        "share that really are, pooled over folds, organisms and neighbouring rounds. The dotted "
        "line is a random pick, and each panel has its own scale. A line that sinks towards chance "
        "is a method learning from its own mistakes. Without D, each mistake reaches every member.",
    )


def pictures(study: Study) -> Iterator[Picture]:
    yield auprc_by_ratio(study)
    yield from purity(study)
    reading = readings(study)[0]
    cells = cells_under(study, reading)
    yield precision_recall(study, select(cells, ratio=cells["ratio"].max()), reading_name(reading))
