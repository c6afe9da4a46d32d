"""The third study: `train` on a number of genes, judged on held-out blocks of the same genome."""

import pandas as pd

from fewsplice.report.caveats import data_kind, gap_notes
from fewsplice.report.study import Record
from fewsplice.report.table import FAILED, Cell, Panel, Table, row_of
from fewsplice.report.wording import listed, span, species

SITES = ("acceptor", "donor")
MEASURES = {
    "auprc_genome": "All candidates",
    "auprc": "Within transcripts",
    "auprc_noncoding": "UTR and non-coding",
    "trust": "Expected by train",
}
COLUMNS = ["organism", "genes", "draw", "site", "true_sites", "auprc", "auprc_genome"]
COLUMNS += ["auprc_noncoding", "trust", "network", "data", "failed"]
_CAPTION = (
    "The auPRC of a model trained on that many genes, as acceptors / donors, on blocks of the "
    "genome whose labels it never saw. Each value is the mean over the draws of genes. Network "
    "counts the draws in which train chose to use its network."
)


def tidy(gathered: Record) -> pd.DataFrame:
    """A row for each cell and kind of site."""
    rows = [
        cell | {"site": site} | cell.get(site, {}) for cell in gathered["cells"] for site in SITES
    ]
    cells = pd.DataFrame(rows).reindex(columns=[*COLUMNS, "skipped"])
    cells = cells.astype(dict.fromkeys(MEASURES, float) | {"true_sites": "Int64", "genes": str})
    return cells.assign(
        network=cells["network"].astype("boolean"),
        data=data_kind(gathered["datasets"]),
        species=cells["organism"].map(species),
        place=cells["genes"] + " genes",
        method="train",
        amount=pd.to_numeric(cells["genes"].replace("all", "inf")),
    )


def attempted(cells: pd.DataFrame) -> pd.DataFrame:
    return cells[cells["skipped"].isna()]


def scored(cells: pd.DataFrame) -> pd.DataFrame:
    """Without the points at which any draw failed."""
    cells = attempted(cells)
    return cells[cells.groupby(["organism", "genes"])["failed"].transform("count") == 0]


def _both_sites(draws: pd.DataFrame, measure: str) -> str:
    means = draws.groupby("site")[measure].mean()
    return " / ".join("–" if pd.isna(means[site]) else f"{means[site]:.3f}" for site in SITES)


def _row(genes: str, draws: pd.DataFrame) -> list[Cell]:
    if draws["failed"].notna().any():
        return [Cell(genes), *[FAILED] * (len(MEASURES) + 1)]
    network = draws.groupby("draw")["network"].first()
    values = (_both_sites(draws, measure) for measure in MEASURES)
    return row_of(genes, *values, f"{network.sum()} of {len(network)}")


def table(cells: pd.DataFrame) -> Table:
    panels = []
    for name, found in attempted(cells).groupby("species", sort=False):
        by_genes = found.sort_values("amount").groupby("genes", sort=False)
        panels.append(Panel(name, [_row(genes, draws) for genes, draws in by_genes]))
    header = row_of("Genes", *MEASURES.values(), "Network")
    notes = gap_notes(cells.drop_duplicates(["organism", "genes", "draw"]))
    return Table(
        "Accuracy by number of labelled genes", header, panels, _CAPTION, warnings(cells) + notes
    )


def warnings(cells: pd.DataFrame) -> list[str]:
    simulated = (cells["data"] == "simulated").any()
    return (
        ["Some genomes are simulated: their values say nothing of real ones."] if simulated else []
    )


def finding(cells: pd.DataFrame) -> str:
    """The fewest and the most genes, among all candidates."""
    means = cells.groupby(["amount", "place", "organism"])["auprc_genome"].mean()
    spans = [
        f"{span(values, '.3f')} with {place}"
        for (_, place), values in means.groupby(["amount", "place"])
    ]
    return (
        "Genomes. Among all candidates of the held-out blocks, the auPRC of train's model (the "
        f"mean of acceptors and donors, by genome) is {listed(spans[:1] + spans[-1:])}."
    )
