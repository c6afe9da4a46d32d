"""What the report says, and in which order: the findings and the tables first."""

from collections.abc import Sequence

from fewsplice.report import inventory
from fewsplice.report.chapters import CHAPTERS
from fewsplice.report.document import Block, Document, Section
from fewsplice.report.figures.canvas import house_style
from fewsplice.report.figures.logos import logos
from fewsplice.report.study import Record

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
_NEWCOMERS = (
    "These are not the papers' claims. Each method is compared, within this run and on the same "
    "folds, with motif_em and with whichever of the papers' methods scored best there, which "
    "favours that rival."
)


def _data(datasets: dict[str, Record]) -> list[Block]:
    if not datasets:
        return []
    return [
        inventory.dataset_counts(datasets),
        inventory.dataset_origins(datasets),
        logos(datasets),
    ]


def report(studies: Sequence[Record], provenance: Record, usage: dict[str, Record]) -> Document:
    with house_style():
        chapters = [CHAPTERS[gathered["study"]](gathered) for gathered in studies]
        data = _data({name: one for chapter in chapters for name, one in chapter.datasets.items()})

    def of_all(part: str) -> list:
        return [block for chapter in chapters for block in getattr(chapter, part)]

    pictures, verdicts, newcomers = map(of_all, ("pictures", "verdicts", "newcomers"))
    costs = [inventory.usage_table(usage)] if usage else []
    sections = [
        Section("findings", "Findings", of_all("findings") + pictures[:1]),
        *(chapter.results for chapter in chapters),
        Section("verdicts", "Verdicts", [_HOW_TO_READ, *verdicts, _TESTS] if verdicts else []),
        Section("new-methods", "New methods", [_NEWCOMERS, *newcomers] if newcomers else []),
        Section("sensitivity", "Why Table 1 differs", of_all("sensitivity")),
        Section("figures", "More figures", pictures[1:]),
        Section("data", "Data", data),
        Section("run", "This run", [*costs, *inventory.run_details(provenance)], page_only=True),
    ]
    return Document(
        "Splice-site prediction from few labels",
        list(dict.fromkeys(of_all("warnings"))),
        [section for section in sections if section.blocks],
    )
