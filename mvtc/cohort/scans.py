"""A scan is a series, (n_volumes, n_regions), or a ready correlation matrix, (n_regions, n_regions)."""

from collections.abc import Sequence

import numpy as np

from mvtc.arrays import Array, Floats

MIN_VOLUMES = 20
MIN_REGIONS, MAX_REGIONS = 5, 500


def is_matrix(scan: Floats) -> bool:
    """No series is square and symmetric."""
    return scan.shape[0] == scan.shape[1] and np.allclose(scan, scan.T, rtol=1e-3, atol=1e-3, equal_nan=True)


def flat_regions(scan: Floats) -> Array:
    """Mask, (n_regions,), of the regions without signal."""
    return np.asarray(np.count_nonzero(scan, axis=0) <= 1 if is_matrix(scan) else np.ptp(scan, axis=0) == 0)


def standardise(series: Floats) -> Floats:
    """Each region at mean 0 and variance 1; a flat region at 0."""
    centred = series - series.mean(axis=0)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(series))
    return np.asarray(centred / np.where(np.ptp(series, axis=0) == 0, np.inf, spread))


def correlations_of(scan: Floats) -> Floats:
    if is_matrix(scan):
        return scan
    scores = standardise(scan)
    matrix = scores.T @ scores / len(scan)
    np.fill_diagonal(matrix, 1)
    return np.asarray(matrix)


def reordered(scan: Floats, regions: Sequence[int] | None) -> Floats:
    """The scan of these regions, in this order. None keeps it as it is."""
    if regions is None:
        return scan
    return scan[np.ix_(regions, regions)] if is_matrix(scan) else scan[:, regions]


def combine(scans: Sequence[Floats]) -> Floats:
    """One subject's scans as one, whose correlations are their mean. So they can never fall in different folds."""
    if len(scans) == 1:
        return scans[0]
    return (
        np.asarray(np.mean(scans, axis=0)) if is_matrix(scans[0]) else np.vstack([standardise(scan) for scan in scans])
    )
