"""Rule `publish`: copy a keyed result to `results/`, and take our outdated files from there.

A receipt for each key lists the files that came from it, so that no other file is ever touched.
"""

import fcntl
import logging
import shutil
import time
from collections import ChainMap
from pathlib import Path

from fewsplice.files import atomic_path, read_json, sha256_of, write_json

log = logging.getLogger(__name__)

_RECEIPTS = ".published"
_PROVENANCE = "provenance.json"
_BY_STUDY = ("studies", "method_code", "datasets")


def is_published(result: Path, name: str, key: str) -> bool:
    """Whether the file came from the job with `key`, and its figures are all still there."""
    folder = _folder_of(result, name)
    receipt = folder / _RECEIPTS / f"{key}.json"
    files = read_json(receipt)["files"] if receipt.exists() else {}
    figures = [file for file in files if file.startswith("figures/")]
    return name in files and all((folder / figure).exists() for figure in figures)


def main(
    result: Path,
    *,
    made: list[Path],
    provenance: Path,
    trigger: Path,
    name: str,
    key: str,
    current: list[str],
    ours: list[str],
) -> None:
    """`made` are the outputs of the job with `key`; `current` are the keys of all the results.

    `ours` are the fixed names that the workflow writes under `results/`.
    """
    folder, run = _folder_of(result, name), read_json(provenance)
    (folder / _RECEIPTS).mkdir(exist_ok=True)
    with (folder / _RECEIPTS / "lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        receipts = {path.stem: read_json(path) for path in (folder / _RECEIPTS).glob("[!.]*.json")}
        if not receipts and (folder / _PROVENANCE).exists():  # results of nobody knows what config
            for old in ours:
                _withdraw(folder, old, None)
        for outdated in receipts.keys() - set(current):
            for old, sha256 in receipts.pop(outdated)["files"].items():
                _withdraw(folder, old, sha256)
            (folder / _RECEIPTS / f"{outdated}.json").unlink()

        files = receipts.get(key, {}).get("files", {})
        for new, source in _sources(name, made).items():
            sha256 = sha256_of(source)
            if not (folder / new).is_file() or sha256_of(folder / new) != sha256:
                _withdraw(folder, new, files.get(new))
                with atomic_path(folder / new) as temporary:
                    shutil.copyfile(source, temporary)
            files[new] = sha256
        receipts[key] = {"files": files} | {part: run[part] for part in _BY_STUDY}
        write_json(folder / _RECEIPTS / f"{key}.json", receipts[key])

        # The provenance speaks of all the studies that have results here.
        studies = {study for receipt in receipts.values() for study in receipt["studies"]}
        run["studies"] = [study for study in run["config"] if study in studies]
        for part in ("method_code", "datasets"):
            joined = ChainMap(*(receipt[part] for receipt in receipts.values()))
            run[part] = dict(sorted(joined.items()))
        write_json(folder / _PROVENANCE, run, indent=2)


def _folder_of(result: Path, name: str) -> Path:
    return result.parents[name.count("/")]


def _sources(name: str, made: list[Path]) -> dict[str, Path]:
    """The file itself, and those of its folder that no rule names, such as the figures."""
    source = next((path for path in made if path.name == name), made[0])
    others = [path for path in source.parent.rglob("[!.]*") if path.is_file() and path not in made]
    return {name: source} | {str(path.relative_to(source.parent)): path for path in others}


def _withdraw(folder: Path, name: str, sha256: str | None) -> None:
    """Delete a file of ours, whose original is in `work/`. One that was edited is set aside."""
    path = folder / name
    if name == _PROVENANCE or not path.is_file():
        return
    if sha256_of(path) == sha256:
        path.unlink()
        log.info("Removed %s, which was out of date", path)
        return
    aside = folder / "replaced" / time.strftime("%Y-%m-%dT%H%M%S") / name
    aside.parent.mkdir(parents=True, exist_ok=True)
    path.rename(aside)
    log.warning("%s was edited, or has no receipt, so it is kept as %s", path, aside)
