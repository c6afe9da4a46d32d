"""From pairs of cells to verdicts.

A comparison is the mean difference of the pairs that share a `subject` and a `place`. It is taken
fold by fold, so that nested ratios or sizes never count as independent samples. A claim says that
each of its comparisons lies in a range.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fewsplice.protocol.statistics import LEVEL, estimate, holm, p_value
from fewsplice.report.readings import Reading
from fewsplice.report.study import FOLD, NAMES, select

# The smallest multiple of 0.01 within which the published Table 1 meets its own two claims of
# no difference at every ratio (CTEPD is 0.048 below CTEOD at 1:5). It must never be fitted to a
# run's results.
MARGIN = 0.05
ABOVE = (0.0, math.inf)
LEVEL_WITH = (-MARGIN, MARGIN)
OUTCOMES = ["for", "against", "open"]

_VERDICT = ["claim", "reading"]
_COMPARISON = [*_VERDICT, "subject", "place"]


@dataclass(frozen=True)
class Claim:
    label: str
    statement: str
    pairs: Sequence[pd.DataFrame]
    expected: tuple[float, float] = ABOVE
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Judgement:
    """In each frame, `claim` is a label and `reading` a position in `readings`.

    A claim with no pairs under a reading has no row for it: it was not tested.
    """

    claims: Sequence[Claim]
    readings: Sequence[Reading]
    pairs: pd.DataFrame
    comparisons: pd.DataFrame
    verdicts: pd.DataFrame

    def by_reading(self, claim: str) -> pd.DataFrame:
        """A claim's verdicts under the main reading, then under those that test as much of it."""
        return select(self.verdicts, claim=claim, complete=True).sort_values("reading")

    def word(self, claim: str) -> str:
        return next(iter(self.by_reading(claim)["word"]), "not tested")


def paired(first: pd.DataFrame, second: pd.DataFrame, *apart: str) -> pd.DataFrame:
    """`first`, with the `value` of the cell in `second` that differs only in the names `apart`."""
    shared = [name for name in ["reading", *NAMES, *FOLD] if name in first and name not in apart]
    others = second[shared].assign(second=second["value"], second_organism=second["organism"])
    return first.merge(others, on=shared)


def versus(
    cells: pd.DataFrame, name: str, first: Any, second: Any, spell: Callable[[Any], str] = str
) -> pd.DataFrame:
    """The pairs in which `name` is `first` and `second`."""
    pairs = paired(cells[cells[name] == first], cells[cells[name] == second], name)
    return pairs.assign(subject=f"{spell(first)} vs {spell(second)}")


def best_of(cells: pd.DataFrame, within: list[str], among: list[str]) -> pd.DataFrame:
    """For each group `within`, the cells of whichever of `among` has the highest mean."""
    means = cells.groupby([*within, *among], sort=False, as_index=False)["value"].mean()
    best = means.loc[means.groupby(within)["value"].idxmax()]
    return cells.merge(best[[*within, *among]])


def _terms(pairs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """What each fold of each organism adds to its group's mean difference."""
    cases = pairs.groupby([*by, *FOLD])["value"].transform("size")
    first = pairs.assign(value=pairs["value"] / cases)
    second = pairs.assign(value=-pairs["second"] / cases, organism=pairs["second_organism"])
    folds = pd.concat([first, second]).groupby([*by, "organism", *FOLD], sort=False)
    return folds.agg({"value": "sum", "test_share": "mean"}).reset_index()


def judge(claims: Sequence[Claim], readings: Sequence[Reading]) -> Judgement:
    pairs = pd.concat(
        part.assign(claim=claim.label, floor=claim.expected[0], ceiling=claim.expected[1])
        for claim in claims
        for part in claim.pairs
    ).reset_index(drop=True)
    terms = _terms(pairs, _COMPARISON)
    means = pairs.groupby(_COMPARISON)[["value", "second"]].mean()
    ends = pairs.groupby(_COMPARISON)[["floor", "ceiling"]].first()
    found = estimate(terms, _COMPARISON).join([means, ends])
    plain = estimate(terms.assign(test_share=0), _COMPARISON)
    found["p_paired"] = p_value(plain, found["floor"], found["ceiling"])
    found["p_corrected"] = p_value(found, found["floor"], found["ceiling"])
    found["p_holm"] = found.groupby(_VERDICT)["p_corrected"].transform(holm)
    side = np.where(as_claimed(found), "for", "against")
    found["outcome"] = np.where(found["p_holm"] < LEVEL, side, "open")

    verdicts = estimate(_terms(pairs, _VERDICT), _VERDICT)
    for outcome in OUTCOMES:
        verdicts[outcome] = (found["outcome"] == outcome).groupby(_VERDICT).sum()
    decided = [verdicts["against"] > 0, verdicts["open"] == 0]
    verdicts["word"] = np.select(decided, ["fails", "holds"], "undecided")
    # A reading under which fewer methods ran than under the main one judges a smaller claim.
    counts = verdicts[OUTCOMES].sum(axis=1).sort_index()
    verdicts["complete"] = counts >= counts.groupby("claim").transform("first")
    return Judgement(claims, readings, pairs, found.reset_index(), verdicts.reset_index())


def as_claimed(found: pd.DataFrame) -> pd.Series:
    return found["effect"].between(found["floor"], found["ceiling"], "neither")
