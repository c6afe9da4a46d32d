"""What the thesis concludes from Table 5.4: its findings A1 to A3, A11 and A12.

A1 and A2 average over the four methods that it proposes. It states A12 case by case, but three
folds can rarely decide one case, so each comparison averages over targets and feature sets.
"""

from itertools import pairwise, product
from typing import NamedTuple

import pandas as pd

from fewsplice.report.claims.verdict import LEVEL_WITH, MARGIN, Claim, best_of, versus
from fewsplice.report.study import Record, Study, select
from fewsplice.report.wording import SPECIES, listed, species

EM_VARIANTS = ("em_lr_soft", "em_lr_hard", "em_lr_both")
_PROPOSED = ("da_lr_mix", *EM_VARIANTS)
_BEST_EM = "the best em_lr"
_NEMATODES = ("c_remanei", "p_pacificus")
# Where the thesis itself finds da_lr_prior above da_nb.
_NB_EXCEPTIONS = (
    "organism in ['d_melanogaster', 'a_thaliana'] and features == '1mer' and size == 40000"
)
_MIDDLE_OF_GRID = 0.5

_STANDARDISING = (
    "Logistic regression here standardises its columns, which the thesis does not specify. That "
    "reading was settled after trials on real genomes in which this finding appeared only with it, "
    "so agreement is no independent confirmation."
)
_CHOSEN = (
    "The effect is in units of the chosen setting, not auPRC, and ties in a search go to the "
    "grid's first point."
)
_PICKED = "The best em_lr variant is picked on the test folds, as in the thesis, which favours it."


class Targets(NamedTuple):
    """The targets from nearest the source to farthest, and how that order was decided."""

    order: list[str]
    close: list[str]
    distant: list[str]
    notes: list[str]


def targets_by_distance(study: Study) -> Targets:
    targets = study.values("organism")
    if study.config["source"] == "c_elegans" and set(targets) <= set(SPECIES):
        order = [name for name in SPECIES if name in targets]
        close = [name for name in order if name in _NEMATODES]
        return Targets(order, close, [name for name in order if name not in close], [])
    note = (
        "The targets are not the thesis's, so their order in the config is taken as their "
        "distance from the source, nearest first."
    )
    half = len(targets) // 2
    return Targets(targets, targets[:half], targets[half:] if half else [], [note])


def _searched(cells: pd.DataFrame, setting: str) -> pd.DataFrame:
    """`value` is what a search chose. One that was fixed, or taken unsearched, is no finding."""

    def was_searched(grid: list[Record]) -> bool:
        return len({point["settings"].get(setting) for point in grid}) > 1

    cells = cells.dropna(subset="grid")
    searched = cells["grid"].map(was_searched).astype(bool)
    cells = cells[searched.groupby(cells["group"]).transform("all")]
    return cells.assign(value=[chosen[setting] for chosen in cells["chosen"]])


def claims(study: Study, cells: pd.DataFrame) -> list[Claim]:
    targets, sizes = targets_by_distance(study), study.values("size")
    neighbours = list(pairwise(targets.order))
    extremes = [(targets.order[-1], targets.order[0])] if neighbours else []
    rivals = ("lr_source", "lr_target", "da_nb", "da_lr_prior")
    em, proposed = (cells[cells["method"].isin(names)] for names in (EM_VARIANTS, _PROPOSED))
    best_em = best_of(em, ["organism", "features", "size"], ["method"]).assign(method=_BEST_EM)
    with_best_em = pd.concat([cells, best_em])

    def methods(*pairs: tuple[str, str]) -> list[pd.DataFrame]:
        return [versus(with_best_em, "method", *pair) for pair in pairs]

    def across(found: pd.DataFrame, pairs: list[tuple[str, str]]) -> list[pd.DataFrame]:
        found = found.assign(place="all sizes")
        return [versus(found, "organism", *pair, spell=species) for pair in pairs]

    def features(names: list[str], end: str, better: str, worse: str) -> list[pd.DataFrame]:
        found = proposed[proposed["organism"].isin(names)]
        found = found[found["size"] == found.groupby("organism")["size"].transform(end)]
        return [versus(found.assign(place=found["species"]), "features", better, worse)]

    mix = versus(cells, "method", "da_lr_mix", "lr_target")
    gain = mix.assign(value=mix["value"] - mix["second"]).drop(
        columns=["second", "second_organism"]
    )
    beta = _searched(em, "beta").assign(subject=f"β vs {_MIDDLE_OF_GRID}", place="all targets")
    over_prior, nb_over_prior = methods(("lr_target", "da_lr_prior"), ("da_nb", "da_lr_prior"))
    labels_by_kind = methods(*pairwise(("em_lr_both", "em_lr_soft", "em_lr_hard")))
    pooled = proposed.assign(place="all targets")
    return [
        Claim(
            "A1a",
            "With standardised columns, 3-mers help a close target at its most labels.",
            features(targets.close, "max", "1mer+3mer", "1mer"),
            notes=[_STANDARDISING, *targets.notes],
        ),
        Claim(
            "A1b",
            "With standardised columns, 3-mers hurt a distant target at its fewest labels.",
            features(targets.distant, "min", "1mer", "1mer+3mer"),
            notes=[_STANDARDISING, *targets.notes],
        ),
        Claim(
            "A2",
            "More target labels give a higher auPRC.",
            [versus(pooled, "size", more, fewer, "{:,}".format) for fewer, more in pairwise(sizes)],
        ),
        Claim(
            "A3a",
            "The source adds less to a more distant target (da_lr_mix minus lr_target).",
            across(gain, neighbours),
            notes=targets.notes,
        ),
        Claim(
            "A3b",
            "auPRC falls from the nearest target to the farthest.",
            across(cells, neighbours),
            notes=targets.notes,
        ),
        Claim(
            "A11a",
            "da_lr_mix gives the farthest target more weight (δ) than the nearest.",
            across(_searched(select(cells, method="da_lr_mix"), "delta"), extremes),
            notes=[_CHOSEN, *targets.notes],
        ),
        Claim(
            "A11b",
            "em_lr gives the farthest target more weight (α) than the nearest.",
            across(_searched(em, "alpha"), extremes),
            notes=[_CHOSEN, *targets.notes],
        ),
        Claim(
            "A11c",
            f"em_lr does best with a high β (above {_MIDDLE_OF_GRID}, the middle of its grid).",
            [beta.assign(second=_MIDDLE_OF_GRID, second_organism=beta["organism"])],
            notes=[_CHOSEN],
        ),
        Claim(
            "A11d",
            "Hard and soft labels together beat soft labels, which beat hard labels.",
            [pairs.assign(place="all sizes") for pairs in labels_by_kind],
        ),
        Claim(
            "A12a",
            "da_lr_prior is worse than lr_target and da_nb.",
            [over_prior, nb_over_prior.query(f"not ({_NB_EXCEPTIONS})")],
        ),
        Claim(
            "A12b", f"da_lr_mix beats {listed(rivals)}.", methods(*product(["da_lr_mix"], rivals))
        ),
        Claim(
            "A12c",
            f"The best em_lr variant beats {listed(rivals)}.",
            methods(*product([_BEST_EM], rivals)),
            notes=[_PICKED],
        ),
        Claim(
            "A12d",
            f"da_lr_mix and the best em_lr variant are level with da_svm (within {MARGIN}).",
            methods(("da_lr_mix", "da_svm"), (_BEST_EM, "da_svm")),
            LEVEL_WITH,
            [_PICKED, "The thesis counts 9 and 7 wins in 16 cases, which is read here as level."],
        ),
    ]
