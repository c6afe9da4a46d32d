"""Compiling numba kernels, and keeping their machine code for later processes.

numba's own cache numbers its files in an index, which two jobs can corrupt for good. Here a
file's name is a digest of all that its code depends on, the CPU included, and it is renamed into
place whole. Jobs that race write equivalent files, so no lock is needed.

The digest covers a kernel's own source file and its constants, so kernels that call one another
belong in one file.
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
_UNREAD = ctypes.c_void_p()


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
    `constants_from` names the modules whose constants the kernels import.
    """

    def __init__(self, module: str, constants_from: tuple[str, ...] = ()) -> None:
        self._modules = module, *constants_from

    def __getattr__(self, name: str) -> Callable[..., None]:
        return partial(_call, self._modules, name)


def _call(modules: tuple[str, ...], name: str, *arguments: np.ndarray | int) -> None:
    # numba's calling convention: where to put a result and an exception, then each array's fields.
    words = [ctypes.addressof(_UNREAD)] * 2
    kinds: list[tuple[np.dtype, int] | None] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if not argument.flags.c_contiguous:
                raise ValueError(f"{name} needs C-contiguous arrays")
            words += (0, 0, argument.size, argument.itemsize, argument.ctypes.data)
            words += argument.shape + argument.strides
            kinds.append((argument.dtype, argument.ndim))
        else:
            words.append(argument)
            kinds.append(None)
    _loaded(modules, name, tuple(kinds), len(words))(*words)


@cache
def _loaded(modules: tuple[str, ...], name: str, kinds: tuple, words: int) -> Callable[..., int]:
    import llvmlite.binding as llvm

    sources = [_PACKAGE.joinpath(*m.split(".")[1:]).with_suffix(".py") for m in modules]
    entry = _entry_name(name, sources, kinds)
    stored = _read(entry)
    if stored is None:
        _announce()
        stored = _compile(getattr(import_module(modules[0]), name), kinds)
        _write(entry, stored)
    symbol, object_code = pickle.loads(stored)
    _engine().add_object_file(llvm.ObjectFileRef.from_data(object_code))
    _engine().finalize_object()
    prototype = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_ssize_t] * words)
    return prototype(_engine().get_function_address(symbol))


@cache
def _engine() -> Any:
    """It links machine code into this process, and owns it."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


def _compile(dispatcher: Any, kinds: tuple) -> bytes:
    import numba

    signature = tuple(
        numba.types.Array(numba.from_dtype(kind[0]), kind[1], "C") if kind else numba.intp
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
        constants = {
            name: dumps(value)
            for name, value in function.__globals__.items()
            if name.isupper() and isinstance(value, int | float | tuple | np.generic | np.ndarray)
        }
        place = function.__module__, function.__code__.co_firstlineno
        variant = signature, self.options, place, enclosed, constants, numba.__version__
        return _entry_name(function.__name__, [self.source], variant)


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
