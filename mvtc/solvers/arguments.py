"""Checks of the arrays that users hand to solvers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from mvtc.arrays import Floats
from mvtc.errors import InputError


def as_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Expected an array of numbers as {name}: {error}.") from error


def checked_view_sizes(view_sizes: Sequence[int], n_features: int) -> tuple[int, ...]:
    sizes = as_numbers(view_sizes, "view_sizes")
    if sizes.ndim != 1 or sizes.sum() != n_features or (sizes < 1).any() or (sizes % 1).any():
        raise InputError(f"Expected positive whole view_sizes that add up to {n_features}; got {view_sizes!r}.")
    return tuple(int(size) for size in sizes)
