"""Building a method from where its class lives: our module, scikit-learn or a user's file."""

import importlib
import importlib.util
import inspect
import sys
from pathlib import Path
from typing import Any

from fewsplice.errors import InputError


def is_dotted_name(location: str) -> bool:
    """As `sklearn.svm.LinearSVC` is, and `sklearn.py` is not."""
    return location.startswith("sklearn.") and not location.partition(":")[0].endswith(".py")


def load_class(location: str) -> type:
    """From `module:Class`, `file.py:Class`, a `file.py` with one classifier, or a dotted name."""
    if is_dotted_name(location):
        return _one_hot().class_named(location)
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
    arguments = {name: value for name, value in defaults.items() if name in accepted} | settings
    if not (is_dotted_name(location) or _is_scikit_learns(method_class)):
        return method_class(**arguments)

    one_hot = _one_hot()
    features = arguments.pop("features", "1mer")
    if "estimator" in arguments:
        arguments["estimator"] = one_hot.estimator_from(arguments["estimator"])
    estimator = one_hot.seeded(method_class(**arguments), defaults.get("random_state"))
    return one_hot.OneHotClassifier(estimator, features)


def _is_scikit_learns(method_class: type) -> bool:
    """One of its classifiers or a subclass of one, but no class that only uses its mixins."""
    theirs = [base for base in method_class.__mro__ if base.__module__.startswith("sklearn.")]
    learns = any("fit" in vars(base) for base in theirs)
    return learns and any(base.__name__ == "ClassifierMixin" for base in theirs)


def _one_hot() -> Any:
    # By name, as methods are: other cells should neither import scikit-learn nor be keyed by it.
    return importlib.import_module("fewsplice.methods.one_hot")
