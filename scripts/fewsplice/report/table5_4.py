"""Table 5.4: the domain-adaptation classifiers' auPRC by target and number of labels."""

from dataclasses import replace

import numpy as np

from fewsplice.report.caveats import data_kind, data_label, data_notes, method_mark, method_notes
from fewsplice.report.formats import tsv
from fewsplice.report.study import OWN_FEATURES, Study
from fewsplice.report.table import ABSENT, Cell, Panel, Table, row_of
from fewsplice.report.wording import CITATIONS, assignments, compared, counted, listed, species

_TUNING_NOTES = {
    "validation": "As in the thesis, searched settings were chosen on the unlabelled pool with "
    "its labels, so those methods use far more labels than the size says.",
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


def _panel(study: Study, target: str, beside: Study | None) -> Panel:
    theirs = {key: 100 * folds[0] for key, folds in beside.auprc.items()} if beside else {}
    best = {
        size: max(float(_percent(study.auprc[k])[0]) for k in study.keys(target=target, size=size))
        for size in study.axis("size", target=target)
    }

    def cell(features: str, size: int, method: str) -> Cell:
        folds = study.auprc.get((target, features, size, method))
        if folds is None:
            return ABSENT
        mean, deviation = _percent(folds)
        parts = compared(
            float(mean), theirs.get((target, features, size, study.roles.get(method))), 2
        )
        text = f"{mean} ± {deviation}" if deviation else mean
        return Cell(text, float(mean) == best[size], details=[" ".join(parts)] if parts else [])

    sizes = study.axis("size")
    rows = [
        [
            Cell(features),
            Cell(method, mark=method_mark(study, method)),
            *(cell(features, size, method) for size in sizes),
        ]
        for features, method in rows_of(study, target)
    ]
    return Panel(f"Target: {species(target)}", rows)


def layout(study: Study, beside: Study | None = None) -> Table:
    """The thesis's layout, one panel a target. `beside` is the published table, to set under it."""
    header = row_of("Features", "Method", *(f"{size:,}" for size in study.axis("size")))
    panels = [_panel(study, target, beside) for target in study.axis("target")]
    return Table("", header, panels, text_columns=2)


def table(study: Study, beside: Study | None = None) -> Table:
    own = " A method with its own features encodes the windows itself."
    own = own if OWN_FEATURES in study.axis("features") else ""
    return replace(
        layout(study, beside),
        title=f"Domain adaptation on {data_label(study)}",
        caption=f"Laid out as Table 5.4 of {CITATIONS['adaptation']}. Each value is the auPRC for "
        f"true {study.site}s in percent, by method and by number of labelled target windows, with "
        f"{species(study.config['source'])} as the source: the mean ± standard deviation over "
        f"{counted(study.config['folds'], 'fold')}. Bold is the best in its column.{own}",
        notes=[*data_notes(study), *protocol_notes(study), *method_notes(study)],
    )


def protocol_notes(study: Study) -> list[str]:
    notes = [SHARED_POOL]
    if any(cell["chosen"] for cell in study.cells()):
        notes.insert(0, _TUNING_NOTES[study.config["tuning"]])
    lone = [c["size"] for c in study.cells() if c["chosen"] and c["labelled_true_sites"] < 2]
    if lone and study.config["tuning"] == "budget":
        notes.insert(
            1,
            f"With {listed(f'{size:,}' for size in lone)} labels there is one true site to "
            "cross-validate on, so nothing was searched and each grid's first point was taken.",
        )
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
    return notes
