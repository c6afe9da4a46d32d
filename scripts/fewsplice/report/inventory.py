"""What a run was made from and what it cost: data sets, CPU time by rule, and versions."""

import json

from fewsplice.report.caveats import dataset_kind
from fewsplice.report.document import Block, Folded, Listing
from fewsplice.report.study import Record
from fewsplice.report.table import ABSENT, Cell, Panel, Table, row_of
from fewsplice.report.wording import species


def dataset_counts(datasets: dict[str, Record]) -> Table:
    """One column a data set, since what was counted varies with the kind of input."""

    def row(label: str, values: list[int | None]) -> list[Cell]:
        return [Cell(label), *(ABSENT if n is None else Cell(f"{n:,}") for n in values)]

    sets = list(datasets.values())
    sizes = {
        "true sites asked for": "asked_true_sites",
        "true sites": "true_sites",
        "decoys": "decoys",
    }
    in_set = [row(label, [dataset[name] for dataset in sets]) for label, name in sizes.items()]
    counted = dict.fromkeys(name for found in sets for name, n in found["counts"].items() if n)
    in_input = [
        row(
            name.replace("gt_ag", "GT..AG").replace("_", " "), [d["counts"].get(name) for d in sets]
        )
        for name in counted
    ]
    return Table(
        "Counts",
        row_of("Data set", *map(species, datasets)),
        [
            Panel("In the studies' sets", [row_of("kind", *map(dataset_kind, sets)), *in_set]),
            Panel("In the input files", in_input),
        ],
        notes=["A count that is zero in every input is not listed."],
    )


def dataset_origins(datasets: dict[str, Record]) -> Folded:
    rows = [
        [
            *row_of(species(name), kind),
            Cell(origin, details=[f"SHA-256 {sha256}"], tone="literal"),
        ]
        for name, dataset in datasets.items()
        for kind, origins in dataset["origin"].items()
        for origin, sha256 in zip(_each(origins), _each(dataset["sha256"][kind]), strict=True)
    ]
    header = row_of("Data set", "File", "Origin")
    return Folded("Origins and checksums", [Table("", header, [Panel("", rows)], text_columns=3)])


def _each(files: str | list[str]) -> list[str]:
    return [files] if isinstance(files, str) else files


def usage_table(usage: dict[str, Record]) -> Table:
    total = {
        "jobs": sum(rule["jobs"] for rule in usage.values()),
        "cpu_seconds": sum(rule["cpu_seconds"] for rule in usage.values()),
        "peak_mb": max(rule["peak_mb"] for rule in usage.values()),
    }
    by_cost = sorted(usage.items(), key=lambda item: -item[1]["cpu_seconds"])
    rows = [
        row_of(
            name,
            f"{used['jobs']:,}",
            f"{used['cpu_seconds']:,.1f}",
            f"{used['cpu_seconds'] / max(used['jobs'], 1):,.2f}",
            f"{used['peak_mb']:,.0f}",
        )
        for name, used in [*by_cost, ("All rules", total)]
    ]
    return Table(
        "CPU time by rule",
        row_of("Rule", "Jobs", "CPU seconds", "Per job", "Peak MB"),
        [Panel("", rows)],
        "The jobs behind these results, each as measured when it last ran.",
    )


def run_details(provenance: Record) -> list[Block]:
    facts = {
        "fewsplice": provenance["fewsplice"],
        **provenance["versions"],
        **provenance["platform"],
    }
    rows = [row_of(name, str(value)) for name, value in facts.items()]
    versions = Table("", row_of("Name", "Value"), [Panel("", rows)], text_columns=2)
    config = Listing(json.dumps(provenance["config"], indent=2, ensure_ascii=False))
    return [Folded("Versions and platform", [versions]), Folded("The merged config", [config])]
