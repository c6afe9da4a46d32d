"""Figures of the ensembles study."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from fewsplice.report.figures.canvas import BANDS, Picture, finish, line_figure, looks, mean_points
from fewsplice.report.figures.precision import precision_recall
from fewsplice.report.published import published
from fewsplice.report.readings import cells_under, main_reading_name, reading_name, readings, varied
from fewsplice.report.study import Study, select
from fewsplice.report.wording import listed, species

# A round has few picks, so consecutive rounds are pooled into at most this many points.
_PURITY_POINTS = 10


def _whole_number_ticks(figure: Figure) -> None:
    for axes in figure.axes:
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))


def _by_ratio(study: Study, panels: dict[str, pd.DataFrame], columns: int) -> Figure:
    cells = pd.concat(found.assign(panel=title) for title, found in panels.items())
    points = mean_points(cells, "ratio")
    figure = line_figure(points, looks(study), columns, "Decoys per true site", "auPRC")
    _whole_number_ticks(figure)
    return figure


def _some_ratios(study: Study) -> list[int]:
    """The lowest, the highest, and the one nearest their geometric mean."""
    ratios = study.values("ratio")
    middle = min(ratios, key=lambda ratio: abs(ratio**2 - ratios[0] * ratios[-1]))
    return sorted({ratios[0], middle, ratios[-1]})


def auprc_by_ratio(study: Study, cells: pd.DataFrame) -> Picture:
    return finish(
        _by_ratio(study, {"This run": cells, "Published": published(study).cells}, 2),
        "auprc_by_ratio",
        "auPRC against class ratio",
        f"The mean over folds, then over {listed(map(species, study.values('organism')))}"
        f"{main_reading_name(study)}, beside the published Table 1, which is on other data. "
        f"Dashed lines are self-training. {BANDS}",
    )


def auprc_by_reading(study: Study) -> Iterator[Picture]:
    """Nothing, if the run has one reading."""
    found = readings(study)
    if keys := varied(found):
        panels = {reading_name(r, keys).replace(", ", "\n"): cells_under(study, r) for r in found}
        yield finish(
            _by_ratio(study, panels, 3 if len(found) % 3 == 0 else 4),
            "auprc_by_reading",
            "auPRC against class ratio, under each reading",
            f"The mean over folds, then over organisms. {BANDS}",
        )


def auprc_by_labels(study: Study) -> Iterator[Picture]:
    """Nothing, if the run has one budget."""
    main, budgets = readings(study)[0], study.values("budget")
    cells = pd.concat(cells_under(study, main | {"budget": budget}) for budget in budgets)
    cells = cells[cells["ratio"].isin(_some_ratios(study))]
    if cells["budget"].nunique() < 2:
        return
    labels = cells.groupby(["budget", "ratio"])["labelled_true_sites"].transform("mean")
    points = mean_points(cells.assign(panel=cells["place"], labels=labels), "labels")
    figure = line_figure(points, looks(study), 3, "Labelled true sites", "auPRC")
    for axes in figure.axes:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    yield finish(
        figure,
        "auprc_by_labels",
        "auPRC against labels",
        f"One point for each label budget ({listed(budgets)}), by class ratio: the mean over "
        f"folds, then over organisms. Decoys are labelled in the same ratio. {BANDS}",
    )


def _purity_points(cells: pd.DataFrame, ratio: int, decoys: bool) -> pd.DataFrame:
    cells = select(cells, ratio=ratio)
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
        panel=f"{'Decoys' if decoys else 'True sites'} at 1:{ratio}",
        chance=(ratio if decoys else 1) / (ratio + 1),
    )


def purity(study: Study, cells: pd.DataFrame) -> Iterator[Picture]:
    """Nothing, if no method picked a window."""
    ratios = _some_ratios(study)
    points = pd.concat(_purity_points(cells, n, decoys) for decoys in (False, True) for n in ratios)
    if points.empty:
        return
    figure = line_figure(points, looks(study), len(ratios), "Round", "Share of picks right", False)
    _whole_number_ticks(figure)
    yield finish(
        figure,
        "pseudo_label_purity",
        "Purity of pseudo-labels by round",
        "Of the unlabelled windows that a method picks as true sites or as decoys, the share that "
        "really are, pooled over folds, organisms and neighbouring rounds"
        f"{main_reading_name(study)}. The dotted "
        "line is a random pick, and each panel has its own scale. A line that sinks towards chance "
        "is a method learning from its own mistakes. Without D, each mistake reaches every member.",
    )


def pictures(study: Study) -> Iterator[Picture]:
    cells = cells_under(study, readings(study)[0])
    yield auprc_by_ratio(study, cells)
    yield from auprc_by_labels(study)
    yield from auprc_by_reading(study)
    if len(cells):
        yield from purity(study, cells)
        hardest = select(cells, ratio=cells["ratio"].max())
        yield precision_recall(study, hardest, main_reading_name(study))
