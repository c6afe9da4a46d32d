"""Precision-recall curves, for either study."""

import pandas as pd

from fewsplice.learners.metrics import RECALL_GRID
from fewsplice.report.caveats import data_label
from fewsplice.report.figures.canvas import Picture, finish, line_figure
from fewsplice.report.study import Study


def precision_recall(study: Study, cells: pd.DataFrame, setting: str) -> Picture:
    """One panel for each organism in `cells`, which are of one ratio or size and one `setting`."""
    curves = pd.DataFrame(cells["precision"].tolist(), cells.index, pd.Index(RECALL_GRID, name="x"))
    means = curves.groupby([cells["species"].rename("panel"), cells["method"]], sort=False).mean()
    points = means.stack().reset_index(name="y")
    columns = 2 if cells["species"].nunique() == 4 else 3
    figure = line_figure(study, points, columns, "Recall", "Precision")
    for axes in figure.axes:
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    return finish(
        figure,
        f"precision_recall_{study.name}",
        f"Precision against recall at {cells['place'].iloc[0]}, on {data_label(study)}",
        f"Precision at each recall, as the mean over folds ({setting}).",
    )
