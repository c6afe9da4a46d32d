"""Seeded stand-ins for gathered studies, whose true effects a test can choose."""

from itertools import product
from pathlib import Path

import numpy as np
import yaml

ENSEMBLES = ("LBE", "CTEO", "STEO", "CTEP", "STEP", "CTEOD", "STEOD", "CTEPD", "STEPD")
EM_METHODS = ("em_lr_soft", "em_lr_hard", "em_lr_both", "da_nb")
CLASSIFIERS = ("lr_source", "lr_target", "da_lr_mix", "da_lr_prior", *EM_METHODS, "da_svm")
ORGANISMS = ("c_elegans", "c_remanei", "p_pacificus", "d_melanogaster", "a_thaliana")
WEIGHTS = (0.2, 0.4, 0.6, 0.8)


def _method(name, variants):
    settings = dict(variants.get(name, {}))
    use = settings.pop("use", name)
    origin = "fewsplice" if use == "motif_em" else "user"
    return {
        "use": use,
        "settings": settings,
        "origin": "paper" if use in ENSEMBLES + CLASSIFIERS else origin,
    }


def _dataset(name, rng, simulated, site):
    frequencies = rng.dirichlet([3, 2, 2, 3], (2, 141))
    column, letters = (60, [0, 2]) if site == "acceptor" else (80, [2, 3])
    frequencies[:, column : column + 2] = np.eye(4)[letters]
    return {
        "name": name,
        "site": site,
        "simulated": simulated,
        "true_sites": 1600,
        "decoys": 158400,
        "asked_true_sites": 1600,
        "imbalance": 99,
        "counts": {"introns": 15000, "identical windows merged": 12},
        "sha256": {"genome": "ab" * 32, "annotation": "cd" * 32},
        "base_frequencies": dict(zip(("true_sites", "decoys"), frequencies.tolist(), strict=True)),
        "origin": {"genome": f"{name}/genome.fa.gz", "annotation": f"{name}/genes.gff3"},
        "catalogue": not simulated,
    }


def _record(rng, auprc, noise, rounds):
    auprc = float(np.clip(auprc + noise * rng.normal(), 0.001, 1))
    return {
        "auprc": auprc,
        "auprc_trapezoid_labels": (1 + auprc) / 2,
        "auprc_trapezoid_posteriors": auprc,
        "labelled_true_sites": 14,
        "training_windows": 144000,
        "test_windows": 16000,
        "settings": {},
        "chosen": {},
        "rounds": rounds,
        "stop_reason": "round limit",
        "precision": (1 - np.linspace(0.02, 0.99, 50) ** (auprc / (1.01 - auprc))).tolist(),
        "grid": [],
        "picks": [[8, int(rng.integers(9)), 8, 8] for _ in range(rounds)],
    }


def _gathered(study, config, cells, names, variants, rng, simulated, site):
    return {
        "study": study,
        "seed": 0,
        "site": site,
        "imbalance": 99,
        "config": config,
        "methods": {name: _method(name, variants or {}) for name in config["methods"]},
        "datasets": {name: _dataset(name, rng, simulated, site) for name in names},
        "cells": [{"study": study, **cell} for cell in cells],
    }


def ensembles(
    truth=lambda **names: 0.5,
    noise=0.02,
    organisms=ORGANISMS[:3],
    ratios=(5, 20, 99),
    folds=4,
    budgets=("stated",),
    methods=ENSEMBLES,
    variants=None,
    simulated=False,
    site="acceptor",
    seed=0,
    repeats=1,
):
    """`truth` maps a cell's names to its expected auPRC, to None if skipped, or to a cause."""
    rng = np.random.default_rng(seed)
    axes = ("budget", "organism", "ratio", "repeat", "fold", "method")
    cells = []
    for values in product(budgets, organisms, ratios, range(repeats), range(folds), methods):
        names = dict(zip(axes, values, strict=True))
        if (auprc := truth(**names)) is None:
            cells.append(names | {"skipped": "too few decoys"})
            continue
        if isinstance(auprc, str):
            cells.append(names | {"failed": auprc})
            continue
        record = _record(rng, auprc, noise, rounds=0 if names["method"] == "LBE" else 5)
        record["training_windows"] = 1440 * (names["ratio"] + 1)
        if isinstance(names["budget"], float):
            record["labelled_true_sites"] = round(1440 * names["budget"])
        if names["budget"] == "scaled":
            record["labelled_true_sites"] = round(record["training_windows"] / 1000)
        cells.append(names | record)
    config = {"organisms": organisms, "ratios": ratios, "folds": folds, "methods": methods}
    return _gathered("ensembles", config, cells, organisms, variants, rng, simulated, site)


