"""Regularised least squares, primal or dual."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from mvtc.arrays import Array, Floats


def ridge_solutions(gram: Floats, target: Array, ridges: Sequence[float]) -> Floats:
    """(gram + λI)⁻¹ target for each λ, (n_ridges, len(target))."""
    identity = np.eye(len(gram))
    return np.array([cho_solve(cho_factor(gram + ridge * identity), target) for ridge in ridges])
