"""What a SLURM cluster says of itself."""

import os
import subprocess


def has_accounting() -> bool:
    return "accounting_storage/slurmdbd" in _output("scontrol", "show", "config")


def cpus_of_largest_node(partitions: str | None) -> int | None:
    """In any of the named partitions, or else in the default one. None if it is not listed."""
    wanted = str(partitions or os.environ.get("SBATCH_PARTITION", "")).split(",")
    rows = map(str.split, _output("sinfo", "--noheader", "--exact", "--format=%P %c").splitlines())
    cpus = [
        int(count)
        for name, count in rows
        if name.rstrip("*") in wanted or (name.endswith("*") and wanted == [""])
    ]
    return max(cpus, default=None)


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout
