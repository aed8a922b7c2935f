"""The tangent views: covariances as deviations from the training subjects' mean."""

from collections.abc import Callable

import numpy as np

from mvtc.arrays import Floats
from mvtc.features.logarithm import whitened_logs

# A ready matrix that was rounded or thresholded may not be positive definite.
_SMALLEST_EIGENVALUE = 1e-4


def _on_eigenvalues(function: Callable[[Floats], Floats], matrices: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrices)
    return np.asarray((vectors * function(values)[..., None, :]) @ vectors.mT)


def log_euclidean_root(mean_log: Floats) -> Floats:
    """The square root of the mean whose logarithm is given."""
    return _on_eigenvalues(lambda values: np.exp(values / 2), mean_log)


def square_root(mean: Floats) -> Floats:
    return _on_eigenvalues(lambda values: np.sqrt(np.maximum(values, _SMALLEST_EIGENVALUE)), mean)


def tangent_vectors(covariances: Floats, root: Floats, is_shrunk: bool = False) -> Floats:
    """Logarithms of covariances (n, n_regions, n_regions), whitened by the mean with this square root.

    Each subject is mapped alone, so one subject can be.
    """
    logs, in_reach = whitened_logs(covariances.astype(np.float32, copy=False), root.astype(np.float32), is_shrunk)
    if not in_reach.all():
        whitening = np.linalg.inv(root)
        logs[~in_reach] = _on_eigenvalues(
            lambda values: np.log(np.maximum(values, _SMALLEST_EIGENVALUE)),
            whitening @ covariances[~in_reach] @ whitening,
        )
    return logs
