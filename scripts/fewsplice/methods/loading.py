"""Building a method from where its class lives: a project module, or a user's own file."""

import importlib
import importlib.util
import inspect
import sys
from pathlib import Path
from typing import Any

from fewsplice.errors import InputError


def load_class(location: str) -> type:
    """`location` is `module:Class`, `file.py:Class`, or a `file.py` that defines one classifier."""
    place, _, name = (location, "", "") if location.endswith(".py") else location.rpartition(":")
    module = _load_file(Path(place)) if place.endswith(".py") else importlib.import_module(place)
    found = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type)
        and (key == name if name else value.__module__ == module.__name__ and hasattr(value, "fit"))
    }
    if len(found) != 1:
        wanted = f"a class {name}" if name else "one class with a fit method"
        hint = f"; choose one of {', '.join(found)} as {place}:CLASS" if found else ""
        raise InputError(f"{place} must define {wanted}{hint}")
    return found.popitem()[1]


def _load_file(path: Path) -> Any:
    # Its folder goes on the path, so that it can import the files beside it, as a script can.
    sys.path.append(str(path.resolve().parent))
    # Cached bytecode would miss an edit that keeps the file's size and the second of its time.
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location(f"fewsplice_user_{path.stem}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def build_method(location: str, settings: dict[str, Any], **defaults: Any) -> Any:
    """An unfitted method. Each of `defaults` is passed only if the class takes it."""
    method_class = load_class(location)
    accepted = inspect.signature(method_class).parameters
    return method_class(**{k: v for k, v in defaults.items() if k in accepted} | settings)
