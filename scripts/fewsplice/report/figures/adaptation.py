"""Figures of the domain-adaptation study."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter

from fewsplice.protocol.adaptation import OWN_FEATURES
from fewsplice.report.figures.canvas import (
    BANDS,
    RED,
    Picture,
    finish,
    line_figure,
    looks,
    mean_points,
    panel_grid,
)
from fewsplice.report.figures.precision import precision_recall
from fewsplice.report.study import FOLD, Study, select
from fewsplice.report.wording import species


def _by_features(study: Study) -> dict[str, pd.DataFrame]:
    """A method with features of its own is shown beside every feature set."""
    cells = study.cells
    names = [name for name in cells["features"].unique() if name != OWN_FEATURES] or [OWN_FEATURES]
    return {name: cells[cells["features"].isin([name, OWN_FEATURES])] for name in names}


def learning_curves(study: Study) -> Picture:
    cells = pd.concat(
        found.assign(panel=found["species"] + f"\n{features}", auprc=100 * found["auprc"])
        for features, found in _by_features(study).items()
    )
    points = mean_points(cells, "size")
    columns, sizes = min(len(study.values("organism")), 4), study.values("size")
    figure = line_figure(points, looks(study), columns, "Labelled windows", "auPRC (%)")
    for axes in figure.axes:
        axes.set_xscale("log")
        axes.set_xlim(sizes[0] / 1.2, sizes[-1] * 1.2)
        axes.set_xticks(sizes, list(map(EngFormatter(sep=""), sizes)))
        axes.minorticks_off()
    return finish(
        figure,
        "learning_curves",
        "auPRC against labelled target windows",
        "After the thesis's Figure 5.21: the mean over folds, by target and feature set, with "
        f"{species(study.config['source'])} as the source. {BANDS}",
    )


def _draw_grid(axes: Axes, points: pd.DataFrame) -> None:
    best = points.groupby([*FOLD, "beta", "alpha"], as_index=False)["auprc"].max()
    grid = 100 * best.pivot_table("auprc", "beta", "alpha")
    means, betas, alphas = grid.to_numpy(), grid.index, grid.columns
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


def _has_both(grid: list[dict]) -> bool:
    return bool(grid) and {"alpha", "beta"} <= grid[0]["settings"].keys()


def alpha_beta_grid(study: Study) -> Iterator[Picture]:
    """Nothing, if no method searched both settings."""
    searched = study.cells[study.cells["grid"].map(_has_both)]
    if searched.empty:
        return
    first = searched.loc[(searched["method"] == "em_lr_both").idxmax()]
    features, method = first["features"], first["method"]
    cells = select(searched, features=features, method=method).explode("grid", ignore_index=True)
    tried = pd.DataFrame(point["settings"] | {"auprc": point["auprc"]} for point in cells["grid"])
    points = cells[["organism", "place", "size", *FOLD]].join(tried)
    sizes = points.groupby("organism")["size"]
    ends = pd.concat(points[points["size"] == sizes.transform(end)] for end in ("min", "max"))
    panels = ends.groupby(["organism", "place"], sort=False)
    figure, all_axes = panel_grid(len(panels), max(2, min(len(sizes), 4)), 1.9, 0.1)
    for axes, ((target, place), found) in zip(all_axes, panels, strict=True):
        _draw_grid(axes, found)
        axes.set_title(f"{species(target)}\n{place}")
    yield finish(
        figure,
        "alpha_beta_grid",
        f"The α-β grid of {method}",
        f"After the thesis's Figure 5.20: validation auPRC in percent with {features} features, at "
        "each target's fewest and most labels. α weighs the labelled target, and β is how fast the "
        "unlabelled target replaces the source. Each square is the best over the share of source "
        "features kept, then the mean over folds. The best square is outlined, and each panel has "
        "its own colour scale.",
    )


def pictures(study: Study) -> Iterator[Picture]:
    yield learning_curves(study)
    yield from alpha_beta_grid(study)
    features, cells = next(iter(_by_features(study).items()))
    fewest = select(cells, size=cells["size"].min())
    yield precision_recall(study, fewest, f" ({features} features)")
