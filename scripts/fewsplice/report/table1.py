"""Table 1: the ensembles' mean auPRC by class ratio, tested against LBE."""

from dataclasses import replace

import pandas as pd

from fewsplice.protocol.statistics import LEVEL, estimate, p_value
from fewsplice.report.caveats import data_label, data_notes, method_mark, method_notes
from fewsplice.report.claims.verdict import paired
from fewsplice.report.published import beside, compared
from fewsplice.report.readings import roles
from fewsplice.report.study import Study, select
from fewsplice.report.table import FAILED, Cell, Panel, Table, pivoted
from fewsplice.report.wording import listed, span, species

TOPIC = "Semi-supervised ensembles"
GLOSSARY = (
    "LBE is the supervised baseline. In the other names, CT is co-training and ST self-training; "
    "EO picks both classes from the unlabelled data and EP true sites only; with D, only the "
    "member that picked a window learns from it."
)
DECIMALS = 4
COLUMNS = ["budget", "ratio", "method", "auprc", "significant_organisms", "organisms", "data"]
COLUMNS += ["failed_cells"]
CELL_COLUMNS = ["budget", "organism", "ratio", "fold", "method", "auprc", "labelled_true_sites"]
CELL_COLUMNS += ["data", "repeat", "auprc_trapezoid_labels", "auprc_trapezoid_posteriors", "failed"]
_MARKS_OF_FIVE = {5: "*", 4: "†", 3: "◇"}


def _entries(study: Study, cells: pd.DataFrame) -> pd.DataFrame:
    """The mean over folds, then over organisms; and in how many of them it differs from LBE."""
    entry = study.design.entry
    is_baseline = cells["method"].map(roles(study).get) == "LBE"
    scores = cells.assign(value=cells["auprc"])
    pairs = paired(scores[~is_baseline], scores[is_baseline], "method")
    differences = pairs.assign(value=pairs["value"] - pairs["second"])
    if study.repeats == 1:  # the paper's plain test, which enough repeats would make find anything
        differences["test_share"] = 0
    significant = p_value(estimate(differences, study.names)) < LEVEL

    by_organism = cells.groupby(study.names)["auprc"].mean()
    entries = by_organism.groupby(entry).agg(auprc="mean", organisms="size")
    entries["significant_organisms"] = significant.groupby(entry).sum()
    return study.with_gaps(entries).astype({"significant_organisms": "Int64", "organisms": "Int64"})


def summary(study: Study) -> pd.DataFrame:
    return _entries(study, study.cells)


def by_fold(study: Study) -> pd.DataFrame:
    return study.attempted.astype({"labelled_true_sites": "Int64"})


def _mark(significant: int, organisms: int) -> str:
    if pd.isna(significant):
        return ""
    return _MARKS_OF_FIVE.get(significant, "") if organisms == 5 else f"{significant}/{organisms}"


def table(study: Study, with_published: bool = False, **where: str) -> Table:
    """The paper's layout, one panel a budget. `where` may name one organism."""
    cells, methods = select(study.cells, **where), study.values("method")
    entries = beside(study, _entries(study, cells))
    baseline = entries["auprc"].where(entries["method"].map(roles(study).get) == "LBE")
    entries["bar"] = baseline.groupby([entries["budget"], entries["ratio"]]).transform("max")
    entries["cell"] = [
        FAILED
        if entry.failed_cells
        else Cell(
            f"{entry.auprc:.3f}",
            bold=round(entry.auprc, 3) > round(entry.bar, 3),
            mark=_mark(entry.significant_organisms, entry.organisms),
            details=compared(entry.auprc, entry.published, 3) if with_published else [],
        )
        for entry in entries.itertuples()
    ]
    panels = []
    for budget, found in entries.groupby("budget", sort=False):
        rows = pivoted(found, ["ratio"], "method", methods)
        labelled = [[Cell(f"1:{ratio}"), *row] for ratio, row in rows.items()]
        panels.append(Panel(f"Label budget: {budget}", labelled))
    return Table(
        f"{TOPIC} on {data_label(study)}",
        [Cell("Ratio"), *(Cell(name, mark=method_mark(study, name)) for name in methods)],
        panels,
        _caption(study, select(study.attempted, **where)["species"].unique().tolist(), entries),
        [*data_notes(study), *protocol_notes(study), *method_notes(study)],
    )


def further_tables(study: Study) -> dict[str, Table]:
    return {
        f"{species(name)} alone": replace(table(study, organism=name), title="", notes=())
        for name in study.values("organism")
    }


def _caption(study: Study, organisms: list[str], entries: pd.DataFrame) -> str:
    over = f", then over {listed(organisms)}" if len(organisms) > 1 else ""
    where = f" of {organisms[0]}" if len(organisms) == 1 else ""
    caption = (
        f"Laid out as Table 1 of {study.design.citation}. Each value is the auPRC for true "
        f"{study.site}s, by method and by ratio of true sites to decoys: the mean over "
        f"{study.folds_in_words()}{where}{over}."
    )
    if entries["significant_organisms"].isna().all():
        return caption
    key = "* is five, † four and ◇ three of five" if len(organisms) == 5 else "k/n is k of n"
    test = (
        "paired t-test over folds" if study.repeats == 1 else "corrected t-test for repeated folds"
    )
    return (
        f"{caption} Bold is above LBE. Marks count the organisms in which a two-tailed {test} "
        f"finds a difference from LBE, in either direction (p < {LEVEL}): {key}."
    )


def protocol_notes(study: Study) -> list[str]:
    notes = []
    for budget, cells in study.cells.groupby("budget", sort=False):
        sites, ratio = span(cells["labelled_true_sites"], ",.0f"), cells["ratio"].max()
        last = select(cells, ratio=ratio)
        shares = last["labelled_true_sites"] * (ratio + 1) / last["training_windows"]
        used = f"at 1:{ratio}, {span(shares, '.1%')} of the training windows are labelled"
        if budget == "stated":
            notes.append(
                "The stated budget labels 1% of the training true sites, and at least one "
                f"(here {sites}), with decoys in the same ratio; {used}."
            )
        elif budget == "scaled":
            notes.append(
                "The scaled budget is fewsplice's addition: labelled true sites number 0.1% of all "
                f"training windows (here {sites}); {used}, where the paper's limit is 1%."
            )
        else:
            notes.append(f"The budget {budget} gives {sites} labelled true sites; {used}.")
    return notes
