"""Rule `checksums`: for the provenance, the SHA-256 of the files of a data set."""

from pathlib import Path

from fewsplice.files import sha256_of, write_json


def main(summary: Path, *, name: str, **files: list[Path]) -> None:
    write_json(summary, {"name": name, "sha256": digests_by_role(files)})


def digests_by_role(files: dict[str, list[Path]]) -> dict[str, str | list[str]]:
    """A list of digests only where a role has several files."""
    digests = {role: list(map(sha256_of, paths)) for role, paths in files.items() if paths}
    return {role: each if len(each) > 1 else each[0] for role, each in digests.items()}
