"""Writing files whole or not at all, so that a file that exists can be trusted."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # such as /dev/null, which must never be replaced
        yield path
        return
    path = path.resolve()  # write through a link, and keep it
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        if path.exists():
            _create_like(path, temporary)
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _create_like(original: Path, path: Path) -> None:
    """An empty file that those who can read `original` can read, and nobody else."""
    status = original.stat()
    path.touch(mode=0o600)
    with suppress(PermissionError):  # not one's own group, or a file system with no owners
        os.chown(path, -1, status.st_gid)
        path.chmod(status.st_mode & 0o777 | 0o200)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    write_text(path, json.dumps(value, indent=indent) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def save_array(path: Path, array: "np.ndarray") -> None:
    import numpy as np  # most jobs that only move files would spend their time on this

    # np.save on a real file can miss a full disk: it does not check its last flush.
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        array = np.ascontiguousarray(array)
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.reshape(-1).view(np.uint8).data)


def sha256_of(path: Path) -> str:
    import hashlib  # loads OpenSSL, which a cell has no use for

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
