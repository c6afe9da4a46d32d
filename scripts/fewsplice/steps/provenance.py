import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_info

from fewsplice import __version__
from fewsplice.files import read_json, write_json

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "matplotlib")


def main(provenance: Path, *studies: Path, snakemake: str, **run: Any) -> None:
    gathered = [read_json(study) for study in studies]
    versions = {name: metadata.version(name) for name in _LIBRARIES}
    blas = [
        f"{b['internal_api']} {b['version']} {b.get('architecture')}" for b in threadpool_info()
    ]
    content = {
        "format": 1,
        "fewsplice": __version__,
        "studies": [study["study"] for study in gathered],
        **run,
        "versions": {"python": platform.python_version(), "snakemake": snakemake, **versions},
        "platform": {"system": platform.platform(), "blas": ", ".join(blas)},
        "datasets": {
            name: {key: dataset[key] for key in ("origin", "sha256", "simulated")}
            for study in gathered
            for name, dataset in study["datasets"].items()
        },
    }
    write_json(provenance, content, indent=2)
