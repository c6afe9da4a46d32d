"""The cache of machine code. Each process here is a job on a shared file system."""

import importlib
import logging
import os
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from fewsplice import compiling

KERNEL = """
from fewsplice.compiling import standalone
from scale import SCALE

@standalone
def first(values):
    return int(values[0]) + {added} * SCALE
"""


@pytest.fixture
def new_job(tmp_path, monkeypatch):
    """Gives the kernel as a new process would find it, in an install that cannot be written."""
    (tmp_path / "file").touch()
    monkeypatch.setattr(compiling, "_PACKAGE", tmp_path / "file")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.chdir(tmp_path)

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(compiling, "_source_of", lambda module: tmp_path / f"{module}.py")

    def start(added=1, scale=1):
        for name in ("_digest_of", "_announce", "_target", "_loaded", "_engine"):
            getattr(compiling, name).cache_clear()
        for module, text in (("kernel", KERNEL.format(added=added)), ("scale", f"SCALE = {scale}")):
            (tmp_path / f"{module}.py").write_text(text)
            sys.modules.pop(module, None)
        importlib.invalidate_caches()
        return compiling.Kernels("kernel", constants_from=("scale",)).first

    yield start
    compiling._target.cache_clear()


def compiles(kernel, values):
    """Calls the kernel, and says whether it had to be compiled."""
    sys.modules.pop("kernel", None)
    assert kernel(values) == values[0] + 1
    return "kernel" in sys.modules


def test_jobs_that_compile_different_signatures_at_once(new_job, monkeypatch):
    whole, real = np.array([1]), np.array([5.0])
    slow, quick, write = new_job(), new_job(), compiling._write

    def overtaken(*arguments):
        monkeypatch.setattr(compiling, "_write", write)
        with monkeypatch.context() as another_process:
            another_process.setattr(compiling, "_LOADING", threading.Lock())
            assert compiles(quick, real)
        write(*arguments)

    monkeypatch.setattr(compiling, "_write", overtaken)
    assert compiles(slow, whole)
    assert not compiles(new_job(), whole)
    assert not compiles(new_job(), real)


def test_only_a_real_compile_is_announced_and_nothing_stale_is_run(new_job, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "fewsplice")
    values = np.array([1])
    assert compiles(new_job(), values)
    assert not compiles(new_job(), values)
    assert len(caplog.messages) == 1

    [entry] = Path("cache/fewsplice").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert compiles(new_job(), values)
    assert new_job(added=2)(values) == 3
    assert new_job(scale=3)(values) == 4  # a constant from another file
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_name", lambda: "another")
    assert compiles(new_job(), values)


@pytest.mark.parametrize("home", ["read-only", "none"])
def test_a_read_only_install_without_a_usable_home(new_job, monkeypatch, tmp_path, home):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path / "file"))
    if home == "none":
        monkeypatch.delenv("HOME")
        monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    values = np.array([1])
    assert compiles(new_job(), values)
    assert not compiles(new_job(), values)
    private = f"fewsplice-{os.getuid()}"
    assert {path.name for path in tmp_path.iterdir()} == {"file", "kernel.py", "scale.py", private}

    Path(private).chmod(0o777)
    assert compiles(new_job(), values)
