"""What the workflow costs beyond its cells, and how that grows with the grid."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FEWSPLICE, benchmark_parser, print_table, time_command
from fewsplice.commands.run import PIPELINE

# Snakemake in this process, which then says what it alone has used.
_OWN_USAGE = """
import atexit, resource, sys
from snakemake.cli import main
usage = lambda: resource.getrusage(resource.RUSAGE_SELF)
atexit.register(lambda: print(usage().ru_utime + usage().ru_stime))
main(sys.argv[1:])
"""


def whole_commands(quick: bool) -> Iterator[list[str]]:
    tenfold = ["--config", "ensembles={folds: 100}", "adaptation={folds: 30}"]
    with tempfile.TemporaryDirectory() as folder:
        for label, arguments in {
            "dry run, default grid (7,364 cells)": ["run", "-n"],
            **({} if quick else {"dry run, ten times the folds": ["run", "-n", *tenfold]}),
            "demo": ["demo", "--cores", "2"],
            "demo again, nothing changed": ["demo", "--cores", "2"],
        }.items():
            usage = time_command([*FEWSPLICE, *arguments], cwd=folder)
            yield [label, *(f"{value:.1f}" for value in usage[:2]), f"{usage.peak_mb:.0f}"]


def own_cost(ratios: int) -> list[str]:
    """A real run of tiny cells, 100 for each ratio as in the default grid."""
    methods = {f"LBE{number}": {"use": "LBE"} for number in range(10)}
    config = {
        "datasets": {"tiny": {"simulate": {"genes": 20, "divergence": 0}, "instances": 2000}},
        "methods": methods,
        "ensembles": {
            "organisms": ["tiny"],
            "ratios": [*range(1, ratios + 1)],
            "methods": [*methods],
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tiny.json").write_text(json.dumps(config))
        arguments = ["table1", "-s", PIPELINE / "Snakefile", "-c2", "--configfile", "tiny.json"]
        done = subprocess.run(
            [sys.executable, "-c", _OWN_USAGE, *arguments],
            cwd=folder,
            capture_output=True,
            check=True,
        )
    seconds, cells = float(done.stdout.split()[-1]), 100 * ratios
    return [f"{cells:,}", f"{seconds:.1f}", f"{1000 * seconds / cells:.1f}"]


def job_overhead(quick: bool) -> Iterator[list[str]]:
    """One of the two Snakemake processes that SLURM starts in each job, with a small fit to run."""
    names = [f"set{number}" for number in range(5)]
    dataset = {"simulate": {"genes": 20, "divergence": 0}, "instances": 2000}
    config = {
        "datasets": dict.fromkeys(names, dataset),
        "ensembles": {"organisms": names},
        "adaptation": {"source": names[0], "targets": names[1:]},
    }
    snakemake = [sys.executable, "-m", "snakemake", "-s", PIPELINE / "Snakefile", "-c1", "-j1"]
    snakemake += ["--configfile", "grid.json"]
    smallest = ["ensembles={organisms: []}"]
    smallest += ["adaptation={targets: [set1], sizes: [100], folds: 1, methods: [lr_source]}"]
    grids = {"2": smallest, "7,364": ["ensembles={folds: 10}"]}
    grids |= {} if quick else {"73,640": ["ensembles={folds: 100}", "adaptation={folds: 30}"]}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grid.json").write_text(json.dumps(config))
        time_command([*snakemake, "--until", "source_fit", "--config", *smallest], cwd=folder)
        [fit] = Path(folder).glob("work/source_fit/1mer.*")
        job = ["--target-jobs", f"source_fit:features=1mer,key={fit.stem.partition('.')[2]}"]
        job += ["--mode", "remote", "--force", "--allowed-rules", "source_fit", "--no-hooks"]
        for cells, grid in grids.items():
            time_command([*snakemake, "--list-rules", "--config", *grid], cwd=folder)  # plans it
            usage = time_command([*snakemake, *job, "--config", *grid], cwd=folder)
            yield [cells, f"{usage.cpu_seconds:.1f}", f"{usage.peak_mb:.0f}"]


def main() -> None:
    args = benchmark_parser(__doc__).parse_args()
    print_table(["command", "wall (s)", "CPU (s)", "peak (MB)"], whole_commands(args.quick))
    print_table(["cells in the grid", "a job's CPU (s)", "peak (MB)"], job_overhead(args.quick))
    sizes = (2,) if args.quick else (7, 70)
    print_table(["cells run", "Snakemake's CPU (s)", "a cell (ms)"], map(own_cost, sizes))


if __name__ == "__main__":
    main()
