"""The learning curves of the genomes study."""

import pandas as pd

from fewsplice.report.figures.canvas import BLUE, RED, Look, Picture, finish, line_figure
from fewsplice.report.genomes import MEASURES

_LOOKS = {
    f"{site} {measure}": Look(colour, line, marker, f"{site}s, {MEASURES[measure].lower()}")
    for site, colour, marker in (("acceptor", BLUE, "o"), ("donor", RED, "s"))
    for measure, line in (("auprc_genome", "-"), ("auprc", "--"))
}


def learning_curves(cells: pd.DataFrame) -> Picture:
    genes = cells.sort_values("amount")["genes"].unique().tolist()
    values = cells.melt(["species", "genes", "site"], ["auprc_genome", "auprc"], "measure")
    values = values.assign(
        panel=values["species"],
        method=values["site"] + " " + values["measure"],
        x=values["genes"].map(genes.index),
    )
    points = values.groupby(["panel", "method", "x"], sort=False)["value"].agg(
        y="mean", error="sem"
    )
    columns = 2 if cells["species"].nunique() == 4 else 3
    figure = line_figure(points.reset_index(), _LOOKS, columns, "Labelled genes", "auPRC")
    for axes in figure.axes:
        axes.set_xticks(range(len(genes)), genes)
    return finish(
        figure,
        "genome_learning_curves",
        "auPRC against labelled genes",
        "On held-out blocks of each genome. Bands are one standard error over the draws of genes.",
    )
