"""Subjects' connectivity in its smallest form, from which every view follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvtc.arrays import Floats, Ints
from mvtc.features.connectivity import fc_and_shrinkage, high_order
from mvtc.features.edges import to_edges, to_matrix
from mvtc.features.tangent import log_euclidean_whitener, matrix_log, tangent_edges, whitener

VIEW_NAMES = {"fc": "FC", "hofc": "HOFC", "tangent": "Tangent", "shrunk": "Shrunk tangent"}
# Far more than Ledoit and Wolf's rule gives, which takes successive volumes for independent.
_FIXED_SHRINKAGE = 0.55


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

    def covariances(self, rows: Ints, shrinkage: float | None = None) -> Iterator[Floats]:
        """Each of these subjects' FC, shrunk towards the identity by this much or else by Ledoit and Wolf's rule."""
        return (to_matrix((1 - (shrinkage or self.shrinkage[row])) * self.fc[row], 1) for row in rows)

    @cached_property
    def _logs(self) -> list[tuple[Floats, Floats]]:
        logs = map(matrix_log, self.covariances(np.arange(len(self.fc))))
        return [(to_edges(log), log.diagonal().copy()) for log in logs]

    def whitening(self, view: str, rows: Ints) -> Floats:
        """What a tangent view takes from the training subjects: the inverse square root of their mean."""
        if view == "shrunk":
            return whitener(to_matrix((1 - _FIXED_SHRINKAGE) * self.fc[rows].mean(axis=0), 1))
        edges, diagonal = (sum(self._logs[row][part] for row in rows) / len(rows) for part in (0, 1))
        return log_euclidean_whitener(to_matrix(np.asarray(edges)) + np.diag(diagonal))

    def tangent(self, view: str, rows: Ints, whitening: Floats) -> Floats:
        return tangent_edges(self.covariances(rows, _FIXED_SHRINKAGE if view == "shrunk" else None), whitening)
