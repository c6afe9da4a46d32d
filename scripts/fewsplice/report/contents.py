"""What the report says, and in which order: the verdicts first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import ModuleType
from typing import NamedTuple

from fewsplice.report import inventory, table1, table5_4, verdict_tables
from fewsplice.report.caveats import data_label, data_notes, origin_notes
from fewsplice.report.claims import adaptation as adaptation_claims
from fewsplice.report.claims import ensembles as ensembles_claims
from fewsplice.report.claims.verdict import Judgement
from fewsplice.report.document import Block, Document, Folded, Section
from fewsplice.report.figures import adaptation, ensembles
from fewsplice.report.figures.canvas import Picture, house_style
from fewsplice.report.figures.logos import logos
from fewsplice.report.published import published
from fewsplice.report.readings import readings, roles
from fewsplice.report.study import Record, Study
from fewsplice.report.table import Table
from fewsplice.report.wording import listed

_HOW_TO_READ = (
    "A claim is a set of comparisons. It holds if every one is significantly for it, fails if any "
    "is significantly against it, and is otherwise undecided. Under each verdict are the mean "
    "effect on auPRC, the area under the precision-recall curve, with its 95% confidence interval, "
    "and the comparisons' outcomes. A positive effect is in the claim's direction. The last column "
    "checks that direction on the published means."
)
_TESTS = (
    "Verdicts use Nadeau and Bengio's corrected t-test over folds, with Holm's correction within a "
    "claim (two-tailed, 0.05). Ratios and sizes are nested, so they are averaged within a fold and "
    "never counted as independent samples. The intervals describe these organisms only. Both "
    "texts leave details open, so a claim can fail through fewsplice's reading of a method as well "
    "as through the data."
)
_PARTNER = (
    "Partner: the paper gives no threshold for the other view's low confidence in co-training. "
    "'unsure' takes the less confident half of the windows on which both views agree, and 'agrees' "
    "asks for agreement only."
)
_EVIDENCE = (
    "The effect is the first value less the second. The three p-values are from the plain paired "
    "t-test that the paper uses, from Nadeau and Bengio's corrected test, and from that test after "
    "Holm's correction, which decides the outcome. For a claim of no difference, they test against "
    "the nearer end of the margin."
)
_NEWCOMERS = (
    "These are not the papers' claims. Each method is compared, within this run and on the same "
    "folds, with whichever of the papers' methods scored best there, which favours that rival."
)
_BESIDE = "Under a value are the published one, from other data, and this run's difference."


class _Parts(NamedTuple):
    layout: ModuleType
    claims: verdict_tables.Claims
    pictures: Callable[[Study], Iterator[Picture]]


_PARTS = {
    "ensembles": _Parts(table1, ensembles_claims.claims, ensembles.pictures),
    "adaptation": _Parts(table5_4, adaptation_claims.claims, adaptation.pictures),
}


def _with_evidence(
    study: Study,
    ours: Judgement,
    theirs: Judgement | None,
    notes: list[str],
    title: str,
    caption: str = "",
) -> list[Block]:
    overview = verdict_tables.overview(study, ours, theirs)
    overview = replace(overview, notes=[*overview.notes, *notes], title=title, caption=caption)
    evidence = verdict_tables.evidence(study, ours, theirs)
    tables = [Folded(table.title, [replace(table, title="")]) for table in evidence]
    behind = Folded("The comparisons behind these verdicts", [_EVIDENCE, *tables])
    return [overview, behind] if tables else [overview]


def _paper_verdicts(study: Study) -> list[Block]:
    layout, claims, _ = _PARTS[study.name]
    ours, theirs = (verdict_tables.on_paper_claims(s, claims) for s in (study, published(study)))
    notes = layout.protocol_notes(study) + [_PARTNER] * ("partner" in readings(study)[0])
    if any(study.methods[name]["settings"].keys() - {"partner"} for name in roles(study)):
        notes.append(f"Some methods ran with changed settings, listed at {study.design.table}.")
    title = f"{layout.TOPIC}: the claims on {data_label(study)}"
    caption = f"From {study.design.citation}. {layout.GLOSSARY}"
    return _with_evidence(study, ours, theirs, notes, title=title, caption=caption)


def _newcomer_verdicts(study: Study) -> list[Block]:
    if not study.methods_from("fewsplice", "user"):
        return []
    title = f"In {study.design.table}, on {data_label(study)}"
    ours = verdict_tables.on_newcomers(study)
    return _with_evidence(study, ours, None, origin_notes(study), title=title)


def _beside_published(table: Table) -> Table:
    cells = (cell for panel in table.panels for row in panel.rows for cell in row)
    if any(cell.details for cell in cells):
        return replace(table, caption=f"{table.caption} {_BESIDE}")
    return replace(table, notes=["No published value matches these cells.", *table.notes])


def _results(study: Study) -> list[Block]:
    layout, _, pictures = _PARTS[study.name]
    table = _beside_published(layout.table(study, with_published=True))
    more = [Folded(title, [found]) for title, found in layout.further_tables(study).items()]
    return [table, *more, *pictures(study)]


def report(studies: Sequence[Study], provenance: Record, usage: dict[str, Record]) -> Document:
    datasets = {name: found for study in studies for name, found in study.datasets.items()}
    warnings = [note for study in studies for note in data_notes(study)[:1]]
    warnings += [
        f"{study.design.table} has no results. {' '.join(data_notes(study)[1:])}"
        for study in studies
        if study.cells.empty
    ]
    scored = [study for study in studies if len(study.cells)]
    verdicts = [block for study in scored for block in _paper_verdicts(study)]
    newcomers = [block for study in scored for block in _newcomer_verdicts(study)]
    costs = [inventory.usage_table(usage)] if usage else []
    with house_style():
        data: list[Block] = [
            inventory.dataset_counts(datasets),
            inventory.dataset_origins(datasets),
        ]
        sections = [
            Section("verdicts", "Verdicts", [_HOW_TO_READ, *verdicts, _TESTS] if scored else []),
            Section("new-methods", "New methods", [_NEWCOMERS, *newcomers] if newcomers else []),
            *(Section(s.name, s.design.table, _results(s)) for s in scored),
            Section("data", "Data", [*data, logos(datasets)]),
            Section(
                "run", "This run", [*costs, *inventory.run_details(provenance)], page_only=True
            ),
        ]
    return Document(
        f"Do the papers' claims hold on {listed(map(data_label, studies))}?",
        list(dict.fromkeys(warnings)),
        [section for section in sections if section.blocks],
    )