def adaptation(
    truth=lambda **names: 0.5,
    noise=0.02,
    weight=lambda target: 0.6,
    source=ORGANISMS[0],
    targets=ORGANISMS[2:],
    sizes=(2500, 16000),
    folds=3,
    features=("1mer", "1mer+3mer"),
    methods=CLASSIFIERS,
    variants=None,
    tuning="validation",
    simulated=False,
    site="acceptor",
    seed=0,
    repeats=1,
):
    """`weight` maps a target to the delta and alpha that its searches choose."""
    rng = np.random.default_rng(seed)
    axes = ("target", "size", "repeat", "fold", "features", "method")
    cells = []
    for values in product(
        targets, sizes, range(repeats), range(folds), (*features, "own"), methods
    ):
        names = dict(zip(axes, values, strict=True))
        described = _method(names["method"], variants or {})
        use, own = described["use"], described["origin"] != "paper"
        if own != (names["features"] == "own") or (use, values[4]) == ("da_svm", "1mer+3mer"):
            continue
        if (auprc := truth(**names)) is None:
            cells.append(names | {"skipped": "the pool is too small"})
            continue
        if isinstance(auprc, str):
            cells.append(names | {"failed": auprc})
            continue
        record = _record(rng, auprc, noise, rounds=int(use in EM_METHODS))
        if use == "da_lr_mix":
            record["chosen"] = {"delta": weight(names["target"])}
            record["grid"] = [{"settings": {"delta": d}, "auprc": auprc} for d in WEIGHTS]
        if use in EM_METHODS:
            record["chosen"] = {"alpha": weight(names["target"]), "beta": 0.8, "kept": 1.0}
            record["grid"] = [
                {"settings": {"alpha": a, "beta": b, "kept": k}, "auprc": auprc * k + a * b / 50}
                for a, b, k in product(WEIGHTS, WEIGHTS, (0.6, 1.0))
            ]
        cells.append(names | record)
    config = {"source": source, "targets": targets, "sizes": sizes, "folds": folds}
    config |= {"features": features, "tuning": tuning, "methods": methods}
    datasets = (source, *targets)
    return _gathered("adaptation", config, cells, datasets, variants, rng, simulated, site)


def genomes(organisms=("a_thaliana", "mine"), genes=(0, 100, 10, "all"), draws=2):
    """Each amount of genes adds 0.1, each draw 0.02, and acceptors are 0.01 above donors."""
    cells = []
    for organism, amount, draw in product(organisms, genes, range(draws)):
        if draw and amount in (0, "all"):
            continue
        level = 0.5 + [0, 10, 100, "all"].index(amount) / 10 + draw / 50
        cell = {"organism": organism, "genes": amount, "draw": draw, "network": level > 0.71}
        for site, value in (("acceptor", level + 0.01), ("donor", level)):
            cell[site] = {"true_sites": 900, "auprc": value + 0.1, "auprc_genome": value}
            cell[site] |= {"auprc_noncoding": value / 2, "trust": value if amount else None}
        cells.append(cell)
    datasets = {name: {"simulated": False, "catalogue": False} for name in organisms}
    return {"study": "genomes", "config": {}, "methods": {}, "datasets": datasets, "cells": cells}


def all_readings():
    """The variants of examples/all_readings.yaml."""
    example = Path(__file__).parents[2] / "examples/all_readings.yaml"
    return yaml.safe_load(example.read_text())["methods"]


PROVENANCE = {
    "format": 1,
    "fewsplice": "0.1.0",
    "config": {"seed": 0, "site": "acceptor"},
    "versions": {"numpy": "2.0"},
    "platform": {"machine": "x86_64"},
    "datasets": {},
}
USAGE = {
    "encode": {"jobs": 3, "cpu_seconds": 4.5, "peak_mb": 210.0},
    "ensemble_cell": {"jobs": 324, "cpu_seconds": 1234.5, "peak_mb": 120.0},
}
