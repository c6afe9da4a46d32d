"""From a method's name in the config to its class, its checked settings and its code's digest."""

import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from fewsplice.errors import InputError
from fewsplice.methods import METHODS, PAPER_METHODS
from fewsplice.methods.loading import build_method, load_class
from fewsplice.workflow.config import require_known
from fewsplice.workflow.digests import code_of, file_digest, module_path


class Method(NamedTuple):
    name: str
    use: str
    settings: dict[str, Any]
    location: str
    code: str
    user_files: list[Path]
    estimator: Any

    def description(self) -> dict[str, Any]:
        ours = "fewsplice" if self.use in METHODS else "user"
        origin = "paper" if self.use in PAPER_METHODS else ours
        return {"use": self.use, "settings": self.settings, "origin": origin}


def resolve_method(name: str, entry: dict[str, Any], start: Path) -> Method:
    """`entry` is what the config has under `methods.<name>`; relative paths begin at `start`."""
    key = f"methods.{name}"
    settings = dict(entry)
    use = settings.pop("use", name)
    stem, suffix, class_name = use.rpartition(".py")
    if suffix:
        path = (start / Path(stem + suffix).expanduser()).resolve()
        location = f"{path}{class_name}"
        if not path.is_file():
            raise InputError(f"{key}.use: there is no file {path}")
    else:
        require_known(f"{key}.use", "method", use, METHODS)
        location = METHODS[use]
        path = module_path(location.partition(":")[0])

    try:
        with _own_imports():
            estimator = _checked_estimator(key, location, settings)
            code, user_files = code_of(path)
        data = list(map(file_digest, _named_files(settings))) if suffix else []
    except Exception as error:
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        cause = " ".join(str(error).split()).removeprefix(f"{key}: ")
        raise InputError(f"{key}: {kind}{cause}") from error
    code = " ".join([type(estimator).__name__, code, *data])
    return Method(name, use, settings, location, code, user_files, estimator)


def _checked_estimator(key: str, location: str, settings: dict[str, Any]) -> Any:
    parameters = inspect.signature(load_class(location)).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for setting in settings:
            require_known(key, "setting", setting, parameters)
    estimator = build_method(location, settings, random_state=0)
    if not (hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")):
        raise InputError(f"{type(estimator).__name__} needs decision_function or predict_proba")
    if hasattr(estimator, "check_settings"):
        estimator.check_settings()
    return estimator


def _named_files(setting: Any) -> Iterator[Path]:
    """The files whose paths are among a method's settings, which it presumably reads."""
    if isinstance(setting, dict | list):
        for item in setting.values() if isinstance(setting, dict) else setting:
            yield from _named_files(item)
    elif isinstance(setting, str):
        with suppress(OSError, RuntimeError):  # too long for a path, or ~ and no such user
            yield from filter(Path.is_file, [Path(setting).expanduser()])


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
