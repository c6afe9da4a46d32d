"""Digests of code and of users' files. Snakemake sees neither an edited import nor `cp -p`."""

import ast
import hashlib
import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from fewsplice.files import read_json, sha256_of, write_json
from fewsplice.methods import METHODS

PACKAGE = Path(__file__).parents[1]
# The project's other libraries only move bytes, so a new version of them reruns nothing.
_NUMERICAL = {"numpy", "scipy", "numba", "sklearn", "matplotlib"}
_installed = cache(metadata.packages_distributions)
_version = cache(metadata.version)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Code(NamedTuple):
    digest: str
    user_files: list[Path]


@cache
def code_of(path: Path) -> Code:
    """Covers the file, all that it imports from the project or from beside it, and libraries."""
    code, libraries, pending = {}, set(), [path]
    while pending:
        file = pending.pop()
        if file in code:
            continue
        code[file], imports = _parse(file)
        is_users = not file.is_relative_to(PACKAGE)
        for level, module in imports:
            top = module.partition(".")[0]
            folder = file.parents[level - 1] if level else path.parent
            if top == "fewsplice":
                pending += _project_files(module)
            elif is_users and (beside := _local_files(module, folder)):
                pending += beside
            elif is_users or top in _NUMERICAL:
                libraries.add(top)
    versions = {name: _version(name) for top in libraries for name in _installed().get(top, ())}
    user_files = [file for file in code if not file.is_relative_to(PACKAGE)]
    return Code(digest([sorted(code.values()), versions]), user_files)


def last_change(files: Iterable[Path]) -> int:
    """By the file system's own clock, which a cluster's nodes share."""
    return max((file.stat().st_ctime_ns for file in files), default=0)


@cache
def step_digest(rule: str) -> str:
    return code_of(module_path(f"fewsplice.steps.{rule}")).digest


def module_path(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


def _project_files(module: str) -> Iterator[Path]:
    # `from fewsplice.methods import X` imports X's module only when it runs.
    package, _, name = module.rpartition(".")
    for location in METHODS.values() if package == "fewsplice.methods" else ():
        if name == "make_method" or location.endswith(f":{name}"):
            yield module_path(location.partition(":")[0])
    if module != "fewsplice" and module_path(module).is_file():
        yield module_path(module)


def _local_files(module: str, folder: Path) -> list[Path]:
    parts = module.split(".")
    stems = [folder.joinpath(*parts[: n + 1]) for n in range(len(parts))]
    files = (file for stem in stems for file in (Path(f"{stem}.py"), stem / "__init__.py"))
    return [file for file in files if file.is_file()]


@cache
def _parse(path: Path) -> tuple[str, list[tuple[int, str]]]:
    """A digest of the code without comments and docstrings; the dots and name of each import."""
    tree = ast.parse(path.read_bytes(), path)
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            imports += [(node.level, prefix + alias.name) for alias in node.names]
            imports += [(node.level, node.module)] if node.module else []
        elif (
            isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
            and ast.get_docstring(node) is not None
        ):
            del node.body[0]
    return digest([path.name, ast.dump(tree)]), imports


def data_digest(folder: Path) -> str:
    """Covers the templates and tables that a package ships beside its code."""
    files = (f for f in folder.rglob("*") if f.is_file() and f.suffix not in (".py", ".pyc"))
    return digest(sorted(map(sha256_of, files)))


def file_digest(path: Path) -> str:
    """The file's SHA-256, remembered for as long as its size, mtime and ctime stay the same."""
    status = path.stat()
    stamp = [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    entry = Path(".snakemake/sha256", digest(stamp))
    with suppress(OSError, ValueError):
        return read_json(entry)
    sha256 = sha256_of(path)
    # A second write within one tick of the file system's clock would leave the stamp unchanged.
    if time.time() - status.st_ctime > 3:
        with suppress(OSError):
            write_json(entry, sha256)
    return sha256
