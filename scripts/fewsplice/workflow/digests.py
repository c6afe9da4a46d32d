"""Digests of code and of users' files. Snakemake sees neither an edited import nor `cp -p`."""

import ast
import hashlib
import json
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from fewsplice.errors import InputError
from fewsplice.files import read_json, sha256_of, write_json
from fewsplice.launch import files_under, stamp
from fewsplice.methods import METHODS

PACKAGE = Path(__file__).parents[1]
# The project's other libraries only move bytes, so a new version of them reruns nothing.
_NUMERICAL = {name: [name] for name in ("numpy", "scipy", "numba", "matplotlib", "pandas", "optax")}
_NUMERICAL |= {"sklearn": ["scikit-learn"], "jax": ["jax", "jaxlib"]}
_MOST_FILES = 10_000
_INSTALL_FOLDERS = ("site-packages", "dist-packages")
_installed = cache(metadata.packages_distributions)
_version = cache(metadata.version)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Code(NamedTuple):
    digest: str
    user_files: list[Path]


@cache
def code_of(path: Path) -> Code:
    """Covers the file and all that it imports: installed libraries by version, the rest as code.

    For a user's file, `sys.path` must be as loading that file left it.
    """
    code, libraries, pending = {}, set(), [path]
    while pending:
        file = pending.pop()
        if file in code:
            continue
        code[file], imports = _parse(file)
        is_users = not file.is_relative_to(PACKAGE)
        for level, module in imports:
            top = module.partition(".")[0]
            if top == "fewsplice":
                pending += _project_files(module)
            elif level:
                pending += _local_files(module, [file.parents[level - 1]])
            elif is_users and (own := _local_files(module, [path.parent, *_loose_folders(top)])):
                pending += own
            elif is_users or top in _NUMERICAL:
                libraries.add(top)
    versions = {name: _version(name) for top in libraries for name in _distributions(top)}
    user_files = [file for file in code if not file.is_relative_to(PACKAGE)]
    return Code(digest([sorted(code.values()), versions]), user_files)


def _distributions(top: str) -> list[str]:
    if top in sys.stdlib_module_names:
        return []
    return _NUMERICAL.get(top) or _installed().get(top, [])  # the latter reads every package


@cache
def step_digest(rule: str) -> str:
    return code_of(module_path(f"fewsplice.steps.{rule}")).digest


def module_path(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


def _project_files(module: str) -> Iterator[Path]:
    package, _, name = module.rpartition(".")
    # `fewsplice.methods` imports a method's module only when it is asked for that method.
    any_method = module in ("fewsplice.methods", "fewsplice.methods.make_method")
    for location in METHODS.values():
        if any_method or (package == "fewsplice.methods" and location.endswith(f":{name}")):
            yield module_path(location.partition(":")[0])
    for candidate in (module, package):
        if "." in candidate and module_path(candidate).is_file():
            yield module_path(candidate)


def _loose_folders(top: str) -> list[Path]:
    """Where Python finds a name that no version vouches for, as with `pip install -e`."""
    if top in sys.stdlib_module_names or top in _NUMERICAL:
        return []
    try:
        spec = find_spec(top)
    except ValueError:  # a module that has replaced itself, or __main__
        return []
    places = map(Path, (spec.submodule_search_locations or [spec.origin or ""]) if spec else ())
    return [p.parent.resolve() for p in places if p.parent.name not in _INSTALL_FOLDERS]


def _local_files(module: str, folders: list[Path]) -> list[Path]:
    parts = module.split(".")
    stems = [folder.joinpath(*parts[: n + 1]) for folder in folders for n in range(len(parts))]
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
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Kernels":
            # It imports the modules that it is given by name, and only when it must compile them.
            names = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
            imports += [(0, name) for name in names if isinstance(name, str)]
        elif (
            isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
            and ast.get_docstring(node) is not None
        ):
            del node.body[0]
    return digest([path.name, ast.dump(tree)]), imports


@cache
def data_digest(folder: Path) -> str:
    """Covers the templates, tables and models that a package ships beside its code."""
    files = (file for file in files_under(folder) if file.suffix != ".py")
    return digest(sorted(map(sha256_of, files)))


class LocalFile(NamedTuple):
    """A user's file or folder. It counts by its content alone, not by its name or its time."""

    path: str
    key: str
    stamp: list[int]


def local_file(path: Path) -> LocalFile:
    if any(islice(path.rglob("*"), _MOST_FILES, None)):
        raise InputError(f"{path} is a folder of over {_MOST_FILES:,} files, too many to track")
    before = stamp(str(path))
    digests = {str(file.relative_to(path)): _file_digest(file) for file in files_under(path)}
    return LocalFile(str(path), digest(digests) if path.is_dir() else digests["."], before)


def _file_digest(path: Path) -> str:
    """The file's SHA-256, remembered for as long as its size, mtime and ctime stay the same."""
    status = path.stat()
    state = [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    entry = Path(".snakemake/sha256", digest(state))
    with suppress(OSError, ValueError):
        return read_json(entry)
    sha256 = sha256_of(path)
    # A second write within one tick of the file system's clock would leave the stamp unchanged.
    if time.time() - status.st_ctime > 3:
        with suppress(OSError):
            write_json(entry, sha256)
    return sha256
