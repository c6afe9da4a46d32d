"""What Stanescu and Caragea conclude from Table 1."""

import math
from collections.abc import Iterable, Iterator

from fewsplice.report.claims.verdict import LEVEL_WITH, MARGIN, Case, Claim, Side
from fewsplice.report.study import Study

# The ratio from which the paper finds a method below LBE.
_BELOW_FROM = {"CTEO": 20, "STEO": 20, "STEP": 10}
_PLAIN = ("CTEO", "STEO", "CTEP", "STEP")
_DISTRIBUTED = tuple(f"{name}D" for name in _PLAIN)


def cases_between(
    study: Study,
    budget: str,
    subject: str,
    place: str,
    first: tuple[int, str],
    second: tuple[int, str],
) -> Iterator[Case]:
    """One case for each organism that has both (ratio, method) pairs."""
    for organism in study.axis("organism"):
        keys = [(budget, organism, *side) for side in (first, second)]
        if all(key in study.auprc for key in keys):
            sides = (Side(organism, study.auprc[key]) for key in keys)
            yield Case(subject, place, f"1:{first[0]}", *sides)


def claims(study: Study, budget: str, partner: str) -> list[Claim]:
    lineup, ratios = study.lineup(partner), study.axis("ratio", budget=budget)

    def versus(first: str, second: str, at: Iterable[int] | None = None) -> Iterator[Case]:
        """One comparison at each of the given ratios, or else one over all ratios."""
        for ratio in ratios if at is None else at:
            place = "all ratios" if at is None else f"1:{ratio}"
            sides = ((ratio, lineup.get(role, "")) for role in (first, second))
            yield from cases_between(study, budget, f"{first} vs {second}", place, *sides)

    def claim(label: str, statement: str, *parts: Iterable[Case], equal: bool = False) -> Claim:
        cases = [case for part in parts for case in part]
        if equal:
            return Claim(label, f"{statement} (within {MARGIN}).", cases, LEVEL_WITH)
        return Claim(label, f"{statement}.", cases)

    def mild_ratios(method: str) -> list[int]:
        return [r for r in ratios if 5 <= r <= 40 and r < _BELOW_FROM.get(method, math.inf)]

    def drift_of_baseline(ratio: int) -> Iterator[Case]:
        sides = ((at, lineup.get("LBE", "")) for at in (ratio, ratios[0]))
        return cases_between(study, budget, f"LBE vs itself at 1:{ratios[0]}", f"1:{ratio}", *sides)

    return [
        claim(
            "E1",
            "The ensembles beat LBE from 1:5 to 1:40, apart from the exceptions in E2",
            *(versus(method, "LBE", mild_ratios(method)) for method in _PLAIN + _DISTRIBUTED),
        ),
        claim(
            "E2",
            "CTEO and STEO fall below LBE from 1:20 on, and STEP from 1:10 on",
            *(
                versus("LBE", method, [ratio for ratio in ratios if ratio >= start])
                for method, start in _BELOW_FROM.items()
            ),
        ),
        claim(
            "E3",
            "CTEOD, CTEPD and STEPD beat LBE at every ratio",
            *(versus(method, "LBE", ratios) for method in ("CTEOD", "CTEPD", "STEPD")),
        ),
        claim("E4", "Each D variant beats its plain twin", *map(versus, _DISTRIBUTED, _PLAIN)),
        claim("E5", "STEPD beats STEOD", versus("STEPD", "STEOD")),
        claim(
            "E6",
            "Co-training beats self-training, apart from the exception in E7",
            *(versus(f"CT{variant}", f"ST{variant}") for variant in ("EP", "EOD", "EPD")),
        ),
        claim("E7", "STEO beats CTEO", versus("STEO", "CTEO")),
        claim(
            "E8", "CTEPD equals CTEOD at every ratio", versus("CTEPD", "CTEOD", ratios), equal=True
        ),
        claim("E9", "LBE is flat across ratios", *map(drift_of_baseline, ratios[1:]), equal=True),
    ]
