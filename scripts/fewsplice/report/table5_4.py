"""Table 5.4: the domain-adaptation classifiers' auPRC by target and number of labels."""

import numpy as np

from fewsplice.report.caveats import data_kind, data_label, data_notes, method_mark, method_notes
from fewsplice.report.formats import tsv
from fewsplice.report.study import OWN_FEATURES, Study
from fewsplice.report.table import ABSENT, Cell, Panel, Table, row_of
from fewsplice.report.wording import CITATIONS, assignments, counted, species

_TUNING_NOTES = {
    "validation": "As in the thesis, searched settings were chosen on the unlabelled pool with "
    "its labels, so those methods use far more labels than their column says.",
    "budget": "Searched settings were chosen by cross-validation inside the labelled set; the "
    "thesis chose them on a far larger validation set.",
}
SHARED_POOL = (
    "The folds draw their labels from one pool and share one source set, so their deviation "
    "understates the uncertainty."
)


def rows_of(study: Study, target: str) -> list[tuple[str, str]]:
    """A target's (features, method) rows; methods with features of their own come last."""
    feature_sets = sorted(study.axis("features", target=target), key=OWN_FEATURES.__eq__)
    return [
        (features, method)
        for features in feature_sets
        for method in study.axis("method", target=target, features=features)
    ]


def _percent(folds: np.ndarray) -> tuple[str, str]:
    """The mean and the sample standard deviation, which one fold does not have."""
    return f"{100 * folds.mean():.2f}", f"{100 * folds.std(ddof=1):.2f}" if len(folds) > 1 else ""


def summary_tsv(study: Study) -> str:
    data = data_kind(study)
    return tsv(
        ("target", "features", "method", "size", "auprc_percent", "sd_percent", "data"),
        (
            (target, features, method, size, *_percent(folds), data)
            for target in study.axis("target")
            for features, method in rows_of(study, target)
            for size in study.axis("size", target=target)
            if (folds := study.auprc.get((target, features, size, method))) is not None
        ),
    )


def cells_tsv(study: Study) -> str:
    names = ("target", "features", "method", "size", "fold")
    data = data_kind(study)
    return tsv(
        (*names, "auprc", "chosen_settings", "rounds", "stop_reason", "data"),
        (
            (
                *(cell[name] for name in names),
                f"{cell['auprc']:.6f}",
                assignments(cell["chosen"]),
                cell["rounds"],
                cell["stop_reason"],
                data,
            )
            for cell in study.cells()
        ),
    )


def _panel(study: Study, target: str) -> Panel:
    rows, sizes = rows_of(study, target), study.axis("size")

    def column(size: int) -> list[Cell]:
        scores = [study.auprc.get((target, features, size, method)) for features, method in rows]
        values = [None if folds is None else _percent(folds) for folds in scores]
        best = max((float(value[0]) for value in values if value), default=None)
        return [
            Cell(" ± ".join(filter(None, value)), float(value[0]) == best) if value else ABSENT
            for value in values
        ]

    labels = [(Cell(f), Cell(method, mark=method_mark(study, method))) for f, method in rows]
    return Panel(
        f"Target: {species(target)}",
        [[*label, *cells] for label, *cells in zip(labels, *map(column, sizes), strict=True)],
    )


def table(study: Study) -> Table:
    """The thesis's layout, one panel a target."""
    return Table(
        f"Domain adaptation on {data_label(study)}",
        row_of("Features", "Method", *(f"{size:,}" for size in study.axis("size"))),
        [_panel(study, target) for target in study.axis("target")],
        f"Laid out as Table 5.4 of {CITATIONS['adaptation']}. Each value is the auPRC for true "
        f"{study.site}s in percent, by method and by number of labelled target windows, with "
        f"{species(study.config['source'])} as the source: the mean ± standard deviation over "
        f"{counted(study.config['folds'], 'fold')}. Bold is the best in its column.",
        [*data_notes(study), *protocol_notes(study), *method_notes(study)],
        text_columns=2,
    )


def protocol_notes(study: Study) -> list[str]:
    notes = [SHARED_POOL]
    if any(cell["chosen"] for cell in study.cells()):
        notes.insert(0, _TUNING_NOTES[study.config["tuning"]])
    uses = {name: study.methods[name]["use"] for name in study.methods_from("paper")}
    looping = {name for name, use in uses.items() if use.startswith(("em_lr", "da_nb"))}
    if rounds := [cell["rounds"] for cell in study.cells() if cell["method"] in looping]:
        notes.append(
            f"Of the {len(rounds):,} cells of the thesis's EM methods, "
            f"{sum(count <= 1 for count in rounds):,} stopped after one round."
        )
    if "da_svm" in uses.values():
        notes.append("da_svm is a stand-in for the row that the thesis quotes from another study.")
    if "da_nb" in uses.values():
        notes.append("da_nb is a reconstruction from the thesis's equations 5.17 and 5.18.")
    if OWN_FEATURES in study.axis("features"):
        notes.append(f"A method with features '{OWN_FEATURES}' encodes the windows itself.")
    return notes
