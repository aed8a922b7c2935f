"""Regularised least squares, primal or dual."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from mvtc.arrays import Array, Floats


def ridge_solution(gram: Floats, target: Array, ridge: float) -> Floats:
    """(gram + ridge · I)⁻¹ target"""
    return np.asarray(cho_solve(cho_factor(gram + ridge * np.eye(len(gram))), target))
