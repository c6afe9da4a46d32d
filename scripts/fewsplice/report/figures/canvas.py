"""What all figures share: size, type, panels, each method's look, and the files."""

import io
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from fewsplice.protocol.statistics import estimate
from fewsplice.report.caveats import method_mark
from fewsplice.report.readings import roles
from fewsplice.report.study import FOLD, Study

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLACK, GREY, ORANGE, SKY = "#000000", "#777777", "#E69F00", "#56B4E9"
GREEN, BLUE, RED, PURPLE = "#009E73", "#0072B2", "#D55E00", "#CC79A7"
PAGE_INCHES = 7.2
_LEGEND_LETTERS = 120  # about as many as fit across the page
BANDS = "Bands are one standard error, corrected for folds that share training data."

# Colour, line and marker. Among the ensembles, colour is the variant and dashes are self-training.
_LOOKS = {
    "LBE": (BLACK, "-", "x"),
    "CTEO": (ORANGE, "-", "o"),
    "STEO": (ORANGE, "--", "s"),
    "CTEP": (SKY, "-", "^"),
    "STEP": (SKY, "--", "v"),
    "CTEOD": (RED, "-", "D"),
    "STEOD": (RED, "--", "P"),
    "CTEPD": (BLUE, "-", "<"),
    "STEPD": (BLUE, "--", ">"),
    "lr_source": (BLACK, "--", "+"),
    "lr_target": (BLACK, "-", "x"),
    "da_lr_mix": (BLUE, "-", "o"),
    "da_lr_prior": (SKY, "--", "s"),
    "em_lr_soft": (ORANGE, "--", "^"),
    "em_lr_hard": (ORANGE, ":", "v"),
    "em_lr_both": (RED, "-", "D"),
    "da_nb": (PURPLE, "-", "<"),
    "da_svm": (GREY, "--", ">"),
    "motif_em": (GREEN, "-", "*"),
}
_SPARE_LOOKS = [
    (colour, line, marker)
    for line, marker in (("-.", "h"), (":", "X"), ("--", "d"))
    for colour in (PURPLE, GREY, GREEN)
]
_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.labelsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.hashsalt": "fewsplice",  # the same bytes for the same cells
    "text.parse_math": False,  # a dollar sign in a name is text
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
}


@dataclass(frozen=True)
class Picture:
    """A finished figure. `name` is its files' stem. They leave the title to the caption.

    With no name it is only for a page, which needs only the SVG.
    """

    name: str
    title: str
    caption: str
    files: dict[str, bytes]  # by suffix


class Look(NamedTuple):
    colour: str
    line: str
    marker: str
    legend: str


def house_style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_SETTINGS)


def looks(study: Study) -> dict[str, Look]:
    """By method. One look serves a paper's method under all readings, which get separate panels."""
    found = {name: Look(*look, name) for name, look in _LOOKS.items()}
    spare, role_of = cycle(_SPARE_LOOKS), roles(study)
    for name in study.methods:
        role = role_of.get(name, name)
        legend = f"{role} {method_mark(study, name)}".rstrip()
        found[name] = Look(*(_LOOKS.get(role) or next(spare)), legend)
    return found


def mean_points(cells: pd.DataFrame, x: str) -> pd.DataFrame:
    """By `panel`, method and `x`: the mean auPRC over folds and organisms, and its error."""
    by = ["panel", "method", "x"]
    # Two budgets can give the same number of labels, and then share a point.
    folds = cells.assign(x=cells[x]).groupby([*by, "organism", *FOLD], sort=False)
    cells = folds[["auprc", "test_share"]].mean().reset_index()
    organisms = cells.groupby([*by, *FOLD])["auprc"].transform("size")
    points = estimate(cells.assign(value=cells["auprc"] / organisms), by)
    # One fold, as of a published value, has an infinite error and gets no band.
    return points.rename(columns={"effect": "y"}).replace(np.inf, np.nan).reset_index()


def panel_grid(
    count: int, columns: int, panel_inches: float, margin_inches: float
) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(PAGE_INCHES, rows * panel_inches + margin_inches))
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def line_figure(
    points: pd.DataFrame,
    look_of: dict[str, Look],
    columns: int,
    x_label: str,
    y_label: str,
    one_scale: bool = True,
) -> Figure:
    """A line of `x` and `y` for each `method` in each `panel`, by default on one y scale from 0."""
    panels = points.groupby("panel", sort=False)
    columns = min(columns, len(panels))
    figure, all_axes = panel_grid(len(panels), columns, max(1.7, 2.7 - len(panels) / 10), 0.6)
    handles: dict[str, Line2D] = {}
    for index, (axes, (title, panel)) in enumerate(zip(all_axes, panels, strict=True)):
        for method, found in panel.sort_values("x").groupby("method", sort=False):
            colour, line, marker, name = look_of[method]
            if "error" in found:
                low, high = found["y"] - found["error"], found["y"] + found["error"]
                axes.fill_between(found["x"], low, high, color=colour, alpha=0.12, linewidth=0)
            (handles[name],) = axes.plot(found["x"], found["y"], c=colour, ls=line, marker=marker)
            handles[name].set_markevery(1 + len(found) // 14 * 3)
            handles[name].set_zorder(3 if colour == BLACK else 2)  # baselines stay in sight
        if "chance" in panel:
            axes.axhline(panel["chance"].iloc[0], color=GREY, linestyle=":")
        axes.set_title(title)
        axes.grid(axis="y", color="0.92", linewidth=0.6)
        axes.tick_params(labelleft=index % columns == 0 or not one_scale)
        if index % columns == 0:
            axes.set_ylabel(y_label)
        if index + columns >= len(panels):
            axes.set_xlabel(x_label)
    if one_scale:
        top = max(axes.dataLim.y1 for axes in all_axes)
        for axes in all_axes:
            axes.set_ylim(0, 1.04 * top or 1)
    names = list(dict.fromkeys(look.legend for look in look_of.values() if look.legend in handles))
    lines = [handles[name] for name in names]
    across = int(np.clip(_LEGEND_LETTERS // (max(map(len, names)) + 8), 1, 5))
    figure.legend(lines, names, loc="outside lower center", ncols=across, handlelength=2.8)
    return figure


def finish(figure: Figure, name: str, title: str, caption: str) -> Picture:
    # Without dates, the same cells give the same bytes.
    metadata: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
    # Laid out once: a figure with a layout engine is drawn twice for each file.
    ConstrainedLayoutEngine().execute(figure)
    files = {}
    for suffix in metadata if name else ["svg"]:
        content = io.BytesIO()
        figure.savefig(content, format=suffix, dpi=200, metadata=metadata[suffix])
        files[suffix] = content.getvalue()
    return Picture(name, title, caption, files)
