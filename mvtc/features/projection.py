"""The truncated SVD that reduces instances, fitted on training subjects."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from mvtc.arrays import Floats

# Directions with less than this share of the largest one's energy are rounding error.
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True, eq=False)
class Reduction:
    """Coordinates are (description - mean) @ projection, in an orthonormal basis that keeps this share of energy.

    An instance's description is its features or, for wide data, its inner products with the training instances.
    In both cases `coordinates @ projection.T` maps a direction back: to features, or to a mix of those instances.
    """

    mean: Floats
    projection: Floats
    energy: float

    def transform(self, descriptions: Floats) -> Floats:
        return np.asarray((descriptions - self.mean) @ self.projection)


def _leading(scatter: Floats, n_dimensions: int) -> tuple[Floats, Floats, float]:
    values, vectors = np.linalg.eigh(scatter)
    n_kept = max(min(n_dimensions, int((values > _NEGLIGIBLE * values[-1]).sum())), 1)
    values, vectors = values[::-1][:n_kept], vectors[:, ::-1][:, :n_kept]
    return values, vectors, min(float(values.sum() / (np.trace(scatter) or 1)), 1.0)


def reduce_features(X: Floats, n_dimensions: int) -> Reduction:
    """For instances as rows of X."""
    if X.shape[1] <= min(n_dimensions, len(X)):
        return Reduction(X.mean(axis=0), np.eye(X.shape[1]), 1.0)
    centred = X - X.mean(axis=0)
    _, vectors, energy = _leading(centred.T @ centred, n_dimensions)
    return Reduction(X.mean(axis=0), np.ascontiguousarray(vectors), energy)


def reduce_products(gram: Floats, n_dimensions: int) -> Reduction:
    """For instances known by their inner products."""
    mean = gram.mean(axis=0)
    centred = gram - mean - mean[:, None] + mean.mean()
    energy = 1.0
    if len(gram) <= n_dimensions:
        # Nothing is cut, so any orthonormal basis will do, and Cholesky's is far cheaper.
        floor = max(_NEGLIGIBLE * centred.diagonal().max(), 1e-13 * gram.diagonal().max())
        factor, pivots, rank, _ = lapack.dpstrf(centred, tol=floor)
        projection = np.zeros((len(gram), max(rank, 1)))
        projection[pivots[:rank] - 1, :rank] = solve_triangular(factor[:rank, :rank], np.eye(rank))
    else:
        values, vectors, energy = _leading(centred, n_dimensions)
        projection = vectors / np.sqrt(np.where(values > 0, values, np.inf))
    return Reduction(mean, projection - projection.mean(axis=0), energy)
