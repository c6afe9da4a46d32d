"""Delete from work/ and logs/ what this config does not need: the files of earlier configs,
inputs and code. Give it the config that you run with.
"""

import re
from argparse import ArgumentParser, Namespace
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

import yaml
from snakemake.utils import update_config

from fewsplice.commands.run import PIPELINE
from fewsplice.errors import InputError
from fewsplice.files import sha256_of
from fewsplice.workflow.config import merged_config
from fewsplice.workflow.digests import PACKAGE
from fewsplice.workflow.plan import KEY_LENGTH
from fewsplice.workflow.stored import PLANS
from fewsplice.workflow.studies import make_plan

_KEY = re.compile(rf"[./]([0-9a-f]{{{KEY_LENGTH}}})(?:\.\w+$|/)")


def add_arguments(parser: ArgumentParser) -> None:
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument("-n", "--dry-run", action="store_true", help="list the files, delete none")
    parser.add_argument("--configfile", type=Path, metavar="FILE", **several)
    parser.add_argument("--config", metavar="KEY=VALUE", **several)
    parser.add_argument("-d", "--directory", type=Path, default=".", help="where work/ is")


def run(args: Namespace) -> None:
    start, config = Path.cwd(), _config(args.configfile, args.config)
    with chdir(args.directory):
        if any(Path(".snakemake/locks").glob("*")):
            raise InputError("a run is going on here; if it was killed, `fewsplice run --unlock`")
        # Jobs have other keys under `--sdm conda`.
        environments = ("", sha256_of(PIPELINE / "envs" / "environment.yaml"))
        needed = {key for env in environments for key in make_plan(config, start, env).jobs}
        keys = _keyed_files()
        unneeded = sorted(path for path, key in keys.items() if key not in needed)
        if keys and not any(key in needed for path, key in keys.items() if path.parts[0] == "work"):
            raise InputError(
                "this config needs nothing that is in work/. Give the --configfile that you run "
                "with, or delete work/ and logs/ yourself"
            )
        megabytes = sum(path.stat().st_size for path in unneeded) / 1e6
        if args.dry_run:
            print("".join(f"{path}\n" for path in unneeded), end="")
        else:
            for path in (*unneeded, *PLANS.glob("*")):
                _delete(path)
    verb = "Would delete" if args.dry_run else "Deleted"
    print(f"{verb} {len(unneeded):,} of {len(keys):,} files, {megabytes:,.1f} MB.")


def _config(files: list[Path], arguments: list[str]) -> dict:
    given: dict = {}
    texts = [file.read_bytes() for file in files]
    for text in (*texts, *(argument.replace("=", ": ", 1) for argument in arguments)):
        try:
            update_config(given, dict(yaml.safe_load(text)))
        except (yaml.YAMLError, TypeError, ValueError) as error:
            raise InputError(f"the config is not a YAML map: {error}") from None
    return merged_config(PIPELINE / "config.yaml", given, files, arguments)


def _keyed_files() -> dict[Path, str]:
    """The files of our own rules, with their keys. Any other file is a user's."""
    rules = [path.stem for path in (PACKAGE / "steps").glob("[a-z]*.py")]
    folders = [Path(top, rule) for top in ("work", "logs") for rule in rules]
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: keys[-1] for path in files if (keys := _KEY.findall(path.as_posix()))}


def _delete(path: Path) -> None:
    path.unlink()
    with suppress(OSError):  # at the first folder that holds more
        for folder in path.parents[:-1]:
            folder.rmdir()
