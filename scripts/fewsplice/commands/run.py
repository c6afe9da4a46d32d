"""Run the workflow in this directory. All other arguments go to Snakemake, as in:
fewsplice run table1 --cores 32 --configfile mine.yaml
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the workflow inside the package; a checkout holds the package inside the workflow.
PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parents[1]
_TARGETS = ("table1", "table5_4", "genomes", "mammal", "report")
_CONFIG_FLAGS = {
    "--configfile": "--configfile",
    "--configfiles": "--configfile",
    "--config": "--config",
    "-C": "--config",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--slurm", action="store_true", help="submit the jobs to SLURM")


def snakemake_command(
    arguments: list[str], slurm: bool, *defaults: str, config_files: Sequence[Path] = ()
) -> list[str]:
    """The user's `arguments` win over the profile, `defaults` and `config_files`."""
    profile = PIPELINE / "profiles" / ("slurm" if slurm else "default")
    limits = ("-j", "--jobs", "--profile", "--workflow-profile")
    limited = slurm or any(argument.startswith(limits) for argument in arguments)
    config, others = _config_apart(arguments, config_files)
    return [
        *(sys.executable, "-P", "-m", "snakemake", *defaults, *config),
        *([] if limited else ["--cores", "all"]),
        *("--workflow-profile", str(profile), "--snakefile", str(PIPELINE / "Snakefile")),
        *others,
    ]


def _config_apart(arguments: list[str], files: Sequence[Path]) -> tuple[list[str], list[str]]:
    """Each config flag once, with all its values; and the other arguments.

    Snakemake would keep only the last of a repeated flag, and take a target for one more value.
    """
    values = {"--configfile": list(map(str, files))} if files else {}
    targets: list[str] = []
    others: list[str] = []
    current = others
    for argument in arguments:
        flag, _, attached = argument.partition("=")
        if flag in _CONFIG_FLAGS:
            current = values.setdefault(_CONFIG_FLAGS[flag], [])
            current += filter(None, [attached])
            continue
        if argument.startswith("-"):
            current = others
        is_target = argument in _TARGETS or argument.startswith("work/cells/")
        (targets if is_target and current is not others else current).append(argument)
    return [word for flag in values for word in (flag, *values[flag])], targets + others


def environment() -> dict[str, str]:
    """Snakemake keeps a cache in the home folder, and with no home would make one named `~`."""
    with suppress(RuntimeError):
        if os.access(Path.home(), os.W_OK):
            return dict(os.environ)
    folder = str(Path(".snakemake/home").absolute())
    return {"XDG_CACHE_HOME": folder, "XDG_CONFIG_HOME": folder, **os.environ}


def run(args: Namespace) -> None:
    # Becoming Snakemake leaves no process between it and the user's signals.
    os.execve(
        sys.executable, snakemake_command(args.snakemake_arguments, args.slurm), environment()
    )
