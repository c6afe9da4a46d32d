"""From a method's name in the config to its class, its checked settings and its code's digest."""

import inspect
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from fewsplice.errors import InputError
from fewsplice.methods import METHODS, PAPER_METHODS
from fewsplice.methods.loading import build_method, is_dotted_name, load_class
from fewsplice.workflow.config import as_json, portable, require_known
from fewsplice.workflow.digests import LocalFile, code_of, digest, local_file, module_path

_ONE_HOT = module_path("fewsplice.methods.one_hot")


class Method(NamedTuple):
    name: str
    use: str
    settings: dict[str, Any]
    portable_settings: Any
    location: str
    code: str
    files: list[LocalFile]  # a user's code, and the data that its settings name
    estimator: Any
    listed_as: str  # its name in the config, which the variants of a sweep share

    def description(self) -> dict[str, Any]:
        ours = "fewsplice" if self.use in METHODS else "user"
        origin = "paper" if self.use in PAPER_METHODS else ours
        swept = {} if self.name == self.listed_as else {"sweep_of": self.listed_as}
        return {"use": self.use, "settings": as_json(self.settings), "origin": origin, **swept}


def resolve_method(name: str, entry: dict[str, Any], start: Path, listed_as: str = "") -> Method:
    """`entry` is what the config has under `methods.<name>`; relative paths begin at `start`."""
    key = f"methods.{name}"
    settings = dict(entry)
    use = settings.pop("use", name)
    stem, suffix, chosen = use.rpartition(".py")
    if is_dotted_name(use):
        location, path, suffix = use, _ONE_HOT, ""
    elif suffix:
        path = (start / os.path.expanduser(stem + suffix)).resolve()  # noqa: PTH111
        location = f"{path}{chosen}"
        if not path.is_file():
            raise InputError(f"{key}.use: there is no file {path}")
    else:
        require_known(f"{key}.use", "method", use, METHODS)
        location = METHODS[use]
        path = module_path(location.partition(":")[0])

    try:
        with _own_imports():
            method_class = load_class(location)
            estimator = _checked_estimator(key, method_class, location, settings)
            code, user_files = code_of(path)
            if type(estimator).__name__ == "OneHotClassifier":  # no import leads to it
                code = digest([code, code_of(_ONE_HOT).digest])
        data = list(map(local_file, _named_paths(settings))) if suffix else []
        files, sent = [*map(local_file, user_files), *data], portable(settings)
    except (Exception, SystemExit) as error:
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        cause = " ".join(str(error).split()).removeprefix(f"{key}: ")
        raise InputError(f"{key}: {kind}{cause}") from error
    code = " ".join([method_class.__name__, code, *(file.key for file in data)])
    return Method(name, use, settings, sent, location, code, files, estimator, listed_as or name)


def _checked_estimator(
    key: str, method_class: type, location: str, settings: dict[str, Any]
) -> Any:
    parameters = inspect.signature(method_class).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for setting in settings:
            require_known(key, "setting", setting, [*parameters, "features"])
    estimator = build_method(location, settings, random_state=0)
    if not (hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")):
        raise InputError(f"{type(estimator).__name__} needs decision_function or predict_proba")
    if hasattr(estimator, "check_settings"):
        estimator.check_settings()
    return estimator


def _named_paths(setting: Any) -> Iterator[Path]:
    """The files and folders that a method's settings name, which it presumably reads."""
    if isinstance(setting, dict | list):
        for item in setting.values() if isinstance(setting, dict) else setting:
            yield from _named_paths(item)
    elif isinstance(setting, str):
        with suppress(OSError, RuntimeError):  # too long for a path, or ~ and no such user
            path = Path(setting).expanduser()
            # A "/" or a "." is a separator or a gap, not all that the workflow itself writes to.
            if path.is_file() or (path.is_dir() and not Path.cwd().is_relative_to(path.resolve())):
                yield path


@contextmanager
def _own_imports() -> Iterator[None]:
    """Forget a user's file's own folders and their modules: the next may reuse those names."""
    path, known = sys.path.copy(), set(sys.modules)
    try:
        yield
    finally:
        folders = Counter(sys.path) - Counter(path)
        sys.path[:] = path
        for name in set(sys.modules) - known:
            tops = (Path(folder, name.partition(".")[0]) for folder in folders)
            if any(top.is_dir() or top.with_suffix(".py").is_file() for top in tops):
                del sys.modules[name]
