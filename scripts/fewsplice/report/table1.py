"""Table 1: the ensembles' mean auPRC by class ratio, tested against LBE."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fewsplice.protocol.statistics import LEVEL, estimate
from fewsplice.report.caveats import data_kind, data_label, data_notes, method_mark, method_notes
from fewsplice.report.formats import tsv
from fewsplice.report.study import Study
from fewsplice.report.table import ABSENT, Cell, Panel, Table
from fewsplice.report.wording import CITATIONS, compared, counted, listed, span, species

_MARKS_OF_FIVE = {5: "*", 4: "†", 3: "◇"}


class Entry(NamedTuple):
    """`significant` counts the organisms in which the method differs from LBE, either way."""

    auprc: float
    significant: int | None
    organisms: int

    @property
    def mark(self) -> str:
        if self.significant is None:
            return ""
        if self.organisms == 5:
            return _MARKS_OF_FIVE.get(self.significant, "")
        return f"{self.significant}/{self.organisms}"


def entries(study: Study, organisms: list[str]) -> dict[tuple[str, int, str], Entry]:
    """By (budget, ratio, method): the mean over folds, then over `organisms`."""
    baseline = study.lineup().get("LBE")
    found = {}
    for budget, ratio, method in _places(study):
        keys = [key for o in organisms if (key := (budget, o, ratio, method)) in study.auprc]
        if not keys:
            continue
        tests = [
            estimate([study.auprc[key] - study.auprc[against]]).p_value() < LEVEL
            for key in keys
            if method != baseline and (against := (*key[:3], baseline)) in study.auprc
        ]
        mean = float(np.mean([study.auprc[key].mean() for key in keys]))
        found[budget, ratio, method] = Entry(mean, sum(tests) if tests else None, len(keys))
    return found


def _places(study: Study) -> Iterator[tuple[str, int, str]]:
    methods = study.axis("method")
    for budget in study.axis("budget"):
        for ratio in study.axis("ratio", budget=budget):
            yield from ((budget, ratio, method) for method in methods)


def summary_tsv(study: Study) -> str:
    data = data_kind(study)
    return tsv(
        ("budget", "ratio", "method", "auprc", "significant_organisms", "organisms", "data"),
        (
            (*place, f"{auprc:.4f}", "" if significant is None else significant, organisms, data)
            for place, (auprc, significant, organisms) in entries(
                study, study.axis("organism")
            ).items()
        ),
    )


def cells_tsv(study: Study) -> str:
    names = ("budget", "organism", "ratio", "fold", "method")
    data = data_kind(study)
    return tsv(
        (*names, "auprc", "labelled_true_sites", "data"),
        (
            (*(cell[n] for n in names), f"{cell['auprc']:.6f}", cell["labelled_true_sites"], data)
            for cell in study.cells()
        ),
    )


def table(study: Study, organism: str | None = None, beside: Study | None = None) -> Table:
    """The paper's layout, one panel a budget: for one organism, or the mean over all.

    `beside` is the published table, to set under each value.
    """
    organisms = [organism] if organism else study.axis("organism")
    found = entries(study, organisms)
    methods, baseline = study.axis("method"), study.lineup().get("LBE", "")
    theirs = {key[2:]: folds[0] for key, folds in beside.auprc.items()} if beside else {}

    def cell(budget: str, ratio: int, method: str) -> Cell:
        entry = found.get((budget, ratio, method))
        if entry is None:
            return ABSENT
        bar = found.get((budget, ratio, baseline), entry)
        details = compared(entry.auprc, theirs.get((ratio, study.roles.get(method))), 3)
        above = round(entry.auprc, 3) > round(bar.auprc, 3)
        return Cell(f"{entry.auprc:.3f}", above, entry.mark, details)

    panels = [
        Panel(
            f"Label budget: {budget}",
            [
                [Cell(f"1:{ratio}"), *(cell(budget, ratio, method) for method in methods)]
                for ratio in study.axis("ratio", budget=budget)
            ],
        )
        for budget in study.axis("budget")
    ]
    return Table(
        f"Semi-supervised ensembles on {data_label(study)}",
        [Cell("Ratio"), *(Cell(name, mark=method_mark(study, name)) for name in methods)],
        panels,
        _caption(study, organisms, found),
        [*data_notes(study), *budget_notes(study), *method_notes(study)],
    )


def _caption(study: Study, organisms: list[str], found: dict[tuple[str, int, str], Entry]) -> str:
    over = f", then over {listed(map(species, organisms))}" if len(organisms) > 1 else ""
    where = f" of {species(organisms[0])}" if len(organisms) == 1 else ""
    caption = (
        f"Laid out as Table 1 of {CITATIONS['ensembles']}. Each value is the auPRC for true "
        f"{study.site}s, by method and by ratio of true sites to decoys: the mean over "
        f"{counted(study.config['folds'], 'fold')}{where}{over}."
    )
    tested = {entry.organisms for entry in found.values() if entry.significant is not None}
    if not tested:
        return caption
    keys = ["* is five, † four and ◇ three of five"] if 5 in tested else []
    keys += ["k/n is k of n"] if tested - {5} else []
    return (
        f"{caption} Bold is above LBE. Marks count the organisms in which a two-tailed paired "
        f"t-test over folds finds a difference from LBE, in either direction (p < {LEVEL}): "
        f"{'; '.join(keys)}."
    )


def budget_notes(study: Study) -> list[str]:
    notes = []
    for budget in study.axis("budget"):
        sites = span(cell["labelled_true_sites"] for cell in study.cells(budget=budget))
        ratio = study.axis("ratio", budget=budget)[-1]
        shares = [
            cell["labelled_true_sites"] * (ratio + 1) / cell["training_windows"]
            for cell in study.cells(budget=budget, ratio=ratio)
        ]
        used = f"at 1:{ratio}, {span(shares, '.1%')} of the training windows are labelled"
        if budget == "stated":
            notes.append(
                "The stated budget labels 1% of the training true sites, and at least one "
                f"(here {sites}), with decoys in the same ratio; {used}."
            )
        else:
            notes.append(
                "The scaled budget is fewsplice's addition: labelled true sites number 0.1% of all "
                f"training windows (here {sites}); {used}, where the paper's limit is 1%."
            )
    return notes
