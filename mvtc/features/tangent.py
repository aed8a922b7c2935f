"""The tangent view: covariances as deviations from the training subjects' mean."""

from collections.abc import Callable, Iterable

import numpy as np

from mvtc.arrays import Floats
from mvtc.features.edges import to_edges


def _on_eigenvalues(function: Callable[[Floats], Floats], matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray((vectors * function(values)) @ vectors.T)


def matrix_log(covariance: Floats) -> Floats:
    return _on_eigenvalues(np.log, covariance)


def tangent_whitener(log_covariances: Iterable[Floats]) -> Floats:
    """The inverse square root of the log-Euclidean mean, (n_regions, n_regions)."""
    logs = list(log_covariances)
    mean = sum(logs, start=np.zeros(logs[0].shape)) / len(logs)
    return _on_eigenvalues(lambda values: np.exp(-values / 2), mean)


def tangent_edges(covariances: Iterable[Floats], whitener: Floats) -> Floats:
    """(n_subjects, n_edges). Each subject is mapped alone, so one subject can be."""
    return np.array([to_edges(matrix_log(whitener @ c @ whitener)) for c in covariances], dtype=np.float32)
