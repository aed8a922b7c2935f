"""The order of edges: the upper triangle, row by row."""

from functools import cache

import numpy as np

from mvtc.arrays import Floats, Ints


@cache
def edge_regions(n_regions: int) -> tuple[Ints, Ints]:
    """The two regions of each edge, each (n_edges,)."""
    first, second = np.triu_indices(n_regions, 1)
    return first, second


def to_edges(matrices: Floats) -> Floats:
    """(..., n_regions, n_regions) to (..., n_edges)."""
    first, second = edge_regions(matrices.shape[-1])
    return matrices[..., first, second]


def to_matrix(edges: Floats, diagonal: float = 0.0) -> Floats:
    """(n_edges,) to a symmetric (n_regions, n_regions)."""
    n_regions = round((1 + np.sqrt(1 + 8 * len(edges))) / 2)
    first, second = edge_regions(n_regions)
    matrix = np.full((n_regions, n_regions), diagonal, dtype=edges.dtype)
    matrix[first, second] = matrix[second, first] = edges
    return matrix
