"""What the thesis concludes from Table 5.4: its findings A1 to A3, A11 and A12."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from fewsplice.report.claims.verdict import LEVEL_WITH, MARGIN, Case, Claim, Side
from fewsplice.report.study import OWN_FEATURES, Key, Record, Study
from fewsplice.report.wording import SPECIES, listed, species

EM_VARIANTS = ("em_lr_soft", "em_lr_hard", "em_lr_both")
_PROPOSED = ("da_lr_mix", *EM_VARIANTS)
_BEST_EM = "the best em_lr"
_NEMATODES = ("c_remanei", "p_pacificus")
# Where the thesis itself finds da_lr_prior above da_nb.
_NB_EXCEPTIONS = {(target, "1mer", 40000) for target in ("d_melanogaster", "a_thaliana")}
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
    note: str


def targets_by_distance(study: Study) -> Targets:
    targets = study.axis("target")
    if study.config["source"] == "c_elegans" and set(targets) <= set(SPECIES):
        order = [name for name in SPECIES if name in targets]
        close = [name for name in order if name in _NEMATODES]
        return Targets(order, close, [name for name in order if name not in close], "")
    note = (
        "The targets are not the thesis's, so their order in the config is taken as their "
        "distance from the source, nearest first."
    )
    half = len(targets) // 2
    return Targets(targets, targets[:half], targets[half:] if half else [], note)


def _found(cell: Record, setting: str) -> float | None:
    """What a search chose. A value that was fixed, or taken unsearched, is no finding."""
    tried = {point["settings"].get(setting) for point in cell.get("grid", ())}
    return cell["chosen"][setting] if len(tried) > 1 else None


class _Cases:
    """Builds cases from keys that name a method as the thesis does, skipping what did not run."""

    def __init__(self, study: Study) -> None:
        self.study, self.lineup = study, study.lineup()
        self.features = [name for name in study.axis("features") if name != OWN_FEATURES]
        self.sizes = study.axis("size")
        self.targets = study.axis("target")

    def side(self, key: Key, measure: str) -> Side | None:
        """`measure` is `auprc`, `gain` over lr_target, or the name of a chosen setting."""
        *place, role = key
        if role == _BEST_EM:
            variants = filter(None, (self.side((*place, name), measure) for name in EM_VARIANTS))
            return max(variants, key=lambda side: side.folds.mean(), default=None)
        if measure == "gain":
            own, alone = (self.side((*place, name), "auprc") for name in (role, "lr_target"))
            return Side(own.organism, own.folds - alone.folds) if own and alone else None
        cells = self.study.groups.get((*place, self.lineup.get(role)), [])
        values = [c["auprc"] if measure == "auprc" else _found(c, measure) for c in cells]
        return Side(place[0], np.array(values)) if values and None not in values else None

    def between(
        self, subject: str, place: str, first: Key, second: Key, measure: str = "auprc"
    ) -> Iterator[Case]:
        one, other = self.side(first, measure), self.side(second, measure)
        if one and other:
            target, features, size, role = first
            where = f"{species(target)}, {features}, {size:,}"
            yield Case(subject, place, where if role in subject else f"{where}, {role}", one, other)

    def feature_sets(self, better: str, worse: str, target: str, size: int) -> Iterator[Case]:
        for role in _PROPOSED:
            keys = [(target, features, size, role) for features in (better, worse)]
            yield from self.between(f"{better} vs {worse}", species(target), keys[0], keys[1])

    def growing_sizes(self) -> Iterator[Case]:
        for fewer, more in pairwise(self.sizes):
            for target, features, role in product(self.targets, self.features, _PROPOSED):
                keys = [(target, features, size, role) for size in (more, fewer)]
                yield from self.between(f"{more:,} vs {fewer:,}", "all targets", keys[0], keys[1])

    def across_targets(
        self, pairs: Sequence[Sequence[str]], roles: Sequence[str], measure: str
    ) -> Iterator[Case]:
        for pair, features, size, role in product(pairs, self.features, self.sizes, roles):
            first, second = ((target, features, size, role) for target in pair)
            subject = " vs ".join(map(species, pair))
            yield from self.between(subject, "all sizes", first, second, measure)

    def methods(self, *pairs: tuple[str, str], by_size: bool = True) -> Iterator[Case]:
        for pair, size, target, features in product(pairs, self.sizes, self.targets, self.features):
            if pair == ("da_nb", "da_lr_prior") and (target, features, size) in _NB_EXCEPTIONS:
                continue
            first, second = ((target, features, size, role) for role in pair)
            place = f"{size:,} labels" if by_size else "all sizes"
            yield from self.between(" vs ".join(pair), place, first, second)

    def high_beta(self) -> Iterator[Case]:
        for key in product(self.targets, self.features, self.sizes, EM_VARIANTS):
            if side := self.side(key, "beta"):
                middle = Side(side.organism, np.full(len(side.folds), _MIDDLE_OF_GRID))
                yield Case(f"β vs {_MIDDLE_OF_GRID}", "all targets", "", side, middle)


def claims(study: Study) -> list[Claim]:
    cases, targets = _Cases(study), targets_by_distance(study)
    neighbours = list(pairwise(targets.order))
    extremes = [(targets.order[-1], targets.order[0])] if neighbours else []
    rivals = ("lr_source", "lr_target", "da_nb", "da_lr_prior")

    def claim(label: str, statement: str, found: Iterator[Case], *notes: str) -> Claim:
        return Claim(label, statement, list(found), notes=tuple(filter(None, notes)))

    def at_size(names: list[str], end: int, better: str, worse: str) -> Iterator[Case]:
        for target in names:
            size = study.axis("size", target=target)[end]
            yield from cases.feature_sets(better, worse, target, size)

    return [
        claim(
            "A1a",
            "With standardised columns, 3-mers help a close target at its most labels.",
            at_size(targets.close, -1, "1mer+3mer", "1mer"),
            _STANDARDISING,
            targets.note,
        ),
        claim(
            "A1b",
            "With standardised columns, 3-mers hurt a distant target at its fewest labels.",
            at_size(targets.distant, 0, "1mer", "1mer+3mer"),
            _STANDARDISING,
            targets.note,
        ),
        claim("A2", "More target labels give a higher auPRC.", cases.growing_sizes()),
        claim(
            "A3a",
            "The source adds less to a more distant target (da_lr_mix minus lr_target).",
            cases.across_targets(neighbours, ["da_lr_mix"], "gain"),
            targets.note,
        ),
        claim(
            "A3b",
            "auPRC falls from the nearest target to the farthest.",
            cases.across_targets(neighbours, list(cases.lineup), "auprc"),
            targets.note,
        ),
        claim(
            "A11a",
            "da_lr_mix gives the farthest target more weight (δ) than the nearest.",
            cases.across_targets(extremes, ["da_lr_mix"], "delta"),
            _CHOSEN,
            targets.note,
        ),
        claim(
            "A11b",
            "em_lr gives the farthest target more weight (α) than the nearest.",
            cases.across_targets(extremes, EM_VARIANTS, "alpha"),
            _CHOSEN,
            targets.note,
        ),
        claim(
            "A11c",
            f"em_lr does best with a high β (above {_MIDDLE_OF_GRID}, the middle of its grid).",
            cases.high_beta(),
            _CHOSEN,
        ),
        claim(
            "A11d",
            "Hard and soft labels together beat soft labels, which beat hard labels.",
            cases.methods(*pairwise(("em_lr_both", "em_lr_soft", "em_lr_hard")), by_size=False),
        ),
        claim(
            "A12a",
            "da_lr_prior is worse than lr_target and da_nb.",
            cases.methods(("lr_target", "da_lr_prior"), ("da_nb", "da_lr_prior")),
        ),
        claim(
            "A12b",
            f"da_lr_mix beats {listed(rivals)}.",
            cases.methods(*product(["da_lr_mix"], rivals)),
        ),
        claim(
            "A12c",
            f"The best em_lr variant beats {listed(rivals)}.",
            cases.methods(*product([_BEST_EM], rivals)),
            _PICKED,
        ),
        Claim(
            "A12d",
            f"da_lr_mix and the best em_lr variant are level with da_svm (within {MARGIN}).",
            list(cases.methods(("da_lr_mix", "da_svm"), (_BEST_EM, "da_svm"))),
            LEVEL_WITH,
            (_PICKED, "The thesis counts 9 and 7 wins in 16 cases, which is read here as level."),
        ),
    ]
