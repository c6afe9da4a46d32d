"""Sequence logos of each data set's true sites."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, BboxTransformFrom
from scipy.special import entr

from fewsplice.dna import BASES, SITE_COLUMN
from fewsplice.report.figures.canvas import BLUE, GREEN, ORANGE, RED, Picture, finish, panel_grid
from fewsplice.report.study import Record
from fewsplice.report.wording import species

_COLOURS = (GREEN, BLUE, ORANGE, RED)
# Bases shown before and after the junction, which follows AG and precedes GT.
_SHOWN = {"acceptor": (30, 10), "donor": (10, 30)}
_JUNCTION = {"acceptor": SITE_COLUMN["acceptor"] + 2, "donor": SITE_COLUMN["donor"]}


def letter_heights(frequencies: np.ndarray) -> np.ndarray:
    """Each base's share of its position's information, in bits."""
    return frequencies * (2 - entr(frequencies).sum(axis=1, keepdims=True) / np.log(2))


@cache
def _unit_letter(base: str) -> Path:
    outline = TextPath((0, 0), base, prop=FontProperties(family="DejaVu Sans", weight="bold"))
    return outline.transformed(BboxTransformFrom(outline.get_extents()))


def draw_logo(axes: Axes, frequencies: np.ndarray, before: int) -> None:
    """`frequencies` has a row for each position, of which `before` precede the junction."""
    after = len(frequencies) - before
    letters, colours = [], []
    for offset, heights in enumerate(letter_heights(frequencies), -before):
        order = np.argsort(heights)
        for code, top in zip(order, np.cumsum(heights[order]), strict=True):
            place = (
                Affine2D().scale(0.9, heights[code]).translate(offset + 0.05, top - heights[code])
            )
            letters.append(_unit_letter(BASES[code]).transformed(place))
            colours.append(_COLOURS[code])
    axes.add_collection(PathCollection(letters, facecolors=colours, linewidths=0), autolim=False)
    axes.axvline(0, color="0.5", linewidth=0.6, linestyle=":")
    # There is no position 0: the junction lies between -1 and +1.
    ticks = [n for n in range(-before, after + 1) if n and (n % 5 == 0 or abs(n) == 1)]
    axes.set_xticks(
        [n - np.sign(n) / 2 for n in ticks], [f"{n:+}".replace("-", "−") for n in ticks]
    )
    axes.set(xlim=(-before, after), ylim=(0, 2), yticks=[0, 1, 2], ylabel="Bits")


def logos(datasets: dict[str, Record]) -> Picture:
    figure, all_axes = panel_grid(len(datasets), 1, 1.1, 0.25)
    for axes, (name, dataset) in zip(all_axes, datasets.items(), strict=True):
        junction, (before, after) = _JUNCTION[dataset["site"]], _SHOWN[dataset["site"]]
        frequencies = np.array(dataset["base_frequencies"]["true_sites"])
        draw_logo(axes, frequencies[junction - before : junction + after], before)
        sites = f"{dataset['true_sites']:,} {dataset['site']}s"
        axes.set_title(f"{species(name)}: {sites}", loc="left")
    sides = "intron | exon" if dataset["site"] == "acceptor" else "exon | intron"
    all_axes[-1].set_xlabel(f"Position from the junction ({sides})")
    return finish(
        figure,
        "sequence_logos",
        "Sequence logos of the true sites",
        "A stack's height is its position's information against equal base frequencies, and each "
        "letter's share of it is that base's frequency.",
    )
