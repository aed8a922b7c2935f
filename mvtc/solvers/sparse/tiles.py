"""The thin matrix products of a splitting step, in 3 × 3 register tiles.

At these sizes (about 18 × 15 × 300) BLAS spends most of its time packing, and runs at a third of this speed.
Both functions read the basis once, as a large one does not fit in the cache.
They need row counts that are multiples of TILE. Points and basis rows hold the views side by side, and
coordinates hold one run of len(basis) for each view.
"""

import math

import numpy as np

from mvtc.arrays import Array
from mvtc.compiling import compiled

TILE = 3
_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...]) -> Array:
    """Single-precision zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    buffer = np.zeros(size + _CACHE_LINE, np.float32)
    start = -buffer.ctypes.data % _CACHE_LINE // buffer.itemsize
    return buffer[start : start + size].reshape(shape)


@compiled
def _columns(view: int, n_views: int, n_columns: int) -> range:
    """Unsigned, so that indexing needs no test for negative numbers and can be vectorised."""
    width = n_columns // n_views
    return range(np.uintp(view * width), np.uintp(view * width + width))


@compiled
def project(points: Array, basis: Array, out: Array) -> None:
    """For each view, out = points @ basis.T"""
    n_views = out.shape[1] // len(basis)
    for view in range(n_views):
        columns = _columns(view, n_views, points.shape[1])
        for k in range(0, len(basis), TILE):
            for f in range(0, len(points), TILE):
                a0 = a1 = a2 = b0 = b1 = b2 = c0 = c1 = c2 = np.float32(0)
                for i in columns:
                    a, b, c = points[f, i], points[f + 1, i], points[f + 2, i]
                    x, y, z = basis[k, i], basis[k + 1, i], basis[k + 2, i]
                    a0, a1, a2 = a0 + a * x, a1 + a * y, a2 + a * z
                    b0, b1, b2 = b0 + b * x, b1 + b * y, b2 + b * z
                    c0, c1, c2 = c0 + c * x, c1 + c * y, c2 + c * z
                j = view * len(basis) + k
                out[f, j], out[f, j + 1], out[f, j + 2] = a0, a1, a2
                out[f + 1, j], out[f + 1, j + 1], out[f + 1, j + 2] = b0, b1, b2
                out[f + 2, j], out[f + 2, j + 1], out[f + 2, j + 2] = c0, c1, c2


@compiled
def expand(factors: Array, basis: Array, out: Array) -> None:
    """For each view, out = factors @ basis"""
    n_views = factors.shape[1] // len(basis)
    for view in range(n_views):
        columns = _columns(view, n_views, out.shape[1])
        for f in range(len(out)):
            for i in columns:
                out[f, i] = 0
        for k in range(0, len(basis), TILE):
            j, xs, ys, zs = view * len(basis) + k, basis[k], basis[k + 1], basis[k + 2]
            for f in range(0, len(out), TILE):
                a0, a1, a2 = factors[f, j], factors[f, j + 1], factors[f, j + 2]
                b0, b1, b2 = factors[f + 1, j], factors[f + 1, j + 1], factors[f + 1, j + 2]
                c0, c1, c2 = factors[f + 2, j], factors[f + 2, j + 1], factors[f + 2, j + 2]
                first, second, third = out[f], out[f + 1], out[f + 2]
                for i in columns:
                    x, y, z = xs[i], ys[i], zs[i]
                    first[i] += a0 * x + a1 * y + a2 * z
                    second[i] += b0 * x + b1 * y + b2 * z
                    third[i] += c0 * x + c1 * y + c2 * z
