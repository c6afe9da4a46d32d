"""The two published tables as studies of one fold, so that claims and figures can read them."""

import csv
from functools import cache
from importlib.resources import files

from fewsplice.report.study import Record, Study

ALL_ORGANISMS = "five organisms"


def _cell(study: str, row: dict[str, str]) -> Record:
    if study == "ensembles":
        ratio, auprc = int(row["ratio"]), float(row["auprc"])
        return {"budget": "stated", "organism": ALL_ORGANISMS, "ratio": ratio, "auprc": auprc}
    size, auprc = int(row["size"]), float(row["auprc_percent"]) / 100
    return {"target": row["target"], "features": row["features"], "size": size, "auprc": auprc}


@cache
def published(study: str) -> Study:
    name = {"ensembles": "table1.tsv", "adaptation": "table5_4.tsv"}[study]
    lines = (files("fewsplice.report") / "data" / name).read_text("utf-8").splitlines()
    cells = [
        {"method": row["method"], "fold": 0, "chosen": {}, **_cell(study, row)}
        for row in csv.DictReader(lines, delimiter="\t")
    ]
    methods = {c["method"]: {"use": c["method"], "settings": {}, "origin": "paper"} for c in cells}
    return Study(
        {
            "study": study,
            "site": "acceptor",
            "config": {"folds": 1, "source": "c_elegans"},
            "methods": methods,
            "datasets": {},
            "cells": cells,
        }
    )
