"""How far results move when the libraries run the code that they would pick on another x86 CPU."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.cells import genome_files
from benchmarks.measure import FEWSPLICE, benchmark_parser, print_table

OLDER_CPUS = {
    "AVX2": {
        "OPENBLAS_CORETYPE": "Haswell",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "",
    },
    "SSE4": {
        "OPENBLAS_CORETYPE": "Nehalem",
        "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
        "NUMBA_CPU_NAME": "nehalem",
        "NUMBA_CPU_FEATURES": "",
    },
}


def run_cells(config: dict, variables: dict[str, str]) -> list[dict]:
    native = {
        k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(json.dumps(config))
        command = [*FEWSPLICE, "run", "table1", "table5_4"]
        command += ["--configfile", "config.json"]
        subprocess.run(command, cwd=folder, env=native | variables, capture_output=True, check=True)
        studies = sorted(Path(folder).glob("work/gather/*.json"))
        return [cell for study in studies for cell in json.loads(study.read_text())["cells"]]


def differences(config: dict) -> Iterator[list[object]]:
    native = run_cells(config, {})
    for name, variables in OLDER_CPUS.items():
        pairs = list(zip(native, run_cells(config, variables), strict=True))
        for study in ("ensembles", "adaptation"):
            gaps = [
                (abs(a["auprc"] - b["auprc"]), a["method"]) for a, b in pairs if a["study"] == study
            ]
            changed = sum(gap >= 5e-7 for gap, _ in gaps)
            largest = "{:.1e} ({})".format(*max(gaps)) if max(gaps)[0] else "0"
            yield [name, study, len(gaps), changed, largest]


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    config = {
        "datasets": {
            name: dict(
                zip(("genome", "annotation"), map(str, genome_files(args.data, name)), strict=True)
            )
            for name in ("c_elegans", "p_pacificus", "a_thaliana")
        },
        "ensembles": {
            "organisms": ["a_thaliana"],
            "ratios": [5] if args.quick else [5, 99],
            "folds": 3,
        },
        "adaptation": {
            "targets": ["p_pacificus"],
            "sizes": [2500 if args.quick else 6500],
            "folds": 1,
        },
    }
    header = ["as if on", "study", "cells", "moved by 5e-7 or more", "largest change in auPRC"]
    print_table(header, differences(config))


if __name__ == "__main__":
    main()
