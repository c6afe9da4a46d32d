"""The accuracy benchmark's figures: a row for each kind of site, a column for each organism."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve

from fewsplice.annotate.evaluate import HeldOutSites
from fewsplice.dna import SITE_KINDS

Draws = dict[str, dict[str, dict[int, list[HeldOutSites]]]]

BLUE, ORANGE = "#0072B2", "#D55E00"


@contextmanager
def _panels(draws: Draws, path: Path, **labels: str) -> Iterator[list[tuple[Axes, str, str]]]:
    figure = Figure(figsize=(2.7 * len(draws), 5.8), layout="constrained")
    grid = figure.subplots(len(SITE_KINDS), len(draws), sharex=True, sharey=True, squeeze=False)
    panels = [
        (grid[row, column], organism, kind)
        for row, kind in enumerate(SITE_KINDS)
        for column, organism in enumerate(draws)
    ]
    yield panels
    for axes, organism, kind in panels:
        axes.set(title=f"{organism.capitalize().replace('_', '. ')}, {kind}s", **labels)
        axes.spines[["top", "right"]].set_visible(False)
        axes.label_outer()
    handles, names = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)


def draw_learning_curves(
    draws: Draws, baselines: dict[str, dict[str, dict[str, float]]], path: Path
) -> None:
    curves = [("auprc", "within transcripts", BLUE), ("auprc_genome", "all candidates", ORANGE)]
    with _panels(draws, path, xlabel="multi-exon training genes", ylabel="auPRC") as panels:
        for axes, organism, kind in panels:
            by_size = draws[organism][kind]
            for metric, label, colour in curves:
                areas = {n: [getattr(sites, metric) for sites in own] for n, own in by_size.items()}
                means = [np.mean(own) for own in areas.values()]
                axes.semilogx(list(areas), means, color=colour, label=f"fewsplice, {label}")
                for size, own in areas.items():
                    axes.plot([size] * len(own), own, ".", color=colour)
            for (name, area), style in zip(baselines[organism][kind].items(), ":-", strict=True):
                label = f"{name} on all genes, within transcripts"
                axes.axhline(area, color="grey", linestyle=style, linewidth=1, label=label)
            axes.xaxis.set_major_formatter("{x:,.0f}")


def draw_reliability(draws: Draws, path: Path) -> None:
    labels = {"xlabel": "predicted probability", "ylabel": "share that are annotated sites"}
    with _panels(draws, path, **labels) as panels:
        for axes, organism, kind in panels:
            by_size = draws[organism][kind]
            axes.plot([0, 1], [0, 1], color="grey", linestyle=":", linewidth=1)
            for size, label, style in (
                (10, "10 genes (a line a draw)", {"color": ORANGE, "linewidth": 0.8}),
                (max(by_size), "all genes", {"color": BLUE, "marker": "."}),
            ):
                for draw, sites in enumerate(by_size[size]):
                    observed, predicted = calibration_curve(
                        sites.true, sites.probabilities, n_bins=10
                    )
                    axes.plot(predicted, observed, label=None if draw else label, **style)
