"""The tangent views: covariances as deviations from the training subjects' mean."""

from collections.abc import Callable, Iterable

import numpy as np

from mvtc.arrays import Floats
from mvtc.compiling import compiled
from mvtc.features.edges import to_edges


@compiled
def _eigh(matrix: Floats) -> tuple[Floats, Floats]:
    """NumPy's own works in double precision whatever it is given, and SciPy's holds the GIL."""
    return np.linalg.eigh(matrix)


def _on_eigenvalues(function: Callable[[Floats], Floats], matrix: Floats) -> Floats:
    values, vectors = _eigh(matrix)
    return np.asarray((vectors * function(values)) @ vectors.T)


def matrix_log(covariance: Floats) -> Floats:
    # A ready matrix that was rounded or thresholded may not be positive definite.
    return _on_eigenvalues(lambda values: np.log(np.maximum(values, 1e-4)), covariance)


def log_euclidean_whitener(mean_log: Floats) -> Floats:
    """The inverse square root of the mean whose logarithm is given."""
    return _on_eigenvalues(lambda values: np.exp(-values / 2), mean_log)


def whitener(mean: Floats) -> Floats:
    return _on_eigenvalues(lambda values: np.maximum(values, 1e-4) ** -0.5, mean)


def tangent_edges(covariances: Iterable[Floats], whitening: Floats) -> Floats:
    """(n_subjects, n_edges). Each subject is mapped alone, so one subject can be."""
    return np.array([to_edges(matrix_log(whitening @ c @ whitening)) for c in covariances], dtype=np.float32)
