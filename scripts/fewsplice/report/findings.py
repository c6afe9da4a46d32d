"""The few lines that open the report."""

from fewsplice.report.claims.verdict import Judgement
from fewsplice.report.readings import cells_under, main_reading_name, readings
from fewsplice.report.study import Study, select
from fewsplice.report.verdict_tables import tally
from fewsplice.report.wording import counted, listed

_MOST_NEWCOMERS = 3


def _scores(study: Study) -> str:
    """The best methods where labels are scarcest, as means over the same organisms."""
    design, cells = study.design, cells_under(study, readings(study)[0])
    if cells.empty:
        return ""
    cells = select(cells, **{design.axis: cells[design.axis].agg(design.hardest)})
    row = [name for name in ("method", "features") if name in study.names]
    means = cells.groupby(row)["auprc"].agg(["mean", "size"])
    means = select(means, size=means["size"].max())["mean"]
    best = means.groupby("method").max().sort_values(ascending=False)
    is_papers = best.index.isin(study.methods_from("paper"))
    scores = [f"{value:.3f} for {name}" for name, value in best[~is_papers].items()]
    scores = scores[:_MOST_NEWCOMERS]
    for name, value in best[is_papers].head(1).items():
        scores.append(f"{value:.3f} for {name}, the best of the paper's methods")
    return (
        f"At {cells['place'].iloc[0]}{main_reading_name(study)}, the mean auPRC over "
        f"{counted(cells['organism'].nunique(), 'organism')} is {listed(scores)}."
    )


def _claims(judgement: Judgement) -> list[str]:
    verbs = {"holds": "holds", "fails": "fails", "undecided": "is undecided"}
    return [
        f"The claim that {claim.statement.removesuffix('.')} {verb}."
        for claim in judgement.claims
        if (verb := verbs.get(judgement.word(claim.label)))
    ]


def of_study(study: Study, paper: Judgement, newcomers: Judgement | None) -> str:
    sentences = [f"{study.design.table}.", _scores(study)]
    sentences += _claims(newcomers)[:_MOST_NEWCOMERS] if newcomers else []
    words = [paper.word(claim.label) for claim in paper.claims]
    sentences.append(f"Of the paper's {len(words)} claims: {tally(words)}.")
    return " ".join(filter(None, sentences))
