"""What all figures share: size, type, panels, each method's look, and the files."""

import io
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from fewsplice.report.caveats import method_mark
from fewsplice.report.study import Study

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLACK, GREY, ORANGE, SKY = "#000000", "#777777", "#E69F00", "#56B4E9"
GREEN, BLUE, RED, PURPLE = "#009E73", "#0072B2", "#D55E00", "#CC79A7"
PAGE_INCHES = 7.2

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
    "figure.titlesize": 9,
    "figure.titleweight": "bold",
    "figure.labelsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.2,
    "svg.hashsalt": "fewsplice",  # the same bytes for the same cells
    "text.parse_math": False,  # a dollar sign in a name is text
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
}


@dataclass(frozen=True)
class Picture:
    """A finished figure. `name` is its files' stem."""

    name: str
    title: str
    caption: str
    svg: bytes
    png: bytes


class LinePanel(NamedTuple):
    """`lines` maps a legend entry to its x and y values; `chance` is drawn as a dotted level."""

    title: str
    lines: Mapping[str, tuple[ArrayLike, ArrayLike]]
    chance: float | None = None


def house_style() -> AbstractContextManager[None]:
    return matplotlib.rc_context(_SETTINGS)


def legend_name(study: Study, method: str) -> str:
    """One entry serves a method under both readings of `partner`, which get separate panels."""
    return study.roles.get(method) or f"{method} {method_mark(study, method)}".rstrip()


def looks(study: Study) -> dict[str, tuple[str, str, str]]:
    spare = cycle(_SPARE_LOOKS)
    return {
        legend_name(study, method): _LOOKS.get(study.roles.get(method) or method) or next(spare)
        for method in study.axis("method")
    }


def panel_grid(
    count: int, columns: int, panel_inches: float, margin_inches: float
) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(
        figsize=(PAGE_INCHES, rows * panel_inches + margin_inches), layout="constrained"
    )
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def line_figure(
    study: Study,
    panels: Sequence[LinePanel],
    columns: int,
    x_label: str,
    y_label: str,
    one_scale: bool = True,
) -> Figure:
    """Panels with one legend below, by default on one y scale from 0."""
    figure, all_axes = panel_grid(len(panels), columns, max(1.7, 2.7 - len(panels) / 10), 0.9)
    look_of = dict(_LOOKS) | looks(study)
    handles: dict[str, Line2D] = {}
    for index, (axes, panel) in enumerate(zip(all_axes, panels, strict=True)):
        for name, (x, y) in panel.lines.items():
            colour, line, marker = look_of[name]
            (handles[name],) = axes.plot(x, y, color=colour, linestyle=line, marker=marker)
            handles[name].set_markevery(1 + np.size(x) // 14 * 3)
            handles[name].set_zorder(3 if colour == BLACK else 2)  # baselines stay in sight
        if panel.chance is not None:
            axes.axhline(panel.chance, color=GREY, linestyle=":")
        axes.set_title(panel.title)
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
    names = [name for name in look_of if name in handles]
    lines = [handles[name] for name in names]
    figure.legend(lines, names, loc="outside lower center", ncols=5, handlelength=2.8)
    return figure


def finish(figure: Figure, name: str, title: str, caption: str) -> Picture:
    figure.suptitle(title)
    png, svg = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=200)
    figure.set_layout_engine("none")  # laid out once: that is most of the cost
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture(name, title, caption, svg.getvalue(), png.getvalue())
