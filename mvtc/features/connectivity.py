"""One subject's connectivity matrices. Nothing here is learned from other subjects."""

import numpy as np

from mvtc.arrays import Floats
from mvtc.cohort.layout import flat_regions

# Keeps the Fisher transform of two identical regions finite.
_MAX_CORRELATION = 1 - 1e-7


def standardise(series: Floats) -> Floats:
    """Each region at mean 0 and variance 1; a flat region at 0. Shape (n_volumes, n_regions)."""
    centred = series - series.mean(axis=0)
    return np.asarray(centred / np.where(flat_regions(series), np.inf, centred.std(axis=0)))


def pearson(series: Floats) -> Floats:
    """FC, (n_regions, n_regions). A flat region's edges are 0."""
    scores = standardise(series)
    correlation = np.clip(scores.T @ scores / len(scores), -1, 1)
    np.fill_diagonal(correlation, 1)
    return np.asarray(correlation)


def high_order(fc: Floats) -> Floats:
    """HOFC: entry (i, j) correlates rows i and j of Fisher-transformed FC, without their entries i and j."""
    z = np.arctanh(np.clip(fc, -_MAX_CORRELATION, _MAX_CORRELATION))
    np.fill_diagonal(z, 0)
    n = len(z) - 2
    # With a zero diagonal, z @ z already leaves out entries i and j; the sums lose entry j by subtraction.
    sums = z.sum(axis=1, keepdims=True) - z
    spreads = np.maximum((z**2).sum(axis=1, keepdims=True) - z**2 - sums**2 / n, 0)
    scale = np.sqrt(spreads * spreads.T)
    hofc = np.clip((z @ z - sums * sums.T / n) / np.where(scale > 1e-12, scale, np.inf), -1, 1)
    np.fill_diagonal(hofc, 1)
    return np.asarray(hofc)


def ledoit_wolf_shrinkage(series: Floats, fc: Floats) -> float:
    """The identity's share in the Ledoit-Wolf covariance of the standardised series, whose FC is given."""
    scores = standardise(series)
    distance = (fc**2).sum() - len(fc)
    energy = distance + np.count_nonzero(scores.any(axis=0))
    sampling_error = (((scores**2).sum(axis=1) ** 2).mean() - energy) / len(scores)
    return float(np.clip(sampling_error / distance, 1e-3, 1)) if distance > 0 else 1.0
