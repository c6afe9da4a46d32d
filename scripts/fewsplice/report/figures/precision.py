"""Precision-recall curves, for either study."""

import pandas as pd

from fewsplice.learners.metrics import RECALL_GRID
from fewsplice.report.figures.canvas import Picture, finish, line_figure, looks
from fewsplice.report.study import Study


def precision_recall(study: Study, cells: pd.DataFrame, setting: str) -> Picture:
    """A panel for each organism in `cells`, of one ratio or size. `setting` ends the caption."""
    curves = pd.DataFrame(cells["precision"].tolist(), cells.index, pd.Index(RECALL_GRID, name="x"))
    means = curves.groupby([cells["species"].rename("panel"), cells["method"]], sort=False).mean()
    points = means.stack().reset_index(name="y")
    columns = 2 if cells["species"].nunique() == 4 else 3
    figure = line_figure(points, looks(study), columns, "Recall", "Precision")
    for axes in figure.axes:
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    return finish(
        figure,
        f"precision_recall_{study.name}",
        f"Precision against recall at {cells['place'].iloc[0]}",
        f"Precision at each recall, as the mean over folds{setting}.",
    )
