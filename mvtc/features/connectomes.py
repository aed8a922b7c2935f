"""Subjects' connectivity in its smallest form, from which every view follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvtc.arrays import Floats, Ints
from mvtc.features.connectivity import fc_and_shrinkage, high_order
from mvtc.features.edges import to_edges, to_matrix
from mvtc.features.tangent import log_euclidean_root, square_root, tangent_vectors
from mvtc.threads import one_blas_thread

VIEW_NAMES = {"fc": "FC", "hofc": "HOFC", "tangent": "Tangent", "shrunk": "Shrunk tangent"}
# Far more than Ledoit and Wolf's rule gives, which takes successive volumes for independent.
_FIXED_SHRINKAGE = 0.55
# Enough subjects for threads seldom to wait for the GIL, and few enough to stay in the cache.
_BATCH = 8


@dataclass(frozen=True, eq=False)
class Connectomes:
    """FC, (n_subjects, n_edges), and each subject's Ledoit-Wolf shrinkage, (n_subjects,)."""

    fc: Floats
    shrinkage: Floats

    @classmethod
    def of(cls, scans: Sequence[Floats], dtype: type[np.floating] = np.float32) -> "Connectomes":
        n_regions = scans[0].shape[1]
        fc, shrinkage = np.empty((len(scans), n_regions * (n_regions - 1) // 2), dtype), np.empty(len(scans), dtype)
        for row, scan in enumerate(scans):
            matrix, shrinkage[row] = fc_and_shrinkage(scan)
            fc[row] = to_edges(matrix)
        return cls(fc, shrinkage)

    @cached_property
    def hofc(self) -> Floats:
        hofc = np.empty_like(self.fc)
        for row, edges in enumerate(self.fc):
            hofc[row] = to_edges(high_order(to_matrix(edges.astype(np.float64), 1)))
        return hofc

    def _tangent_vectors(self, rows: Ints, root: Floats, is_shrunk: bool = False) -> Iterator[tuple[slice, Floats]]:
        """These subjects' FC, shrunk towards the identity and mapped, a few at a time and with their places."""
        shrinkage = np.full_like(self.shrinkage, _FIXED_SHRINKAGE) if is_shrunk else self.shrinkage
        for start in range(0, len(rows), _BATCH):
            batch = rows[places := slice(start, start + _BATCH)]
            yield places, tangent_vectors(to_matrix((1 - shrinkage[batch, None]) * self.fc[batch], 1), root, is_shrunk)

    @cached_property
    @one_blas_thread()
    def _logs(self) -> tuple[Floats, Floats]:
        """The edges and diagonals of everyone's unwhitened logarithm."""
        identity = to_matrix(0 * self.fc[0], 1)
        edges, diagonals = np.empty_like(self.fc), np.empty((len(self.fc), len(identity)), self.fc.dtype)
        for places, logs in self._tangent_vectors(np.arange(len(self.fc)), identity):
            edges[places], diagonals[places] = to_edges(logs), logs.diagonal(0, 1, 2)
        return edges, diagonals

    def reference(self, view: str, rows: Ints) -> Floats:
        """What a tangent view takes from the training subjects: the square root of their mean."""
        if view == "shrunk":
            return square_root(to_matrix((1 - _FIXED_SHRINKAGE) * self.fc[rows].mean(axis=0), 1))
        edges, diagonal = (part[rows].mean(axis=0) for part in self._logs)
        return log_euclidean_root(to_matrix(edges) + np.diag(diagonal))

    @one_blas_thread()
    def tangent(self, view: str, rows: Ints, reference: Floats) -> Floats:
        edges = np.empty((len(rows), self.fc.shape[1]), np.float32)
        for places, logs in self._tangent_vectors(rows, reference, view == "shrunk"):
            edges[places] = to_edges(logs)
        return edges
