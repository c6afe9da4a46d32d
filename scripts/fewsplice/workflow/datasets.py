"""The jobs that turn a data set's entry in the config into windows."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from fewsplice.errors import InputError
from fewsplice.workflow.digests import file_digest
from fewsplice.workflow.plan import Plan

DEFAULT_INSTANCES = 160_000
_URL = re.compile(r"(https?|ftp)://", re.IGNORECASE)


class Dataset(NamedTuple):
    windows: str
    labels: str
    summary: str
    details: dict[str, Any]
    sequences: str  # the same for two data sets only if they are cut from the same file


def plan_dataset(plan: Plan, name: str) -> Dataset:
    config = plan.config
    entry = config["datasets"].get(name) or config["catalogue"][name]
    origin = {role: entry[role] for role in ("genome", "annotation", "windows") if role in entry}
    sha256 = {role: value.lower() for role, value in entry.get("sha256", {}).items()}
    inputs, files = [], {}
    if "simulate" in entry:
        inputs = plan.add("simulate", name=name, seed=config["seed"], **entry["simulate"]).outputs
        files = dict(zip(("genome", "annotation"), inputs, strict=True))
        origin = dict.fromkeys(files, "simulated")
    for role in origin.keys() - files.keys():
        if _URL.match(origin[role]):
            # No code goes into this key: a new release of the project downloads nothing again.
            download = plan.add("download", code=[], url=origin[role], sha256=sha256.get(role))
            files[role] = download.outputs[0]
            inputs.append(files[role])
        else:
            path = plan.start / Path(origin[role].removeprefix("file://")).expanduser()
            sha256[role] = _checked_digest(f"datasets.{name}.{role}", path, sha256.get(role))
            files[role] = str(path)

    windows, labels, summary = plan.add(
        "encode",
        sorted(inputs),
        # A local file counts by its content alone, not by its name or its time.
        unkeyed={"files": files},
        also={role: path for role, path in files.items() if path in inputs},
        name=name,
        site=config["site"],
        seed=config["seed"],
        imbalance=config["imbalance"],
        instances=entry.get("instances", DEFAULT_INSTANCES),
        sources=entry.get("sources") or None,
        sha256=sha256,
        simulated="simulate" in entry,
    ).outputs
    pinned = name not in config["datasets"] and all(map(_URL.match, origin.values()))
    role = "windows" if "windows" in files else "genome"
    details = {"origin": origin, "catalogue": pinned}
    return Dataset(windows, labels, summary, details, sha256.get(role, files[role]))


def _checked_digest(key: str, path: Path, expected: str | None) -> str:
    try:
        found = file_digest(path)
    except OSError as error:
        raise InputError(f"{key}: cannot read {path}: {error.strerror}") from error
    if expected not in (None, found):
        raise InputError(f"{key}: {path} has the SHA-256 {found}, not {expected}")
    return found
