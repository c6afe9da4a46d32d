"""Compiling numba kernels, and keeping their machine code for later processes.

numba's own cache numbers its files in an index, which two jobs can corrupt for good. Here a
file's name is a digest of all that its code depends on, the CPU included, and it is renamed into
place whole. Jobs that race write equivalent files, so no lock is needed.

The digest covers a kernel's own source file: kernels that call one another belong in one file.
"""

import ctypes
import os
import pickle
import sys
import tempfile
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


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` with a safe cache, as `@compiled` or `@compiled(nogil=True)`."""
    if function is None:
        return partial(compiled, **options)
    import numba

    dispatcher: Any = numba.njit(**options)(function)
    dispatcher._cache = _NumbaCache(function, options)
    return dispatcher


def standalone(function: Callable[..., Any]) -> Any:
    """A kernel for `Kernels`. It must not allocate or raise, as it runs without numba."""
    import numba

    bare: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", forceinline=True, **bare)(function)


class Kernels:
    """Stands for a module of `standalone` kernels, which is imported only to compile them.

    Starting numba takes longer than most cells do; loading machine code takes a twentieth of that.
    A kernel is called with C-contiguous arrays and integers, and writes its results into arrays.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Callable[..., None]:
        return partial(_call, self._module, name)


def _call(module: str, name: str, *arguments: np.ndarray | int) -> None:
    # numba's calling convention: where to put a result and an exception, then each array's fields.
    unused = ctypes.c_void_p()
    words = [ctypes.addressof(unused)] * 2
    kinds: list[tuple[str, int] | None] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if not argument.flags.c_contiguous:
                raise ValueError(f"{name} needs C-contiguous arrays")
            words += [0, 0, argument.size, argument.itemsize, argument.ctypes.data]
            words += [*argument.shape, *argument.strides]
            kinds.append((argument.dtype.str, argument.ndim))
        else:
            words.append(argument)
            kinds.append(None)
    _, address = _loaded(module, name, tuple(kinds))
    ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_ssize_t] * len(words))(address)(*words)


@cache
def _loaded(module: str, name: str, kinds: tuple) -> tuple[Any, int]:
    """The engine that owns a kernel's machine code, and the kernel's address."""
    import llvmlite.binding as llvm

    source = _PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")
    entry = _entry_name(source, name, kinds)
    stored = _read(entry)
    if stored is None:
        _announce()
        stored = _compile(getattr(import_module(module), name), kinds)
        _write(entry, stored)
    symbol, object_code = pickle.loads(stored)
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
    engine.finalize_object()
    return engine, engine.get_function_address(symbol)


def _compile(dispatcher: Any, kinds: tuple) -> bytes:
    import numba

    signature = tuple(
        numba.types.Array(numba.from_dtype(np.dtype(kind[0])), kind[1], "C") if kind else numba.intp
        for kind in kinds
    )
    dispatcher.compile(signature)
    result = dispatcher.overloads[signature]
    _, _, (object_code, _) = result.library.serialize_using_object_code()
    return pickle.dumps((result.fndesc.llvm_func_name, object_code))


class _NumbaCache:
    """What a numba dispatcher asks of its cache."""

    cache_path = None

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.function = function
        self.options = options
        self.source = Path(function.__code__.co_filename)
        _digest_of(self.source)  # now, for the file may be edited before the first call

    def load_overload(self, signature: Any, context: Any) -> Any:
        from numba.core.compiler import CompileResult

        context.refresh()
        if stored := _read(self._entry(signature)):
            return CompileResult._rebuild(context, *pickle.loads(stored))
        _announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        from numba.core.serialize import dumps

        if not result.library.has_dynamic_globals:  # addresses that hold in this process only
            _write(self._entry(signature), dumps(result._reduce()))

    def _entry(self, signature: Any) -> str:
        import numba
        from numba.core.serialize import dumps

        function = self.function
        enclosed = dumps([cell.cell_contents for cell in function.__closure__ or ()])
        details = function.__module__, function.__code__.co_firstlineno, enclosed, self.options
        return _entry_name(self.source, function.__name__, (signature, numba.__version__, details))


def _entry_name(source: Path, name: str, variant: Any) -> str:
    import llvmlite.binding as llvm
    from llvmlite import __version__

    cpu = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features()
    settings = sorted(
        (key, value)
        for key, value in os.environ.items()
        if key.startswith("NUMBA_") and key not in ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS")
    )
    code = _digest_of(source), _digest_of(Path(__file__)), __version__, sys.version
    return (
        f"{source.stem}.{name}.{source_hash(repr((code, variant, cpu, settings)).encode()).hex()}"
    )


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
