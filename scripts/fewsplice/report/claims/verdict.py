"""From a claim's cases to its verdict.

A case is one pair of values in one organism. A comparison is the mean of some cases, taken fold
by fold, so that nested ratios or sizes never count as independent samples. A claim says that each
of its comparisons lies in a range.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewsplice.protocol.statistics import LEVEL, Estimate, estimate, holm

# The smallest multiple of 0.01 within which the published Table 1 meets its own two claims of
# no difference at every ratio. It must never be fitted to a run's results.
MARGIN = 0.05
ABOVE = (0.0, math.inf)
LEVEL_WITH = (-MARGIN, MARGIN)


class Side(NamedTuple):
    """One value a fold. Sides are paired by fold in one organism, and independent otherwise."""

    organism: str
    folds: np.ndarray


class Case(NamedTuple):
    """Cases with the same `subject` and `place` form one comparison; `where` tells them apart."""

    subject: str
    place: str
    where: str
    first: Side
    second: Side

    @property
    def effect(self) -> float:
        return round(float(self.first.folds.mean() - self.second.folds.mean()), 12)


@dataclass(frozen=True)
class Claim:
    label: str
    statement: str
    cases: Sequence[Case]
    expected: tuple[float, float] = ABOVE
    notes: Sequence[str] = ()

    def expects(self, effect: float) -> bool:
        return self.expected[0] < effect < self.expected[1]


@dataclass(frozen=True)
class Comparison:
    """`outcome` is `for`, `against` or `open`, by the corrected test after Holm's adjustment."""

    subject: str
    place: str
    first: float
    second: float
    estimate: Estimate
    p_paired: float
    p_corrected: float
    p_holm: float
    outcome: str


@dataclass(frozen=True)
class Verdict:
    """`overall` is the mean effect over all the claim's cases, if it has any."""

    claim: Claim
    overall: Estimate | None
    comparisons: Sequence[Comparison]

    def count(self, outcome: str) -> int:
        return sum(comparison.outcome == outcome for comparison in self.comparisons)

    @property
    def word(self) -> str:
        if not self.comparisons:
            return "not tested"
        if self.count("against"):
            return "fails"
        return "undecided" if self.count("open") else "holds"


def _mean_effect(cases: Sequence[Case], test_to_training: float) -> Estimate:
    by_organism: dict[str, np.ndarray] = {}
    for case in cases:
        for sign, (organism, folds) in ((1, case.first), (-1, case.second)):
            by_organism[organism] = by_organism.get(organism, 0) + sign * folds / len(cases)
    return estimate(by_organism.values(), test_to_training)


def judge(claim: Claim, test_to_training: float) -> Verdict:
    groups: dict[tuple[str, str], list[Case]] = {}
    for case in claim.cases:
        groups.setdefault((case.subject, case.place), []).append(case)
    estimates = [_mean_effect(cases, test_to_training) for cases in groups.values()]
    p_values = [found.p_value_for_range(*claim.expected) for found in estimates]
    comparisons = []
    for (name, cases), found, p_corrected, p_holm in zip(
        groups.items(), estimates, p_values, holm(p_values), strict=True
    ):
        side = "for" if claim.expects(found.effect) else "against"
        comparisons.append(
            Comparison(
                *name,
                first=float(np.mean([case.first.folds.mean() for case in cases])),
                second=float(np.mean([case.second.folds.mean() for case in cases])),
                estimate=found,
                p_paired=_mean_effect(cases, 0).p_value_for_range(*claim.expected),
                p_corrected=p_corrected,
                p_holm=p_holm,
                outcome=side if p_holm < LEVEL else "open",
            )
        )
    overall = _mean_effect(claim.cases, test_to_training) if claim.cases else None
    return Verdict(claim, overall, comparisons)
