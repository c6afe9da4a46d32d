"""Run every speed and memory benchmark, one after another."""

import subprocess
import sys

from benchmarks.measure import benchmark_parser

benchmark_parser(__doc__).parse_args()
BENCHMARKS = "interfaces ensembles adaptation readers genome_speed workflow cpu_types"
for name in BENCHMARKS.split():
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]], check=True)
