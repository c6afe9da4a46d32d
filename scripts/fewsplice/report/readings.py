"""The ways to read what a paper leaves open, and which of a run's methods stand for each."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import pandas as pd

from fewsplice.report.study import Study

# A label budget and a value for each open setting, as far as the study has them.
Reading = dict[str, str]


class _OpenSetting(NamedTuple):
    values: tuple[str, ...]  # the default first
    methods: tuple[str, ...]
    meaning: str


OPEN_SETTINGS = {
    "partner": _OpenSetting(
        ("unsure", "agrees"),
        ("CTEO", "CTEP", "CTEOD", "CTEPD"),
        "Partner: the paper gives no threshold for the other view's low confidence in co-training. "
        "'unsure' takes the less confident half of the windows on which both views agree, and "
        "'agrees' asks for agreement only.",
    ),
    "augment": _OpenSetting(
        ("positives", "both"),
        ("CTEPD", "STEPD"),
        "Augment: the paper's prose has CTEPD and STEPD add true sites only ('positives'), but "
        "step 9 of its Algorithm 4 adds decoys too ('both').",
    ),
}


def _stand_ins(study: Study) -> dict[str, Reading]:
    """The methods that can stand for a paper's, each with its values of the open settings.

    A variant can only if it changes nothing else.
    """
    found = {}
    for name in study.methods_from("paper"):
        use, settings = study.methods[name]["use"], study.methods[name]["settings"]
        if name == use or settings.keys() <= OPEN_SETTINGS.keys():
            found[name] = {
                key: settings.get(key, setting.values[0])
                for key, setting in OPEN_SETTINGS.items()
                if use in setting.methods
            }
    return found


def readings(study: Study) -> list[Reading]:
    """Every combination of the budgets and open settings that ran. The first is the main one."""
    choices = {"budget": study.values("budget")} if "budget" in study.names else {}
    for key, setting in OPEN_SETTINGS.items():
        used = {own.get(key) for own in _stand_ins(study).values()}
        if values := [value for value in setting.values if value in used]:
            choices[key] = values
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def lineup(study: Study, reading: Reading) -> dict[str, str]:
    """The name in the config -> the name in the paper, of the methods that stand for a reading."""
    by_role: dict[str, str] = {}
    for name, own in _stand_ins(study).items():
        role = study.methods[name]["use"]
        if own.items() <= reading.items() and (name == role or role not in by_role):
            by_role[role] = name
    return {name: role for role, name in by_role.items()}


def roles(study: Study) -> dict[str, str]:
    """The lineups of all readings together."""
    return {name: role for r in readings(study) for name, role in lineup(study, r).items()}


def cells_under(study: Study, reading: Reading) -> pd.DataFrame:
    """Without other readings' cells. `role` is a method's name in the paper, if it has one."""
    own = lineup(study, reading)
    cells = study.cells[~study.cells["method"].isin(roles(study).keys() - own.keys())]
    if "budget" in reading:
        cells = cells[cells["budget"] == reading["budget"]]
    return cells.assign(role=cells["method"].map(own.get))


def varied(found: Sequence[Reading]) -> list[str]:
    """The keys in which some readings differ."""
    return [key for key in found[0] if len({reading[key] for reading in found}) > 1]


def reading_name(reading: Reading, keys: Sequence[str]) -> str:
    """Such as `budget scaled, partner agrees`."""
    return ", ".join(f"{key} {reading[key]}" for key in keys)


def main_reading_name(study: Study) -> str:
    """In brackets, to follow a word; nothing if the run has no other reading."""
    found = readings(study)
    return f" ({reading_name(found[0], varied(found))})" if len(found) > 1 else ""
