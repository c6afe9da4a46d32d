"""Figures of the ensembles study."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fewsplice.report.caveats import data_label
from fewsplice.report.figures.canvas import LinePanel, Picture, finish, legend_name, line_figure
from fewsplice.report.figures.precision import precision_recall
from fewsplice.report.published import published
from fewsplice.report.study import Study
from fewsplice.report.wording import condition_name, listed, species

# A round has few picks, so consecutive rounds are pooled into at most this many points.
_PURITY_POINTS = 10


def _methods(study: Study, partner: str) -> list[str]:
    """All methods but the paper's under the other reading of `partner`."""
    return [
        name
        for name in study.axis("method")
        if name not in study.roles or study.partner(name) in (None, partner)
    ]


def _whole_number_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))


def _ratio_panel(study: Study, title: str, budget: str, partner: str) -> LinePanel:
    lines = {}
    for method in _methods(study, partner):
        ratios = study.axis("ratio", budget=budget, method=method)
        means = [study.mean(budget=budget, ratio=ratio, method=method) for ratio in ratios]
        lines[legend_name(study, method)] = (ratios, means)
    return LinePanel(title, lines)


def auprc_by_ratio(study: Study) -> Picture:
    panels = [_ratio_panel(study, condition_name(*when), *when) for when in study.conditions()]
    theirs = _ratio_panel(published(study.name), "Published (other data)", "stated", "unsure")
    panels.insert(2, theirs)  # at the end of the first row, so that a budget's panels share a row
    columns = min(len(panels), 3)
    figure = line_figure(study, panels, columns, "Decoys per true site", "auPRC")
    for axes in figure.axes:
        axes.set_xlim(left=0)
        _whole_number_ticks(axes)
    return finish(
        figure,
        "auprc_by_ratio",
        f"auPRC against class ratio, on {data_label(study)}",
        f"The mean over folds, then over {listed(map(species, study.axis('organism')))}, beside "
        "the published Table 1. Dashed lines are self-training.",
    )


def _purity_panel(study: Study, budget: str, partner: str, ratio: int, decoys: bool) -> LinePanel:
    lines = {}
    for method in _methods(study, partner):
        picks = [cell["picks"] for cell in study.cells(budget=budget, ratio=ratio, method=method)]
        totals = np.zeros((max(map(len, picks), default=0), 4))
        for by_round in filter(None, picks):
            totals[: len(by_round)] += by_round
        rounds = np.arange(len(totals))
        block = rounds // max(math.ceil(len(rounds) / _PURITY_POINTS), 1)
        picked, right = (np.bincount(block, n) for n in (totals.T[2:] if decoys else totals.T[:2]))
        if len(kept := np.flatnonzero(picked)):
            middles = np.bincount(block, rounds + 1) / np.bincount(block)
            lines[legend_name(study, method)] = (middles[kept], right[kept] / picked[kept])
    title = f"{'Decoys' if decoys else 'True sites'} at 1:{ratio}"
    chance = (ratio if decoys else 1) / (ratio + 1)
    return LinePanel(f"{title}\n{condition_name(budget, partner)}", lines, chance)


def purity(study: Study) -> Iterator[Picture]:
    """Nothing, if no method picked a window."""
    ratios = study.axis("ratio")
    middle = min(ratios, key=lambda ratio: abs(ratio**2 - ratios[0] * ratios[-1]))
    shown = sorted({ratios[0], middle, ratios[-1]})
    conditions = study.conditions()
    rows = [(when, False) for when in conditions] + [(conditions[0], True)]
    panels = [_purity_panel(study, *when, r, decoys) for when, decoys in rows for r in shown]
    if not any(panel.lines for panel in panels):
        return
    figure = line_figure(
        study, panels, len(shown), "Round", "Share of picks right", one_scale=False
    )
    for axes in figure.axes:
        _whole_number_ticks(axes)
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
    budget, partner = study.conditions()[0]
    ratio, methods = study.axis("ratio", budget=budget)[-1], _methods(study, partner)
    keys = {
        name: [k for k in study.keys(budget=budget, organism=name, ratio=ratio) if k[-1] in methods]
        for name in study.axis("organism")
    }
    yield precision_recall(study, keys, f"at 1:{ratio}", condition_name(budget, partner))
