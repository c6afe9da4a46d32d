"""Check the tables of a stored model, as compiled code checks nothing."""

from collections.abc import Mapping

import numpy as np

from fewsplice.errors import InputError


def checked_tables(
    arrays: Mapping[str, np.ndarray], shapes: Mapping[str, tuple[int, ...]]
) -> dict[str, np.ndarray]:
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].shape != shape or arrays[name].dtype.kind != "f":
            raise InputError(f"the model has no table {name!r} of {shape} numbers")
        if not np.isfinite(arrays[name]).all():
            raise InputError(f"the model's table {name!r} holds NaN or infinity")
    return {name: arrays[name].astype(float) for name in shapes}


def with_prefix(part: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{part}.{name}": array for name, array in arrays.items()}


def part_of(arrays: Mapping[str, np.ndarray], part: str) -> dict[str, np.ndarray]:
    """The inverse of `with_prefix`."""
    prefix = f"{part}."
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
