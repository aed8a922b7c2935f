"""Bringing a cohort's files to one layout: volumes by the same regions in the same order."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mvtc.arrays import Floats
from mvtc.cohort.reading import Reading
from mvtc.cohort.scans import flat_regions, is_matrix, standardise
from mvtc.errors import InputError
from mvtc.formats.series_file import SeriesFile, are_positions

MIN_VOLUMES = 20
MIN_REGIONS, MAX_REGIONS = 5, 500
_ATLAS_SIZES = {90, 97, 100, 110, 111, 116, 160, 161, 200, 246, 264, 300, 333, 360, 392, 400}
# By this much, neighbours along time are more alike than neighbouring regions in filtered scans.
_SMOOTHER = 0.15
# Among this many Fisher z matrices, some value would pass 1.
_ENOUGH_MATRICES = 10


@dataclass(frozen=True)
class Layout:
    n_regions: int
    ids: tuple[str, ...] | None
    is_fisher_z: bool
    prefers_transposed: bool

    def fits(self, file: SeriesFile) -> bool:
        return self.n_regions in (file.values.shape[1:] if file.ids else file.values.shape)

    def arrange(self, file: SeriesFile) -> Floats:
        """The file's scan, with a region that is missing throughout as a flat one."""
        values, name = file.values, file.path.name
        if not self.fits(file):
            raise InputError(
                f"{name} has {values.shape[1]} regions where most files have {self.n_regions}. "
                "Extract it with the same atlas."
            )
        if is_matrix(values):
            values = self._correlations(values)
        elif (
            file.ids is None
            and len(values) == self.n_regions
            and (self.prefers_transposed or len(values.T) != self.n_regions)
        ):
            values = values.T
        if file.ids and self.ids and file.ids != self.ids:
            if set(file.ids) == set(self.ids):
                order = [file.ids.index(region) for region in self.ids]
                values = values[np.ix_(order, order)] if is_matrix(values) else values[:, order]
            elif not (are_positions(file.ids) or are_positions(self.ids)):
                raise InputError(f"{name} names other regions than most files. Extract it with the same atlas.")
        if not np.isfinite(values).all():
            values = _without_gaps(name, values)
        if len(values) < MIN_VOLUMES and not is_matrix(values):
            raise InputError(f"{name} has {len(values)} volumes; at least {MIN_VOLUMES} are needed.")
        n_flat = int(flat_regions(values).sum())
        if n_flat > self.n_regions / 2:
            raise InputError(f"{name} has no signal in {n_flat} of {self.n_regions} regions. Extract it again.")
        return np.ascontiguousarray(values)

    def _correlations(self, matrix: Floats) -> Floats:
        diagonal, result = matrix.diagonal(), (matrix + matrix.T) / 2
        if _is_covariance(matrix):
            variances = np.where(diagonal > 0, diagonal, np.inf)
            result = result / np.sqrt(np.outer(variances, variances))
        elif _shows_fisher_z(matrix) or (self.is_fisher_z and not _has_unit_diagonal(matrix)):
            result = np.tanh(result)
        np.fill_diagonal(result, np.nan)
        absent = np.isnan(result).all(axis=0)
        result[absent], result[:, absent] = 0, 0
        np.fill_diagonal(result, 1)
        return np.asarray(result)


def _without_gaps(name: str, values: Floats) -> Floats:
    """Whole regions may be missing, and whole volumes, as after censoring. Other gaps are damage."""
    missing = np.isnan(values)
    kept = np.where(missing.all(axis=0), 0, values)[~missing.all(axis=1)]
    if not np.isfinite(kept).all():
        row, column = np.argwhere(~np.isfinite(kept))[0] + 1
        raise InputError(f"{name} has a missing or infinite value at volume {row}, region {column}. Extract it again.")
    return kept


def _has_unit_diagonal(matrix: Floats) -> bool:
    return bool(np.isclose(matrix.diagonal(), 1, atol=1e-3).mean() > 0.5)


def _is_covariance(matrix: Floats) -> bool:
    diagonal = matrix.diagonal()
    positive = diagonal[np.isfinite(diagonal) & (diagonal > 0)]
    is_z_of_one = ((positive > 3) & (positive < 19)).all() and np.nanmax(np.abs(np.triu(matrix, 1))) < 3
    return len(positive) > len(diagonal) / 2 and np.ptp(positive) > 0.01 * positive.max() and not is_z_of_one


