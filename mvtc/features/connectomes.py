"""Subjects' connectivity in its smallest form, from which every view follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mvtc.arrays import Floats, Ints
from mvtc.features.connectivity import high_order, ledoit_wolf_shrinkage, pearson
from mvtc.features.edges import to_edges, to_matrix
from mvtc.features.tangent import matrix_log

VIEW_NAMES = {"fc": "FC", "hofc": "HOFC", "tangent": "Tangent"}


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
            matrix = pearson(scan)
            fc[row], shrinkage[row] = to_edges(matrix), ledoit_wolf_shrinkage(scan, matrix)
        return cls(fc, shrinkage)

    @cached_property
    def hofc(self) -> Floats:
        hofc = np.empty_like(self.fc)
        for row, edges in enumerate(self.fc):
            hofc[row] = to_edges(high_order(to_matrix(edges.astype(np.float64), 1)))
        return hofc

    def covariances(self, rows: Ints) -> Iterator[Floats]:
        """The shrunk covariance, (n_regions, n_regions), of each of these subjects."""
        return (to_matrix((1 - self.shrinkage[row]) * self.fc[row], 1) for row in rows)

    @cached_property
    def log_covariances(self) -> list[Floats]:
        return [matrix_log(covariance) for covariance in self.covariances(np.arange(len(self.fc)))]
