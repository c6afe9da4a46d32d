"""The jobs that turn a data set's entry in the config into files, and those into windows."""

import os
import re
from typing import Any

from fewsplice.errors import InputError
from fewsplice.workflow.digests import LocalFile, local_file
from fewsplice.workflow.plan import Job, Plan, listed

DEFAULT_INSTANCES = 160_000
_URL = re.compile(r"(https?|ftp)://", re.IGNORECASE)


def entry_of(plan: Plan, name: str) -> dict[str, Any]:
    return plan.config["datasets"].get(name) or plan.config["catalogue"][name]


def describe_dataset(plan: Plan, name: str) -> dict[str, Any]:
    entry = entry_of(plan, name)
    origin = {role: entry[role] for role in ("genome", "annotation", "windows") if role in entry}
    urls = all(_URL.match(place) for places in origin.values() for place in listed(places))
    return {
        "origin": origin or {"genome": "simulated", "annotation": "simulated"},
        "catalogue": bool(origin) and urls and name not in plan.config["datasets"],
        "simulated": not origin,
    }


def plan_files(plan: Plan, name: str) -> dict[str, list[Job | LocalFile]]:
    """The files of a data set, by role. Only `annotation` can have more than one."""
    entry = entry_of(plan, name)
    if "simulate" in entry:
        job = plan.add("simulate", name=name, seed=plan.config["seed"], **entry["simulate"])
        return {"genome": [job], "annotation": [job]}
    files = {}
    for role, origin in describe_dataset(plan, name)["origin"].items():
        key, places = f"datasets.{name}.{role}", listed(origin)
        digests = listed(entry.get("sha256", {}).get(role, [None] * len(places)))
        if len(digests) != len(places):
            raise InputError(f"{key}: it has {len(places)} files, but sha256 has {len(digests)}")
        files[role] = [
            _plan_file(plan, key, place, sha256 and sha256.lower())
            for place, sha256 in zip(places, digests, strict=True)
        ]
    return files


def _plan_file(plan: Plan, key: str, place: str, sha256: str | None) -> Job | LocalFile:
    if _URL.match(place):
        # No code goes into this key: a new release of the project downloads nothing again.
        return plan.add("download", code=[], url=place, sha256=sha256)
    path = plan.start / os.path.expanduser(place.removeprefix("file://"))  # noqa: PTH111
    if not path.is_file():
        raise InputError(f"{key}: there is no file {path}")
    try:
        file = local_file(path)
    except OSError as error:
        raise InputError(f"{key}: cannot read {path}: {error.strerror}") from error
    if sha256 not in (None, file.key):
        raise InputError(f"{key}: {path} has the SHA-256 {file.key}, not {sha256}")
    return file


def plan_encode(plan: Plan, name: str) -> Job:
    entry, files = entry_of(plan, name), plan_files(plan, name)
    return plan.add(
        "encode",
        {"labelled" if role == "windows" else role: files[role] for role in files},
        name=name,
        **{key: plan.config[key] for key in ("site", "seed", "imbalance")},
        instances=entry.get("instances", DEFAULT_INSTANCES),
        sources=entry.get("sources") or None,
        simulated="simulate" in entry,
    )


def sequences_key(encode: Job) -> str:
    """The same for two data sets only if they are cut from the same file."""
    return (encode.needs.get("genome") or encode.needs["labelled"])[0].key
