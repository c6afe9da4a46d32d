"""What the benchmarks share: arguments, timers and the table that they print."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

FEWSPLICE = (sys.executable, "-m", "fewsplice")

# A child inherits the peak memory of the process that forks it, so a small one stands between.
_WATCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
with open(sys.argv[1], "w") as file:
    wall = time.perf_counter() - start
    print(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float


def benchmark_parser(
    description: str | None, organisms: Sequence[str] = ()
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data",
        type=lambda text: Path(text).resolve(),
        required=True,
        help="a folder with <organism>/genome.fa.gz and <organism>/annotation.gff3.gz",
    )
    parser.add_argument("--quick", action="store_true", help="small inputs only")
    if organisms:
        parser.add_argument("--organisms", nargs="+", default=organisms)
    return parser


def time_call(function: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least CPU seconds of `repeats` calls, and the last call's result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = function()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def time_command(command: Sequence[Any], repeats: int = 1, **options: Any) -> Usage:
    """The usage of a whole process and its children, in the fastest of `repeats` runs."""
    runs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as report:
            watched = [sys.executable, "-S", "-c", _WATCHER, report.name, *map(str, command)]
            done = subprocess.run(watched, capture_output=True, text=True, **options)
            if done.returncode:
                raise RuntimeError(f"{command} failed:\n{done.stderr[-3000:]}")
            runs.append(Usage(*map(float, report.read().split())))
    return min(runs)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A Markdown table, each row printed as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
