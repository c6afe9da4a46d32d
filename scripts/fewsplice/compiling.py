"""Compiling numba kernels, and keeping their machine code for later processes.

numba's own cache numbers its files in an index, which two jobs can corrupt for good. Here a
file's name is a digest of all that its code depends on, the CPU included, and it is renamed into
place whole. Jobs that race write equivalent files, so no lock is needed.

The digest covers the source files that `Kernels` is told of, so kernels that call one another
belong in one file.
"""

import ctypes
import os
import pickle
import sys
import tempfile
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import source_hash
from pathlib import Path
from typing import Any

import numpy as np

from fewsplice.files import atomic_path

_PACKAGE = Path(__file__).parent
_C_TYPES: dict[type, Any] = {int: ctypes.c_ssize_t, float: ctypes.c_double}
_RETURNED = (0, -2)  # numba's codes for a value, and for None
_LOADING = threading.Lock()


def standalone(function: Callable[..., Any]) -> Any:
    """A kernel for `Kernels`. It must not allocate or raise, as it runs without numba."""
    import numba

    bare: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", forceinline=True, **bare)(function)


class Kernels:
    """Stands for a module of `standalone` kernels, which is imported only to compile them.

    Starting numba takes longer than most cells do; loading machine code takes a twentieth of that.
    A kernel takes C-contiguous arrays, numbers and tuples of those, and may return an integer.
    `constants_from` names the modules whose constants the kernels import.
    """

    def __init__(self, module: str, constants_from: tuple[str, ...] = ()) -> None:
        self._modules = module, *constants_from

    def __getattr__(self, name: str) -> Callable[..., int]:
        return partial(_call, self._modules, name)


def _call(modules: tuple[str, ...], name: str, *arguments: Any) -> int:
    # numba's calling convention: where to put a result and an exception, then every field.
    result, exception = ctypes.c_int64(), ctypes.c_void_p()
    words: list[int | float] = [ctypes.addressof(result), ctypes.addressof(exception)]
    kinds = tuple([_flatten(argument, words) for argument in arguments])
    with _LOADING:
        kernel = _loaded(modules, name, kinds, tuple(map(type, words)))
    if kernel(*words) not in _RETURNED:
        raise RuntimeError(f"the kernel {name} failed")
    return result.value


def _flatten(argument: Any, words: list[int | float]) -> tuple:
    """Add the argument's fields to `words`, and return its kind."""
    if isinstance(argument, np.ndarray):
        if not argument.flags.c_contiguous:
            raise ValueError("a kernel needs C-contiguous arrays")
        words += (0, 0, argument.size, argument.itemsize, argument.ctypes.data)
        words += argument.shape + argument.strides
        return np.ndarray, argument.dtype, argument.ndim
    if isinstance(argument, tuple):
        return type(argument), *[_flatten(member, words) for member in argument]
    number = float if isinstance(argument, float) else int
    words.append(number(argument))
    return (number,)


@cache
def _loaded(modules: tuple[str, ...], name: str, kinds: tuple, words: tuple) -> Callable[..., int]:
    import llvmlite.binding as llvm

    entry = _entry_name(name, list(map(_source_of, modules)), kinds)
    stored = _read(entry)
    if stored is None:
        _announce()
        stored = _compile(getattr(import_module(modules[0]), name), kinds)
        _write(entry, stored)
    symbol, object_code = pickle.loads(stored)
    _engine().add_object_file(llvm.ObjectFileRef.from_data(object_code))
    _engine().finalize_object()
    prototype = ctypes.CFUNCTYPE(ctypes.c_int, *[_C_TYPES[word] for word in words])
    return prototype(_engine().get_function_address(symbol))


@cache
def _engine() -> Any:
    """It links machine code into this process, and owns it."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


def _numba_type(kind: tuple) -> Any:
    import numba

    container, *details = kind
    if container is np.ndarray:
        return numba.types.Array(numba.from_dtype(details[0]), details[1], "C")
    if issubclass(container, tuple):
        return numba.types.BaseTuple.from_types(list(map(_numba_type, details)), container)
    return numba.float64 if container is float else numba.intp


def _compile(dispatcher: Any, kinds: tuple) -> bytes:
    signature = tuple(map(_numba_type, kinds))
    dispatcher.compile(signature)
    result = dispatcher.overloads[signature]
    _, _, (object_code, _) = result.library.serialize_using_object_code()
    return pickle.dumps((result.fndesc.llvm_func_name, object_code))


def _source_of(module: str) -> Path:
    return _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


def _entry_name(name: str, sources: list[Path], variant: Any) -> str:
    digests = [_digest_of(source) for source in (*sources, Path(__file__))]
    digest = source_hash(repr((digests, variant, _target())).encode())
    return f"{sources[0].stem}.{name}.{digest.hex()}"


@cache
def _target() -> tuple:
    """The CPU, the compiler, and numba's settings, some of which choose another CPU."""
    import llvmlite.binding as llvm
    from llvmlite import __version__

    cpu = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features()
    settings = sorted(
        (name, value)
        for name, value in os.environ.items()
        if name.startswith("NUMBA_") and name not in ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS")
    )
    return cpu, __version__, sys.version, settings


@cache
def _digest_of(source: Path) -> bytes:
    return source_hash(source.read_bytes())  # hashlib would load OpenSSL


@cache
def _announce() -> None:
    import logging

    logging.getLogger(__name__).info("Compiling for this CPU; later runs skip this step")


def _read(entry: str) -> bytes | None:
    for folder in _folders():
        with suppress(OSError, zlib.error):  # zlib's checksum finds a damaged file
            return zlib.decompress((folder / entry).read_bytes())
    return None


def _write(entry: str, content: bytes) -> None:
    """Into the first folder that takes it. With none, the next process compiles again."""
    for folder in _folders():
        with suppress(OSError):
            with atomic_path(folder / entry) as temporary:
                temporary.write_bytes(zlib.compress(content))
            return


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "fewsplice")
    yield _PACKAGE / "__pycache__/kernels"
    # With no home, "~" stays as it is.
    users = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    if users.is_absolute():
        yield users / "fewsplice"
    # The files are run as code, so a folder that another user could fill is no place for them.
    with suppress(OSError):
        private = Path(tempfile.gettempdir(), f"fewsplice-{os.getuid()}")
        private.mkdir(mode=0o700, exist_ok=True)
        status = private.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:
            yield private
