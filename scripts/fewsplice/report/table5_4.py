"""Table 5.4: the domain-adaptation classifiers' auPRC by target and number of labels."""

from dataclasses import replace

import pandas as pd

from fewsplice.protocol.adaptation import OWN_FEATURES
from fewsplice.report.caveats import data_label, data_notes, method_mark, method_notes
from fewsplice.report.published import beside, compared, published
from fewsplice.report.study import Study
from fewsplice.report.table import FAILED, Cell, Panel, Table, pivoted, row_of
from fewsplice.report.wording import assignments, listed, species

TOPIC = "Domain adaptation"
GLOSSARY = (
    "lr_source and lr_target are logistic regression on one organism. da_lr_mix averages the two, "
    "and da_lr_prior pulls the target's weights towards the source's. The em_lr variants and da_nb "
    "(naive Bayes) also learn from unlabelled windows; da_svm couples two SVMs."
)
DECIMALS = 2
COLUMNS = ["target", "features", "method", "size", "auprc_percent", "sd_percent", "data"]
COLUMNS += ["failed_cells"]
CELL_COLUMNS = ["target", "features", "method", "size", "fold", "auprc", "chosen_settings"]
CELL_COLUMNS += ["rounds", "stop_reason", "data", "repeat", "failed"]
_ROW = ["features", "method"]
_TUNING_NOTES = {
    "validation": "As in the thesis, searched settings were chosen on the unlabelled pool with "
    "its labels, so those methods use far more labels than the size says.",
    "budget": "Searched settings were chosen by cross-validation inside the labelled set; the "
    "thesis chose them on a far larger validation set.",
}
_SHARED_POOL = (
    "The folds draw their labels from one pool and share one source set, so their deviation "
    "understates the uncertainty."
)


def _entries(study: Study) -> pd.DataFrame:
    """The mean and the sample standard deviation, which one fold does not have."""
    folds = study.cells.groupby(study.design.entry)["auprc"]
    return study.with_gaps(100 * folds.agg(auprc_percent="mean", sd_percent="std"))


def summary(study: Study) -> pd.DataFrame:
    return _entries(study).rename(columns={"organism": "target"})


def by_fold(study: Study) -> pd.DataFrame:
    cells = study.attempted.rename(columns={"organism": "target"}).astype({"rounds": "Int64"})
    return cells.assign(chosen_settings=cells["chosen"].map(assignments, na_action="ignore"))


def _layout(study: Study, with_published: bool = False) -> Table:
    """The thesis's layout, one panel a target."""
    entries, sizes = beside(study, _entries(study)), study.values("size")
    entries["published"] *= 100
    entries["best"] = entries.groupby(["organism", "size"])["auprc_percent"].transform("max")
    entries["cell"] = [
        FAILED
        if entry.failed_cells
        else Cell(
            f"{entry.auprc_percent:.2f} ± {entry.sd_percent:.2f}".removesuffix(" ± nan"),
            bold=round(entry.auprc_percent, 2) == round(entry.best, 2),
            details=compared(entry.auprc_percent, entry.published, 2) if with_published else [],
        )
        for entry in entries.itertuples()
    ]
    panels = []
    for target, found in entries.groupby("organism", sort=False):
        rows = [
            [Cell(features), Cell(method, mark=method_mark(study, method)), *row]
            for (features, method), row in pivoted(found, _ROW, "size", sizes).items()
        ]
        panels.append(Panel(f"Target: {species(target)}", rows))
    header = row_of("Features", "Method", *(f"{size:,}" for size in sizes))
    return Table("", header, panels, text_columns=2)


def table(study: Study, with_published: bool = False) -> Table:
    own = " A method with its own features encodes the windows itself."
    own = own if OWN_FEATURES in study.values("features") else ""
    return replace(
        _layout(study, with_published),
        title=f"{TOPIC} on {data_label(study)}",
        caption=f"Laid out as Table 5.4 of {study.design.citation}. Each value is the auPRC for "
        f"true {study.site}s in percent, by method and by number of labelled target windows, with "
        f"{species(study.config['source'])} as the source: the mean ± standard deviation over "
        f"{study.folds_in_words()}. Bold is the best in its column.{own}",
        notes=[*data_notes(study), *protocol_notes(study), *method_notes(study)],
    )


def further_tables(study: Study) -> dict[str, Table]:
    caption = f"Mean auPRC in percent, on other data, from {study.design.citation}."
    return {"The published table in full": replace(_layout(published(study)), caption=caption)}


def protocol_notes(study: Study) -> list[str]:
    cells, tuning = study.cells, study.config["tuning"]
    searched = cells[cells["chosen"].astype(bool)]
    notes = [_TUNING_NOTES[tuning]] if len(searched) else []
    lone = searched.loc[searched["labelled_true_sites"] < 2, "size"]
    if len(lone) and tuning == "budget":
        notes.append(
            f"With {listed(lone.map('{:,}'.format))} labels there is one true site to "
            "cross-validate on, so nothing was searched and each grid's first point was taken."
        )
    notes.append(_SHARED_POOL)
    uses = {name: study.methods[name]["use"] for name in study.methods_from("paper")}
    looping = [name for name, use in uses.items() if use.startswith(("em_lr", "da_nb"))]
    if len(rounds := cells.loc[cells["method"].isin(looping), "rounds"]):
        notes.append(
            f"Of the {len(rounds):,} cells of the thesis's EM methods, "
            f"{(rounds <= 1).sum():,} stopped after one round."
        )
    if "da_svm" in uses.values():
        notes.append("da_svm is a stand-in for the row that the thesis quotes from another study.")
    if "da_nb" in uses.values():
        notes.append("da_nb is a reconstruction from the thesis's equations 5.17 and 5.18.")
    return notes
