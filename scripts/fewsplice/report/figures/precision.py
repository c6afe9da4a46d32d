"""Precision-recall curves, for either study."""

from collections.abc import Iterable

import numpy as np

from fewsplice.learners.metrics import RECALL_GRID
from fewsplice.report.caveats import data_label
from fewsplice.report.figures.canvas import LinePanel, Picture, finish, legend_name, line_figure
from fewsplice.report.study import Key, Study
from fewsplice.report.wording import species


def _panel(study: Study, organism: str, keys: Iterable[Key]) -> LinePanel:
    return LinePanel(
        species(organism),
        {
            legend_name(study, key[-1]): (
                RECALL_GRID,
                np.mean([cell["precision"] for cell in study.groups[key]], axis=0),
            )
            for key in keys
        },
    )


def precision_recall(study: Study, keys: dict[str, list[Key]], where: str, setting: str) -> Picture:
    """One panel for each organism in `keys`; `where` and `setting` say which cells those are."""
    panels = [_panel(study, organism, found) for organism, found in keys.items() if found]
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    figure = line_figure(study, panels, columns, "Recall", "Precision")
    for axes in figure.axes:
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    return finish(
        figure,
        f"precision_recall_{study.name}",
        f"Precision against recall {where}, on {data_label(study)}",
        f"Precision at each recall, as the mean over folds ({setting}).",
    )
