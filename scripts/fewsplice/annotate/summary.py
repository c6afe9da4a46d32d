"""What a model found in its genome and how far to trust it, in words."""

from collections.abc import Iterator
from typing import Any

from fewsplice.annotate.model import SpliceModel
from fewsplice.genome.annotation import describe_counts

NAMES = {"acceptor": "acceptors", "donor": "GT donors", "gc_donor": "GC donors"}
LEAST_SITES = 10  # for an auPRC to be worth printing


def summary(model: SpliceModel) -> Iterator[str]:
    origin = model.origin
    yield describe_counts(origin["counts"])
    yield from _choice(origin)
    for name, found in origin["sites"].items():
        rate, candidates = model.calibrations[name].base_rate, found["candidates"]
        annotated = f"; {found['true_sites']:,} are annotated" if origin["annotation"] else ""
        yield (
            f"{NAMES[name]}: about {rate * candidates:,.0f} of the genome's {candidates:,} "
            f"candidates ({rate:.2%}) are true{annotated}"
        )
        if found.get("trust") is not None:
            yield f"  expected auPRC among all candidates: {found['trust']:.2f}"
        if found["auprc"] is not None and found.get("held_out_sites", LEAST_SITES) >= LEAST_SITES:
            sites = f" ({found['held_out_sites']:,} sites)" if "held_out_sites" in found else ""
            yield f"  auPRC within held-out {origin['decoys_within']}: {found['auprc']:.3f}{sites}"


def _choice(origin: dict[str, Any]) -> Iterator[str]:
    if "chosen" not in origin:  # format 1
        return
    source = origin["source_model"]
    yield f"chose {origin['chosen']}" + (f" (source: {_name(source)})" if source else "")
    if len(origin["tried"]) > 1:
        for fit, area in origin["tried"].items():
            yield f"  tried {fit}" + (f": held-out auPRC {area:.3f}" if area is not None else "")


def _name(origin: dict[str, Any]) -> str:
    return origin.get("name") or f"the model of {origin['genome']['name']}"
