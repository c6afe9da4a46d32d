"""Figures of the domain-adaptation study."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter

from fewsplice.report.caveats import data_label
from fewsplice.report.figures.canvas import (
    RED,
    LinePanel,
    Picture,
    finish,
    legend_name,
    line_figure,
    panel_grid,
)
from fewsplice.report.figures.precision import precision_recall
from fewsplice.report.study import OWN_FEATURES, Key, Record, Study
from fewsplice.report.wording import species


def _feature_sets(study: Study) -> list[str]:
    return [name for name in study.axis("features") if name != OWN_FEATURES] or [OWN_FEATURES]


def _keys(study: Study, features: str, **where: object) -> list[Key]:
    """A method with features of its own is shown beside every feature set."""
    return [key for key in study.keys(**where) if key[1] in (features, OWN_FEATURES)]


def _learning_panel(study: Study, target: str, features: str) -> LinePanel:
    lines: dict[str, tuple[list[int], list[float]]] = {}
    for key in sorted(_keys(study, features, target=target), key=lambda key: key[2]):
        sizes, means = lines.setdefault(legend_name(study, key[-1]), ([], []))
        sizes.append(key[2])
        means.append(100 * study.auprc[key].mean())
    return LinePanel(f"{species(target)}\n{features}", lines)


def learning_curves(study: Study) -> Picture:
    targets, sizes = study.axis("target"), study.axis("size")
    panels = [_learning_panel(study, t, name) for name in _feature_sets(study) for t in targets]
    columns = min(len(targets), 4)
    figure = line_figure(study, panels, columns, "Labelled windows", "auPRC (%)")
    for axes in figure.axes:
        axes.set_xscale("log")
        axes.set_xlim(sizes[0] / 1.2, sizes[-1] * 1.2)
        axes.set_xticks(sizes, list(map(EngFormatter(sep=""), sizes)))
        axes.minorticks_off()
    return finish(
        figure,
        "learning_curves",
        f"auPRC against labelled target windows, on {data_label(study)}",
        "After the thesis's Figure 5.21: the mean over folds, by target and feature set, with "
        f"{species(study.config['source'])} as the source. The deviations are in Table 5.4.",
    )


def _draw_grid(axes: Axes, folds: list[Record]) -> None:
    points = [point["settings"] for point in folds[0]["grid"]]
    alphas, betas = (sorted({point[name] for point in points}) for name in ("alpha", "beta"))
    best = np.zeros((len(folds), len(betas), len(alphas)))
    for fold, cell in enumerate(folds):
        for point in cell["grid"]:
            row, column = point["settings"]["beta"], point["settings"]["alpha"]
            at = fold, betas.index(row), alphas.index(column)
            best[at] = max(best[at], 100 * point["auprc"])
    means = best.mean(axis=0)
    # At least one point of range, so that colour does not dramatise a flat grid.
    low = min(means.min(), means.max() - 1)
    axes.pcolormesh(means, cmap="Blues", vmin=low, vmax=means.max())
    for (row, column), value in np.ndenumerate(means):
        ink = "white" if value - low > 0.6 * (means.max() - low) else "black"
        axes.text(column + 0.5, row + 0.5, f"{value:.1f}", ha="center", va="center", c=ink, size=7)
    row, column = np.argwhere(means == means.max())[0]
    axes.add_patch(Rectangle((column, row), 1, 1, fill=False, ec=RED, lw=1.6, clip_on=False))
    axes.set_xticks(np.arange(len(alphas)) + 0.5, map(str, alphas))
    axes.set_yticks(np.arange(len(betas)) + 0.5, map(str, betas))
    axes.set(xlabel="α", ylabel="β")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def alpha_beta_grid(study: Study) -> Iterator[Picture]:
    """Nothing, if no method searched both settings."""
    searched = [
        key
        for key, (cell, *_) in study.groups.items()
        if cell["grid"] and {"alpha", "beta"} <= set(cell["grid"][0]["settings"])
    ]
    if not searched:
        return
    _, features, _, method = min(searched, key=lambda key: study.roles.get(key[-1]) != "em_lr_both")
    shown = [key for key in study.keys(features=features, method=method) if key in searched]
    targets = dict.fromkeys(key[0] for key in shown)
    by_target = [sorted(key for key in shown if key[0] == target) for target in targets]
    ends = (0, -1) if len(shown) > len(targets) else (0,)
    keys = [found[end] for end in ends for found in by_target]
    figure, all_axes = panel_grid(len(keys), max(2, min(len(by_target), 4)), 1.9, 0.3)
    for axes, key in zip(all_axes, keys, strict=True):
        _draw_grid(axes, study.groups[key])
        axes.set_title(f"{species(key[0])}\n{key[2]:,} labels")
    yield finish(
        figure,
        "alpha_beta_grid",
        f"The α-β grid of {method}, on {data_label(study)}",
        f"After the thesis's Figure 5.20: validation auPRC in percent with {features} features, at "
        "each target's fewest and most labels. α weighs the labelled target, and β is how fast the "
        "unlabelled target replaces the source. Each square is the best over the share of source "
        "features kept, then the mean over folds. The best square is outlined, and each panel has "
        "its own colour scale.",
    )


def pictures(study: Study) -> Iterator[Picture]:
    yield learning_curves(study)
    yield from alpha_beta_grid(study)
    features, size = _feature_sets(study)[0], study.axis("size")[0]
    keys = {name: _keys(study, features, target=name, size=size) for name in study.axis("target")}
    yield precision_recall(study, keys, f"with {size:,} labels", f"{features} features")
