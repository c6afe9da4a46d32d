"""The nine ensembles through the workflow, beside an older checkout: all ratios, the first fold."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.cells import genome_files
from benchmarks.measure import FEWSPLICE, Usage, benchmark_parser, print_table, time_command
from fewsplice.methods.ensembles import VARIANTS

CHECKOUT = Path(__file__).parents[1]
Cell = tuple[str, int, str]


def run_first_fold(checkout: Path, config: dict) -> tuple[Usage, dict[Cell, dict]]:
    """The usage of Snakemake and all its jobs, and the cells' records."""
    environment = os.environ | {"PYTHONPATH": str(checkout / "scripts")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": environment}
        Path(folder, "grid.json").write_text(json.dumps(config))
        run = [*FEWSPLICE, "run", "--configfile", "grid.json", "--cores", "1"]
        listing = subprocess.check_output([*run, "--summary"], text=True, **options)
        cells = re.findall(r"^work/ensemble_cell/\S+json", listing, re.MULTILINE)
        first_fold = [cell for cell in cells if re.search(r"[/.]0\.[A-Z]+\.\w+\.json", cell)]
        # Untimed: a cell of another fold reads the genome and compiles what has to be.
        warm_up = next(cell for cell in cells if cell not in first_fold and ".CTEOD." in cell)
        time_command([*run, warm_up], **options)
        usage = time_command([*run, *first_fold], **options)
        records = [json.loads(Path(folder, cell).read_text()) for cell in first_fold]
    return usage, {(r["organism"], r["ratio"], r["method"]): r for r in records}


def main() -> None:
    parser = benchmark_parser(__doc__, organisms=["human_chr19"])
    parser.add_argument("--older", type=Path, required=True, help="the older checkout")
    args = parser.parse_args()
    datasets = {}
    for organism in args.organisms:
        genome, annotation = map(str, genome_files(args.data, organism))
        datasets[organism] = {"genome": genome, "annotation": annotation}
    study = {"organisms": args.organisms, "methods": ["LBE", *VARIANTS]}
    study |= {"ratios": [5, 25]} if args.quick else {}
    config = {"datasets": datasets, "ensembles": study, "adaptation": {"targets": []}}

    then, before = run_first_fold(args.older.resolve(), config)
    now, after = run_first_fold(CHECKOUT, config)
    share = now.cpu_seconds / then.cpu_seconds
    print_table(
        ["cells", "older (CPU s)", "this (CPU s)", "share"],
        [[len(after), f"{then.cpu_seconds:.1f}", f"{now.cpu_seconds:.1f}", f"{share:.2f}"]],
    )
    print_table(
        ["organism", "ratio", "method that moved", "older auPRC", "this auPRC"],
        (
            [*cell, f"{before[cell]['auprc']:.6f}", f"{record['auprc']:.6f}"]
            for cell, record in after.items()
            if abs(record["auprc"] - before[cell]["auprc"]) > 1e-9
        ),
    )


if __name__ == "__main__":
    main()
