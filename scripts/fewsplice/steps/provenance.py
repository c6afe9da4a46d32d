import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy  # noqa: F401  (so that its BLAS is loaded)
from threadpoolctl import threadpool_info

from fewsplice import __version__
from fewsplice.files import read_json, write_json

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "matplotlib", "pandas", "jax", "optax")


def main(
    provenance: Path, *, summaries: list[Path], datasets: dict[str, Any], snakemake: str, **run: Any
) -> None:
    digests = {summary["name"]: summary["sha256"] for summary in map(read_json, summaries)}
    versions = {name: metadata.version(name) for name in _LIBRARIES}
    blas = [
        f"{b['internal_api']} {b['version']} {b.get('architecture')}" for b in threadpool_info()
    ]
    content = {
        "format": 1,
        "fewsplice": __version__,
        **run,
        "versions": {"python": platform.python_version(), "snakemake": snakemake, **versions},
        "platform": {"system": platform.platform(), "blas": ", ".join(blas)},
        "datasets": {
            name: {
                "origin": entry["origin"],
                "sha256": digests[name],
                "simulated": entry["simulated"],
            }
            for name, entry in datasets.items()
        },
    }
    write_json(provenance, content, indent=2)