def _shows_fisher_z(matrix: Floats) -> bool:
    return bool((np.abs(matrix) > 1.001).any()) and not _is_covariance(matrix)


def _are_fisher_z(files: list[SeriesFile], reading: Reading) -> bool:
    """Whether the matrices whose diagonal does not tell hold Fisher z."""
    unclear = [
        f for f in files if is_matrix(f.values) and not (_has_unit_diagonal(f.values) or _is_covariance(f.values))
    ]
    if reading.matrices or not unclear:
        return reading.matrices == "z"
    if any(_shows_fisher_z(file.values) or "fisherz" in file.path.name.lower() for file in unclear):
        return True
    if len(unclear) < _ENOUGH_MATRICES or max(np.nanmax(np.abs(file.values)) for file in unclear) < 0.9:
        raise InputError(f"{unclear[0].path.name} could hold correlations or Fisher z. Set 'matrices' to r or z.")
    return False


def _smoothness(series: Floats) -> float:
    """The correlation of successive rows, less what all regions share."""
    scores = standardise(np.nan_to_num(series, posinf=0, neginf=0))
    scores = scores - scores.mean(axis=1, keepdims=True)
    return float((scores[1:] * scores[:-1]).sum() / ((scores**2).sum() or 1))


def _is_transposed(files: list[SeriesFile], atlas_size: int | None) -> bool:
    """For files without ids that all have one shape: are their rows the regions?"""
    n_rows, n_columns = files[0].values.shape
    if atlas_size in (n_rows, n_columns):
        return bool(atlas_size != n_columns)
    down = np.mean([_smoothness(file.values) for file in files[:5]])
    across = np.mean([_smoothness(file.values.T) for file in files[:5]])
    rows_could_be_regions = n_rows in _ATLAS_SIZES
    if down > across + _SMOOTHER:
        return False
    if across > down + _SMOOTHER:
        if rows_could_be_regions:
            return True
    elif n_rows >= n_columns or not rows_could_be_regions:
        return False
    elif n_columns not in _ATLAS_SIZES:
        return True
    raise InputError(
        f"The files have {n_rows} rows and {n_columns} columns, and either could be the regions. "
        "Set 'orientation' to volumes-by-regions or regions-by-volumes, or give the atlas."
    )


def common_layout(files: list[SeriesFile], reading: Reading, atlas_size: int | None = None) -> Layout:
    """The regions that most files have."""
    is_transposed = reading.orientation == "regions-by-volumes"
    votes: Counter[int] = Counter()
    for file in files:
        if file.ids or reading.orientation:
            votes[file.values.shape[0 if is_transposed and not file.ids else 1]] += 1
        else:
            votes.update(set(file.values.shape))
    tied = [size for size, count in votes.items() if count == max(votes.values())]
    alike = [file for file in files if set(file.values.shape) == set(tied) and not file.ids]
    if len(tied) == 2 and alike and not reading.orientation:
        alike = [file for file in alike if file.values.shape == alike[0].values.shape]
        tied = [alike[0].values.shape[0 if _is_transposed(alike, atlas_size) else 1]]
    elif len(tied) > 1 and atlas_size in tied:
        tied = [atlas_size]
    elif len(tied) > 1:
        raise InputError(
            f"As many files have {tied[0]} regions as have {tied[1]}, so the folder mixes atlases. "
            "Choose a folder with one, or set 'only' to a part of the wanted files' names."
        )
    n_regions = tied[0]
    if not MIN_REGIONS <= n_regions <= MAX_REGIONS:
        raise InputError(f"The files have {n_regions} regions; mvtc takes {MIN_REGIONS} to {MAX_REGIONS}.")
    named = Counter(file.ids for file in files if file.ids and len(file.ids) == n_regions)
    # Ids that only count the columns yield to an atlas's own.
    ids = max(
        named,
        key=lambda ids: (not all(map(str.isdecimal, ids)) or max(map(int, ids)) > n_regions, named[ids]),
        default=None,
    )
    return Layout(n_regions, ids, _are_fisher_z(files, reading), is_transposed)
