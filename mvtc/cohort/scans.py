"""A scan is a series, (n_volumes, n_regions), or a ready correlation matrix, (n_regions, n_regions)."""

from collections.abc import Sequence

import numpy as np

from mvtc.arrays import Array, Floats

_SIGNATURE_REGIONS, _SAME = 24, 2e-3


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
    return np.asarray(centred / np.where(flat_regions(series), np.inf, spread))


def combine(scans: Sequence[Floats]) -> Floats:
    """One subject's scans as one, whose correlations are their mean. So they can never fall in different folds."""
    if len(scans) == 1:
        return scans[0]
    return (
        np.asarray(np.mean(scans, axis=0)) if is_matrix(scans[0]) else np.vstack([standardise(scan) for scan in scans])
    )


def signature(scan: Floats) -> Floats:
    """Some of a scan's correlations: they stay the same in any file format, units or precision."""
    flat = flat_regions(scan)
    if is_matrix(scan):
        return scan[:_SIGNATURE_REGIONS, :_SIGNATURE_REGIONS].ravel()
    scores = standardise(scan[:, :_SIGNATURE_REGIONS])
    return np.asarray(scores.T @ scores / len(scan) + np.diag(flat[:_SIGNATURE_REGIONS])).ravel()


def copies(scans: Sequence[Floats]) -> list[list[int]]:
    """Sets of scans that are the same but for rounding."""
    signatures = np.array([signature(scan) for scan in scans])
    sums = signatures.sum(axis=1)
    order = np.argsort(sums)
    reach = np.searchsorted(sums[order], sums[order] + _SAME * signatures.shape[1] / 4)
    label = np.arange(len(scans))
    for place, row in enumerate(order):
        near = order[place + 1 : reach[place]]
        label[near[np.abs(signatures[near] - signatures[row]).max(axis=1, initial=0) < _SAME]] = label[row]
    return [np.flatnonzero(label == shared).tolist() for shared in np.flatnonzero(np.bincount(label) > 1)]
