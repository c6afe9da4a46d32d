"""The figures of one trained model: its signals, its lengths and its probabilities."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import betaincinv

from fewsplice.genemodel.portrait import Motif, length_at
from fewsplice.report.figures.canvas import BLUE, GREY, PAGE_INCHES, Picture, finish, panel_grid
from fewsplice.report.figures.logos import draw_logo

# In their order along a gene.
_LOGO_ROWS = (("start codon", "donor", "GC donor"), ("branch point", "acceptor"))


def signal_logos(motifs: dict[str, Motif]) -> Picture:
    figure = Figure(figsize=(PAGE_INCHES, 3.2))
    rows = figure.add_gridspec(len(_LOGO_ROWS), 1)
    for number, names in enumerate(_LOGO_ROWS):
        shown = {name: motifs[name] for name in names if name in motifs}
        widths = [len(motif.frequencies) for motif in shown.values()]
        cells = rows[number].subgridspec(1, len(shown), width_ratios=widths)
        for column, (name, motif) in enumerate(shown.items()):
            axes = figure.add_subplot(cells[column])
            draw_logo(axes, motif.frequencies, motif.before)
            axes.set_title(f"{_capitalised(name)}\n{motif.consensus}", loc="left")
    return finish(
        figure,
        "",
        "The signals",
        "A stack's height is its position's information, and a letter's share of it is that base's "
        "frequency in the model. The dotted line, like the bar in the consensus, is at the "
        "junction, or before the A of the branch point or the start codon.",
    )


def length_curves(lengths: dict[str, np.ndarray]) -> Picture:
    figure, all_axes = panel_grid(len(lengths), len(lengths), 1.7, 0.3)
    for axes, (name, chances) in zip(all_axes, lengths.items(), strict=True):
        last = min(max(1000, length_at(chances, 0.99)), len(chances) - 1)
        shown = np.unique(np.geomspace(10, last, 600).astype(int))
        # On a log scale a length's width falls as it grows, so its height must rise.
        heights = chances[shown] * shown
        axes.fill_between(shown, heights, facecolor=(BLUE, 0.2), edgecolor=BLUE)
        median = length_at(chances, 0.5)
        axes.axvline(median, color=GREY, linestyle=":")
        axes.set(xscale="log", xlim=(10, last), ylim=(0, None), yticks=[], xlabel="Bases")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_title(f"{_capitalised(name)}: median {median:,}", loc="left")
    return finish(
        figure,
        "",
        "Lengths within the coding sequence",
        "Equal areas hold equal numbers. The dotted line is the median.",
    )


def measured_reliability(tenths: dict[str, np.ndarray]) -> Picture:
    """Each type of site has a row for each tenth: candidates, expected true ones, true ones."""
    figure, all_axes = panel_grid(len(tenths), 3, 2.1, 0.3)
    for axes, (name, rows) in zip(all_axes, tenths.items(), strict=True):
        candidates, expected, true = rows[rows[:, 0] > 0].T
        # Jeffreys' interval, which has some width where all or none are true.
        low, high = betaincinv(true + 0.5, candidates - true + 0.5, [[0.025], [0.975]])
        axes.plot([0, 1], [0, 1], color=GREY, linestyle=":")
        axes.vlines(expected / candidates, low, high, color=BLUE, alpha=0.4)
        axes.plot(expected / candidates, true / candidates, "o", color=BLUE, clip_on=False)
        axes.set_ylim(0, 1)
        _label(axes, f"{name}: {true.sum():,.0f} held out")
    all_axes[0].set_ylabel("Share that are annotated")
    return finish(
        figure,
        "",
        "Reliability, measured on held-out genes",
        "A point is the candidates in one tenth of probability, with a 95% interval. On the dotted "
        "line the probabilities are right. These genes were kept out of the fit, but they did set "
        "the calibration, so other genes may agree less well. A candidate inside a gene is a "
        "little likelier to be true than one anywhere in the genome.",
    )


def expected_reliability(tenths: dict[str, np.ndarray]) -> Picture:
    figure, all_axes = panel_grid(len(tenths), 3, 1.8, 0.3)
    for axes, (name, rows) in zip(all_axes, tenths.items(), strict=True):
        shares = rows[:, 1] / max(rows[:, 1].sum(), 1e-9)
        axes.bar(np.arange(10) / 10 + 0.05, shares, width=0.09, color=GREY)
        axes.set_ylim(0, 1)
        _label(axes, name)
    all_axes[0].set_ylabel("Expected share of true sites")
    return finish(
        figure,
        "",
        "How sure the model is: expected, not measured",
        "This shows only what the model expects, and no label has checked it. A bar is the share "
        "of the genome's true sites that would lie in that tenth if the probabilities were right.",
    )


def _label(axes: Axes, title: str) -> None:
    axes.set(xlim=(0, 1), xlabel="Probability")
    axes.set_title(_capitalised(title), loc="left")


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
