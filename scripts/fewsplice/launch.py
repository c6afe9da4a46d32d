"""Runs one step as a job. Its arguments: `RULE SETTINGS_JSON LOG OUTPUT... [--NAME INPUT]...`.

`--NAME[]` is followed by a list of inputs. Most jobs need under a second, so this file imports as
little as it can.
"""

import ctypes
import gc
import importlib
import json
import mmap
import os
import sys
from pathlib import Path
from typing import Any

ERROR_MARK = "Error in "
USAGE_MARK = "usage: "
# Snakemake deletes all the outputs of a group that fails, so its cells leave copies here.
KEPT = Path("work/kept")
# With this variable set, a cell that fails leaves a gap for a record, and a marker in FAILED.
GAPS_VARIABLE = "FEWSPLICE_GAPS"
FAILED = Path("work/failed")
CELL_NAMES = (
    *("budget", "organism", "target", "ratio", "size", "features"),
    *("genes", "draw", "repeat", "fold", "method"),
)
_DONE = "done"


class Launch:
    def __init__(self, rule: str, settings_json: str, log: str, *words: str) -> None:
        self.rule, self.log = rule, Path(log)
        self.settings = json.loads(settings_json)
        self.planned = self.settings.pop("planned", {})
        self.outputs: list[Path] = []
        self.inputs: dict[str, list[Path]] = {}
        paths = self.outputs
        for word in words:
            if word.startswith("--"):
                paths = self.inputs[word[2:]] = []
            else:
                paths.append(Path(word))
        self.names = {n: self.settings[n] for n in ("name", *CELL_NAMES) if n in self.settings}
        names = ", ".join(f"{name}={value}" for name, value in self.names.items())
        self.title = f"{rule} ({names})" if names else rule

    def run(self) -> int:
        self.log.write_text(f"Started {self.title}\n", encoding="utf-8")
        study = self.planned.get("study")  # only a cell has one
        grouped = study and self.planned["on_cluster"]
        kept = KEPT / f"{study}.{self.outputs[0].name}" if grouped else None
        if kept and kept.exists():
            self._note("Finished in an earlier attempt of its group")
            _write(self.outputs[0], kept.read_text(encoding="utf-8"))
            return 0
        outcome = self._run_in_child()
        if outcome != _DONE:
            print(f"{ERROR_MARK}{self.title}: {outcome}", file=sys.stderr)
            self._note(f"{ERROR_MARK}{self.title}: {outcome}")
            if not (study and os.environ.get(GAPS_VARIABLE)):
                return 1
            _write(FAILED / self.planned["first_key"], str(self.outputs[0]))
            _write(self.outputs[0], json.dumps({"study": study, **self.names, "failed": outcome}))
            return 0
        if kept:
            _write(kept, self.outputs[0].read_text(encoding="utf-8"))
        for copy in KEPT.glob(self.planned["releases"]) if "releases" in self.planned else ():
            copy.unlink(missing_ok=True)
        return 0

    def _run_in_child(self) -> str:
        """So that something is left to name the cause, however the step ends."""
        shared = mmap.mmap(-1, 4096)
        child = os.fork()
        if not child:
            try:
                shared.write(self._try_step().encode(errors="replace")[: len(shared)])
                sys.stdout.flush()
            finally:
                os._exit(0)  # every file is closed, and tearing the interpreter down takes 10 ms
        _, status, usage = os.wait4(child, 0)
        peak_mb = round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
        outcome = shared.read().rstrip(b"\0").decode(errors="replace")
        if outcome == _DONE:
            seconds = round(usage.ru_utime + usage.ru_stime, 3)
            self._note(USAGE_MARK + json.dumps({"cpu_seconds": seconds, "peak_mb": peak_mb}))
        code = os.waitstatus_to_exitcode(status)
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        return outcome or f"its process {ending} before it had finished, at {peak_mb} MB"

    def _try_step(self) -> str:
        from fewsplice.errors import InputError

        try:
            self._call_step()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a method may call sys.exit
            import traceback

            cause = " ".join(str(error).split())
            if not isinstance(error, InputError):
                cause = f"{type(error).__name__}: {cause}"
            if not isinstance(error, InputError | OSError):
                self._note(traceback.format_exc())
                cause += f" (traceback in {self.log})"
            return self._changed_file() or self._damaged_input() or cause
        return self._changed_file() or _DONE

    def _call_step(self) -> None:
        step = importlib.import_module(f"fewsplice.steps.{self.rule}")
        gc.freeze()  # a collection would copy every page that the warm process has filled
        gc.enable()
        if "logging" in sys.modules:  # steps that never log skip the import
            self._record_logging()
        arguments: dict[str, Any] = dict(self.settings)
        if isinstance(arguments.get("settings"), str):  # a method's, which JSON would retype
            arguments["settings"] = importlib.import_module("yaml").safe_load(arguments["settings"])
        for name, paths in self.inputs.items():
            arguments[name.removesuffix("[]")] = paths if name.endswith("[]") else paths[0]
        step.main(*self.outputs, **arguments)

    def _changed_file(self) -> str | None:
        """A file that is not as it was when the key was made, which it would falsify for good."""
        if not self.planned:  # started by hand
            return None
        changed = [path for path, then in self.planned["watched"].items() if stamp(path) != then]
        for name, module in list(sys.modules.items()):
            file = module.__file__ if name.startswith("fewsplice.") else None
            if file and Path(file).stat().st_ctime_ns > self.planned["code_time"]:
                changed.append(file)
        return f"{changed[0]} changed while the workflow ran; start it again" if changed else None

    def _damaged_input(self) -> str | None:
        import numpy as np

        for path in (path for paths in self.inputs.values() for path in paths):
            try:
                if path.suffix == ".npy":
                    np.load(path, mmap_mode="r")
                elif path.suffix == ".json":
                    json.loads(path.read_bytes())
            except (ValueError, EOFError):
                if not path.is_absolute():  # a user's own file is given by its full path
                    return f"{path} is damaged; delete it and start again"
        return None

    def _note(self, line: str) -> None:
        with self.log.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{line}\n")

    def _record_logging(self) -> None:
        import logging

        warnings = logging.StreamHandler()
        warnings.setLevel(logging.WARNING)
        warnings.setFormatter(logging.Formatter("Warning: %(message)s"))
        logger = logging.getLogger("fewsplice")
        logger.addHandler(warnings)
        logger.addHandler(logging.FileHandler(self.log, encoding="utf-8"))
        logger.setLevel(logging.INFO)


