"""What the report says, and in which order: the verdicts first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fewsplice.report import inventory, table1, table5_4, verdict_tables
from fewsplice.report.caveats import data_label, data_notes, origin_notes
from fewsplice.report.document import Block, Document, Folded, Section
from fewsplice.report.figures import adaptation, ensembles
from fewsplice.report.figures.canvas import house_style
from fewsplice.report.figures.logos import logos
from fewsplice.report.published import published
from fewsplice.report.study import Record, Study
from fewsplice.report.table import Table
from fewsplice.report.verdict_tables import Findings
from fewsplice.report.wording import CITATIONS, TABLE_NAMES, listed, species

_TOPICS = {"ensembles": "Semi-supervised ensembles", "adaptation": "Domain adaptation"}
_HOW_TO_READ = (
    "A claim is a set of comparisons. It holds if every one is significantly for it, fails if any "
    "is significantly against it, and is otherwise undecided. Under each verdict are the mean "
    "effect on auPRC, the area under the precision-recall curve, with its 95% confidence interval, "
    "and the comparisons' outcomes. A positive effect is in the claim's direction. The last column "
    "checks that direction on the published means."
)
_NAMES = {
    "ensembles": "LBE is the supervised baseline. In the other names, CT is co-training and ST "
    "self-training; EO picks both classes from the unlabelled data and EP true sites only; with D, "
    "only the member that picked a window learns from it.",
    "adaptation": "lr_source and lr_target are logistic regression on one organism. da_lr_mix "
    "averages the two, and da_lr_prior pulls the target's weights towards the source's. The em_lr "
    "variants and da_nb (naive Bayes) also learn from unlabelled windows; da_svm couples two SVMs.",
}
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


def _with_evidence(findings: Findings, overview: Table) -> list[Block]:
    tables = [Folded(t.title, [replace(t, title="")]) for t in verdict_tables.evidence(findings)]
    behind = Folded("The comparisons behind these verdicts", [_EVIDENCE, *tables])
    return [overview, behind] if tables else [overview]


def _paper_verdicts(study: Study) -> list[Block]:
    findings = verdict_tables.on_paper_claims(study)
    if study.name == "ensembles":
        notes = table1.budget_notes(study)
        notes += [_PARTNER] if any(map(study.partner, study.roles)) else []
    else:
        notes = table5_4.protocol_notes(study)
    if any(study.methods[name]["settings"].keys() - {"partner"} for name in study.roles):
        notes.append(
            f"Some methods ran with changed settings, listed at {TABLE_NAMES[study.name]}."
        )
    title = f"{_TOPICS[study.name]}: the claims on {data_label(study)}"
    caption = f"From {CITATIONS[study.name]}. {_NAMES[study.name]}"
    return _with_evidence(findings, verdict_tables.overview(findings, title, caption, notes))


def _newcomer_verdicts(study: Study) -> list[Block]:
    if not study.methods_from("fewsplice", "user"):
        return []
    findings = verdict_tables.on_newcomers(study)
    title = f"In {TABLE_NAMES[study.name]}, on {data_label(study)}"
    overview = verdict_tables.overview(findings, title, "", origin_notes(study))
    return _with_evidence(findings, overview)


def _beside_published(table: Table) -> Table:
    cells = (cell for panel in table.panels for row in panel.rows for cell in row)
    if any(cell.details for cell in cells):
        return replace(table, caption=f"{table.caption} {_BESIDE}")
    return replace(table, notes=["No published value matches these cells.", *table.notes])


def _results(study: Study) -> Iterator[Block]:
    theirs = published(study.name)
    if study.name == "ensembles":
        yield _beside_published(table1.table(study, beside=theirs))
        for organism in study.axis("organism"):
            alone = replace(table1.table(study, organism), title="", notes=())
            yield Folded(f"{species(organism)} alone", [alone])
        yield from ensembles.pictures(study)
    else:
        yield _beside_published(table5_4.table(study, beside=theirs))
        caption = f"Mean auPRC in percent, on other data, from {CITATIONS[study.name]}."
        whole = table5_4.layout(theirs)
        yield Folded("The published table in full", [replace(whole, caption=caption)])
        yield from adaptation.pictures(study)


def report(studies: Sequence[Study], provenance: Record, usage: dict[str, Record]) -> Document:
    datasets = {name: found for study in studies for name, found in study.datasets.items()}
    warnings = [note for study in studies for note in data_notes(study)[:1]]
    warnings += [
        f"{TABLE_NAMES[study.name]} has no results. {' '.join(data_notes(study)[1:])}"
        for study in studies
        if not study.groups
    ]
    scored = [study for study in studies if study.groups]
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
            *(Section(s.name, TABLE_NAMES[s.name], list(_results(s))) for s in scored),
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
