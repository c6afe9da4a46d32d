"""What a model found in its genome and how far to trust it, in words."""

from collections.abc import Iterator

from fewsplice.annotate.model import SpliceModel
from fewsplice.genome.annotation import describe_counts

NAMES = {"acceptor": "acceptors", "donor": "GT donors", "gc_donor": "GC donors"}


def summary(model: SpliceModel) -> Iterator[str]:
    origin = model.origin
    yield describe_counts(origin["counts"])
    for name, found in origin["sites"].items():
        rate, candidates = model.calibrations[name].base_rate, found["candidates"]
        annotated = f"; {found['true_sites']:,} are annotated" if origin["annotation"] else ""
        yield (
            f"{NAMES[name]}: about {rate * candidates:,.0f} of the genome's {candidates:,} "
            f"candidates ({rate:.2%}) are true{annotated}"
        )
        if found.get("trust") is not None:
            yield f"  expected auPRC among all candidates: {found['trust']:.2f}"
        if found["auprc"] is not None:
            sites = f" ({found['held_out_sites']:,} sites)" if "held_out_sites" in found else ""
            yield f"  auPRC within held-out {origin['decoys_within']}: {found['auprc']:.3f}{sites}"
