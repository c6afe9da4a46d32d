"""What a reader must know beside any result: which data it rests on, and whose methods ran."""

import pandas as pd

from fewsplice.report.study import Record, Study
from fewsplice.report.wording import SPECIES, assignments, counted, listed, species

_DATA_NOTES = {
    "simulated": "The data are simulated: these values show that the workflow runs, and say "
    "nothing about real genomes or the published results.",
    "custom": "The data sets come from files named in the config, and are not known to be the ones "
    "behind the published table: this is a test on other data, not a reproduction.",
    "rebuilt": "The data sets are rebuilt from public genomes, and are not the ones behind the "
    "published table: this is a test on other data, not a reproduction.",
}


def dataset_kind(dataset: Record) -> str:
    if dataset["simulated"]:
        return "simulated"
    return "rebuilt" if dataset["catalogue"] else "custom"


def data_kind(datasets: dict[str, Record]) -> str:
    """Of the kinds of data in a study, the one that is furthest from the papers'."""
    kinds = {dataset_kind(dataset) for dataset in datasets.values()}
    return next(kind for kind in _DATA_NOTES if kind in kinds)


def data_label(study: Study) -> str:
    """A title's words for the data, such as `partial rebuilt data`."""
    partial = _smaller_sets(study) or _missing_species(study) or gap_notes(study.records)
    kind = data_kind(study.datasets)
    return f"{'partial ' if partial and kind != 'simulated' else ''}{kind} data"


def _smaller_sets(study: Study) -> list[str]:
    return [
        f"{species(name)} ({dataset['true_sites']:,} of {dataset['asked_true_sites']:,} true sites)"
        for name, dataset in study.datasets.items()
        if dataset["true_sites"] < dataset["asked_true_sites"]
    ]


def _missing_species(study: Study) -> list[str]:
    return [SPECIES[name] for name in SPECIES if name not in study.datasets]


def data_notes(study: Study) -> list[str]:
    notes = [_DATA_NOTES[data_kind(study.datasets)]]
    simulated = [name for name, dataset in study.datasets.items() if dataset["simulated"]]
    if 0 < len(simulated) < len(study.datasets):
        notes = [f"Some data are simulated ({listed(simulated)}): this is not a reproduction."]
    if study.site != "acceptor":  # in the first note, which also heads the report
        notes[0] += f" The sites are {study.site}s; the published study is on acceptors."
    if not simulated and (missing := _missing_species(study)):
        notes.append(f"Of the published study's organisms, this run lacks {listed(missing)}")
    if smaller := _smaller_sets(study):
        notes.append(f"Smaller than asked for: {listed(smaller)}")
    return [note.removesuffix(".") + "." for note in notes + gap_notes(study.records)]


def gap_notes(records: pd.DataFrame) -> list[str]:
    """One note for each skipped `species` and reason, and one for each `method` that failed."""
    skipped = records.groupby(["species", "skipped"], sort=False)
    failed = records.dropna(subset="failed").groupby("method", sort=False)["failed"]
    return [
        *(
            f"Left out: {name} at {listed(cells['place'])} ({reason.removesuffix('.')})."
            for (name, reason), cells in skipped
        ),
        *(
            f"Failed: {counted(len(causes), 'cell')} of {method} "
            f"(the first: {causes.iloc[0].removesuffix('.')})."
            for method, causes in failed
        ),
    ]


def origin_notes(study: Study) -> list[str]:
    return [
        f"{whose}, not in the published study: {listed(names)}."
        for origin, whose in (("fewsplice", "fewsplice's own"), ("user", "Added by the user"))
        if (names := study.methods_from(origin))
    ]


def method_notes(study: Study) -> list[str]:
    changed: dict[str, list[str]] = {}
    for name in study.methods_from("paper", "fewsplice"):
        use, settings = study.methods[name]["use"], study.methods[name]["settings"]
        if settings or name != use:
            described = name if name == use else f"{name} (a variant of {use})"
            changed.setdefault(assignments(settings) or "default settings", []).append(described)
    runs = [f"Run with {how}: {listed(names)}." for how, names in changed.items()]
    return origin_notes(study) + runs


def method_mark(study: Study, method: str) -> str:
    """What follows a method's name to say that it is not one of the papers'."""
    origin = study.methods[method]["origin"]
    return "" if origin == "paper" else f"({origin})"
