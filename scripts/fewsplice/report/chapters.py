"""What each study adds to the report."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from types import ModuleType

from fewsplice.report import findings, genomes, sensitivity, table1, table5_4, verdict_tables
from fewsplice.report.caveats import data_label, data_notes, gap_notes, origin_notes
from fewsplice.report.claims import adaptation as adaptation_claims
from fewsplice.report.claims import ensembles as ensembles_claims
from fewsplice.report.claims.judging import Claims, on_newcomers, on_paper_claims
from fewsplice.report.claims.verdict import Judgement
from fewsplice.report.document import Block, Folded, Section
from fewsplice.report.figures import adaptation as adaptation_figures
from fewsplice.report.figures import ensembles as ensembles_figures
from fewsplice.report.figures.canvas import Picture
from fewsplice.report.figures.genomes import learning_curves
from fewsplice.report.published import published
from fewsplice.report.readings import OPEN_SETTINGS, main_reading_name, readings, roles, varied
from fewsplice.report.study import Record, Study
from fewsplice.report.table import Table
from fewsplice.report.wording import counted

_EVIDENCE = (
    "The effect is the first value less the second. The p-values are from the plain paired "
    "t-test that the paper uses (with one repeat), from Nadeau and Bengio's corrected test, and "
    "from that test after Holm's correction, which decides the outcome. For a claim of no "
    "difference, they test against the nearer end of the margin."
)
_BESIDE = "Under a value are the published one, from other data, and this run's difference."


@dataclass
class Chapter:
    """The first of `pictures` is the study's main figure."""

    results: Section
    warnings: list[str]
    datasets: dict[str, Record] = field(default_factory=dict)
    findings: Sequence[str] = ()
    pictures: Sequence[Picture] = ()
    verdicts: Sequence[Block] = ()
    newcomers: Sequence[Block] = ()
    sensitivity: Sequence[Block] = ()


def _verdict_blocks(
    study: Study,
    ours: Judgement,
    theirs: Judgement | None,
    heading: tuple[str, str],
    notes: list[str],
) -> Iterator[Block]:
    if len(ours.verdicts):
        overview = verdict_tables.overview(study, ours, theirs)
        title, caption = heading
        yield replace(overview, title=title, caption=caption, notes=[*overview.notes, *notes])
        evidence = verdict_tables.evidence(study, ours, theirs)
        tables = [Folded(table.title, [replace(table, title="")]) for table in evidence]
        yield Folded("The comparisons behind these verdicts", [_EVIDENCE, *tables])
    if untested := [claim for claim in ours.claims if ours.word(claim.label) == "not tested"]:
        title = f"{study.design.table}: {counted(len(untested), 'claim')} not tested"
        why = "The run lacks the methods, ratios, sizes or targets for these."
        yield Folded(title, [why, *(f"{claim.label}: {claim.statement}" for claim in untested)])


def _reading_notes(study: Study) -> list[str]:
    keys = varied(readings(study))
    notes = [setting.meaning for key, setting in OPEN_SETTINGS.items() if key in keys]
    if keys:
        notes.insert(
            0,
            f"Verdicts are under the main reading{main_reading_name(study)}. Another is named only "
            "where it changes one.",
        )
    if any(study.methods[name]["settings"].keys() - OPEN_SETTINGS.keys() for name in roles(study)):
        notes.append(f"Some methods ran with changed settings, listed at {study.design.table}.")
    return notes


def _beside_published(table: Table) -> Table:
    cells = (cell for panel in table.panels for row in panel.rows for cell in row)
    if any(cell.details for cell in cells):
        return replace(table, caption=f"{table.caption} {_BESIDE}")
    return replace(table, notes=["No published value matches these cells.", *table.notes])


def _failures(name: str, count: int) -> list[str]:
    return [f"{name} has gaps: {counted(count, 'cell')} failed."] if count else []


def _paper_chapter(
    layout: ModuleType,
    claims: Claims,
    pictures: Callable[[Study], Iterator[Picture]],
    analyses: Sequence[Callable[[Study], list[Table]]],
    gathered: Record,
) -> Chapter:
    study = Study(gathered)
    name, label = study.design.table, data_label(study)
    warnings = data_notes(study)[:1] + _failures(name, study.records["failed"].count())
    if study.cells.empty:
        warnings.append(" ".join([f"{name} has no results.", *gap_notes(study.records)]))
        return Chapter(Section(study.name, name, []), warnings, study.datasets)

    table = _beside_published(layout.table(study, with_published=True))
    tables: list[Block] = [replace(table, notes=[layout.GLOSSARY, *table.notes])]
    tables += [Folded(title, [more]) for title, more in layout.further_tables(study).items()]
    chapter = Chapter(Section(study.name, name, tables), warnings, study.datasets)
    chapter.pictures = [
        replace(picture, caption=f"On {label}. {picture.caption}") for picture in pictures(study)
    ]
    chapter.sensitivity = [table for analysis in analyses for table in analysis(study)]

    ours, theirs = (on_paper_claims(one, claims) for one in (study, published(study)))
    heading = f"{layout.TOPIC}: the claims on {label}", f"From {study.design.citation}."
    chapter.verdicts = list(_verdict_blocks(study, ours, theirs, heading, _reading_notes(study)))
    new = on_newcomers(study) if study.methods_from("fewsplice", "user") else None
    if new:
        heading = f"In {name}, on {label}", ""
        chapter.newcomers = list(_verdict_blocks(study, new, None, heading, origin_notes(study)))
    chapter.findings = [findings.of_study(study, ours, new)]
    return chapter


def _genomes_chapter(gathered: Record) -> Chapter:
    cells = genomes.tidy(gathered)
    failed = cells["failed"].count() // len(genomes.SITES)
    warnings = genomes.warnings(cells) + _failures("The genomes study", failed)
    chapter = Chapter(Section("genomes", "Genomes", [genomes.table(cells)]), warnings)
    if len(scored := genomes.scored(cells).dropna(subset="auprc_genome")):
        chapter.findings, chapter.pictures = [genomes.finding(scored)], [learning_curves(scored)]
    return chapter


CHAPTERS: dict[str, Callable[[Record], Chapter]] = {
    "ensembles": partial(
        _paper_chapter,
        table1,
        ensembles_claims.claims,
        ensembles_figures.pictures,
        [sensitivity.tables],
    ),
    "adaptation": partial(
        _paper_chapter, table5_4, adaptation_claims.claims, adaptation_figures.pictures, []
    ),
    "genomes": _genomes_chapter,
}
