"""Speed, memory and accuracy, each beside its baseline. Run `python -m benchmarks.NAME --help`."""

import os
import sys
from pathlib import Path

# One core on both sides of every comparison; it must be set before numpy loads.
for _library in ("OPENBLAS", "OMP", "MKL"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"

# The baselines are the tests' oracles.
sys.path.append(str(Path(__file__).parents[1] / "tests"))
