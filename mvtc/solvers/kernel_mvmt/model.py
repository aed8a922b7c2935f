"""Kernel-MVMT: regularised least squares with a kernel of views times a kernel of tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mvtc.arrays import Floats

# The kernel is (Σ β_v k_v + TASK_OFFSET) × task kernel + OFFSET: the offsets give each task, and all, a base rate.
TASK_OFFSET, OFFSET = 0.05, 0.1
_AGE_WIDTH = 0.18


class ViewProducts(NamedTuple):
    """One view's inner products (n_new, n_known), and both sides' squared lengths."""

    across: Floats
    new: Floats
    known: Floats


@dataclass(frozen=True, eq=False)
class ViewScaling:
    """Centres one view, z-scores it if asked, and brings the training subjects' mean squared length to 1.

    `deviation` is each feature's standard deviation afterwards.
    """

    mean: Floats
    scale: Floats
    deviation: Floats

    @classmethod
    def fit(cls, X: Floats, standardise: bool) -> "ViewScaling":
        variances = np.where(np.ptp(X, axis=0) > 0, X.var(axis=0), 0)
        squares = variances * np.count_nonzero(variances) if standardise else np.full_like(variances, variances.sum())
        scale = np.where(squares > 0, np.sqrt(squares), np.inf).astype(X.dtype)
        return cls(X.mean(axis=0), scale, np.sqrt(variances) / scale)

    def transform(self, X: Floats) -> Floats:
        centred = X - self.mean
        return np.asarray(np.divide(centred, self.scale, out=centred))

    def combine(self, mixes: Floats, X: Floats) -> Floats:
        """mixes @ transform(X), without a copy of X."""
        return np.asarray((mixes @ X - np.outer(mixes.sum(axis=1), self.mean)) / self.scale)


def products(new: Floats, known: Floats) -> ViewProducts:
    return ViewProducts((new @ known.T).astype(np.float64), *(np.einsum("ij,ij->i", X, X) for X in (new, known)))


def task_kernel(new: pd.DataFrame, known: pd.DataFrame, site_weight: float, age_sex_weight: float) -> Floats:
    """From 1 for the same site, sex and age, down to a floor that everyone shares. A new site matches none."""

    def same(column: str) -> Floats:
        return np.asarray(new[column].to_numpy()[:, None] == known[column].to_numpy(), dtype=float)

    gaps = np.log(new["age"].to_numpy(dtype=float))[:, None] - np.log(known["age"].to_numpy(dtype=float))
    kernel = 1 + site_weight * same("site") + age_sex_weight * same("sex") * np.exp(-(gaps**2) / _AGE_WIDTH)
    return np.asarray(kernel / (1 + site_weight + age_sex_weight))


def full_kernel(views: Sequence[ViewProducts], weights: Sequence[float], tasks: Floats, width: float | None) -> Floats:
    """Linear without a `width`; else Gaussian, the width in units of the mean squared distance."""
    kernels = (
        view.across if width is None else np.exp((2 * view.across - view.new[:, None] - view.known) / (2 * width))
        for view in views
    )
    return np.asarray((sum(beta * k for beta, k in zip(weights, kernels, strict=True)) + TASK_OFFSET) * tasks + OFFSET)
