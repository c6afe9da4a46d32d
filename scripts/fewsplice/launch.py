"""Runs one step as a job: `launch.py RULE SETTINGS_JSON LOG PATH...`.

Most jobs need under a second, so this file imports as little as it can.
"""

import ctypes
import gc
import importlib
import importlib.util
import json
import os
import resource
import sys
from pathlib import Path

ERROR_MARK = "Error in "
USAGE_MARK = "usage: "
_NAMES = ("name", "budget", "organism", "target", "ratio", "size", "features", "fold", "method")


def run_step(rule: str, settings_json: str, log_path: str, *paths: str) -> int:
    from fewsplice.errors import InputError

    settings = json.loads(settings_json)
    planned = settings.pop("planned", None)
    log: list[str] = []
    try:
        step = importlib.import_module(f"fewsplice.steps.{rule}")
        gc.enable()
        _record_logging(log)
        step.main(*map(Path, paths), **settings)
        if planned and (edited := _edited_code(planned["code_time"], planned["user_files"])):
            for output in filter(os.path.isfile, paths[: planned["outputs"]]):
                Path(output).unlink()
            raise InputError(f"{edited} changed while the workflow ran; start it again")
        log.append(USAGE_MARK + json.dumps(_usage()))
        status = 0
    except KeyboardInterrupt:
        log.append(f"{ERROR_MARK}{rule}: interrupted")
        status = 130
    except Exception as error:
        import traceback

        names = ", ".join(f"{name}={settings[name]}" for name in _NAMES if name in settings)
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        line = f"{ERROR_MARK}{rule}{f' ({names})' if names else ''}: {' '.join(cause.split())}"
        if not isinstance(error, InputError | OSError):
            log.append(traceback.format_exc())
            line += f" (traceback in {log_path})"
        log.append(line)
        print(line, file=sys.stderr)
        status = 1
    try:
        Path(log_path).write_text("\n".join(log) + "\n", encoding="utf-8")
    except OSError as error:
        print(f"{ERROR_MARK}{rule}: cannot write {log_path}: {error.strerror}", file=sys.stderr)
        return 1
    return status


def _edited_code(code_time: int, user_files: list[str]) -> str | None:
    """A file that the job ran and that is newer than its key, which it would falsify for good."""
    ours = [m.__file__ for name, m in sys.modules.items() if name.startswith("fewsplice.")]
    files = filter(None, ours + user_files)
    return next((file for file in files if Path(file).stat().st_ctime_ns > code_time), None)


def _record_logging(log: list[str]) -> None:
    """Keep what the step logs, and show its warnings. Steps that never log skip the import."""
    if "logging" not in sys.modules:
        return
    import logging

    class Recorder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            log.append(record.getMessage())
            if record.levelno >= logging.WARNING:
                print(f"Warning: {log[-1]}", file=sys.stderr)

    logger = logging.getLogger("fewsplice")
    logger.addHandler(Recorder())
    logger.setLevel(logging.INFO)


def _usage() -> dict[str, float]:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    peak_mb = usage.ru_maxrss / 2**20 if sys.platform == "darwin" else _linux_peak_mb()
    return {"cpu_seconds": round(usage.ru_utime + usage.ru_stime, 3), "peak_mb": round(peak_mb)}


def _linux_peak_mb() -> float:
    # ru_maxrss would give the size of the Snakemake process that this one was forked from.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def _keep_freed_memory() -> None:
    """glibc returns each round's arrays to the system; faulting them in again is 30% of a cell."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        trim_threshold, mmap_threshold = -1, -3
        mallopt(trim_threshold, 256 << 20)
        mallopt(mmap_threshold, 32 << 20)


def _import_this_package() -> None:
    """The copy that the job's key was computed from, whichever environment runs it."""
    spec = importlib.util.spec_from_file_location(
        "fewsplice", Path(__file__).with_name("__init__.py")
    )
    assert spec is not None and spec.loader is not None
    sys.modules["fewsplice"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["fewsplice"])


if __name__ == "__main__":
    gc.disable()  # imports make no garbage
    _keep_freed_memory()
    _import_this_package()
    exit_status = run_step(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(exit_status)  # every file is closed, and tearing the interpreter down takes 10 ms
