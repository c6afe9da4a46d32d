"""Checks of a method's settings, for `check_settings`."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from fewsplice.errors import InputError


def require_count(name: str, value: Any, least: int = 0) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def require_positive(name: str, value: Any, most: float = float("inf")) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= most:
        limit = "" if most == float("inf") else f" and at most {most}"
        raise InputError(f"{name} must be a number above 0{limit}, not {value!r}")


def require_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
