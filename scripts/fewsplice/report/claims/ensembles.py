"""What Stanescu and Caragea conclude from Table 1. The labels E1 to E9 are ours."""

import math

import pandas as pd

from fewsplice.report.claims.verdict import LEVEL_WITH, MARGIN, Claim, paired, versus
from fewsplice.report.study import Study, select

# The ratio from which the paper finds a method below LBE.
_BELOW_FROM = {"CTEO": 20, "STEO": 20, "STEP": 10}
_PLAIN = ("CTEO", "STEO", "CTEP", "STEP")
_DISTRIBUTED = tuple(f"{name}D" for name in _PLAIN)


def claims(study: Study, cells: pd.DataFrame) -> list[Claim]:
    def at_each(first: str, second: str, low: float = 0, high: float = math.inf) -> pd.DataFrame:
        pairs = versus(cells, "method", first, second)
        return pairs[pairs["ratio"].between(low, high)]

    def over_all(first: str, second: str) -> pd.DataFrame:
        return at_each(first, second).assign(place="all ratios")

    def at_mild_ratios(method: str) -> pd.DataFrame:
        return at_each(method, "LBE", 5, _BELOW_FROM.get(method, 41) - 1)

    baseline, mildest = select(cells, method="LBE"), study.values("ratio")[0]
    is_mildest = baseline["ratio"] == mildest
    drift = paired(baseline[~is_mildest], baseline[is_mildest], "ratio")
    return [
        Claim(
            "E1",
            "The ensembles beat LBE from 1:5 to 1:40, apart from the exceptions in E2.",
            [at_mild_ratios(method) for method in _PLAIN + _DISTRIBUTED],
        ),
        Claim(
            "E2",
            "CTEO and STEO fall below LBE from 1:20 on, and STEP from 1:10 on.",
            [at_each("LBE", method, start) for method, start in _BELOW_FROM.items()],
        ),
        Claim(
            "E3",
            "CTEOD, CTEPD and STEPD beat LBE at every ratio.",
            [at_each(method, "LBE") for method in ("CTEOD", "CTEPD", "STEPD")],
        ),
        Claim("E4", "Each D variant beats its plain twin.", [over_all(f"{m}D", m) for m in _PLAIN]),
        Claim("E5", "STEPD beats STEOD.", [over_all("STEPD", "STEOD")]),
        Claim(
            "E6",
            "Co-training beats self-training, apart from the exception in E7.",
            [over_all(f"CT{variant}", f"ST{variant}") for variant in ("EP", "EOD", "EPD")],
        ),
        Claim("E7", "STEO beats CTEO.", [over_all("STEO", "CTEO")]),
        Claim(
            "E8",
            f"CTEPD equals CTEOD at every ratio (within {MARGIN}).",
            [at_each("CTEPD", "CTEOD")],
            LEVEL_WITH,
        ),
        Claim(
            "E9",
            f"LBE is flat across ratios (within {MARGIN}).",
            [drift.assign(subject=f"LBE vs itself at 1:{mildest}")],
            LEVEL_WITH,
        ),
    ]
