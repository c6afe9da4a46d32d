"""From a method's name in the config to its class, its checked settings and its code's digest."""

import inspect
from pathlib import Path
from typing import Any, NamedTuple

from fewsplice.errors import InputError
from fewsplice.methods import METHODS, PAPER_METHODS
from fewsplice.methods.loading import load_class
from fewsplice.workflow.config import require_known
from fewsplice.workflow.digests import code_digest, module_path


class Method(NamedTuple):
    name: str
    use: str
    settings: dict[str, Any]
    location: str
    code: str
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
        path = start / Path(stem + suffix).expanduser()
        location = f"{path}{class_name}"
        if not path.is_file():
            raise InputError(f"{key}.use: there is no file {path}")
    else:
        require_known(f"{key}.use", "method", use, METHODS)
        location = METHODS[use]
        path = module_path(location.partition(":")[0])

    try:
        method_class = load_class(location)
    except Exception as error:
        raise InputError(f"{key}: cannot load {use}: {type(error).__name__}: {error}") from error
    for setting in settings:
        require_known(key, "setting", setting, inspect.signature(method_class).parameters)
    try:
        estimator = method_class(**settings)
        if hasattr(estimator, "check_settings"):
            estimator.check_settings()
    except (TypeError, ValueError) as error:
        raise InputError(f"{key}: {error}") from error
    code = f"{method_class.__name__} {code_digest(path)}"
    return Method(name, use, settings, location, code, estimator)