def files_under(path: Path) -> list[Path]:
    """A file itself, or all the files of a folder."""
    found = path.rglob("*") if path.is_dir() else [path]
    return sorted(file for file in found if file.is_file() and "__pycache__" not in file.parts)


def stamp(path: str) -> list[int]:
    """Changes with any write to a file or into a folder, even one that is then undone."""
    files = files_under(Path(path))
    times = [read(file).st_ctime_ns for file in files for read in (os.stat, os.lstat)]
    return [len(files), sum(file.stat().st_size for file in files), sum(times)]


def logged_usage(log: Path) -> dict[str, float]:
    return json.loads(log.read_text(encoding="utf-8").rpartition(USAGE_MARK)[2])


def _write(path: Path, text: str) -> None:
    from fewsplice.files import write_text

    write_text(path, text)


def prepare_process() -> None:
    gc.disable()  # imports make no garbage
    # glibc returns each round's arrays to the system; faulting them in again is 30% of a cell.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        trim_threshold, mmap_threshold = -1, -3
        mallopt(trim_threshold, 256 << 20)
        mallopt(mmap_threshold, 32 << 20)


def run(arguments: list[str]) -> int:
    """The job's exit status."""
    try:
        return Launch(*arguments).run()
    except OSError as error:
        print(f"{ERROR_MARK}{arguments[0]}: {error}", file=sys.stderr)
        return 1
