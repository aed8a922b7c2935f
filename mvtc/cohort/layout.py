"""Bringing a cohort's files to one layout: volumes by the same regions in the same order."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.cohort.atlas import AAL_SIZES
from mvtc.cohort.series import SeriesFile
from mvtc.errors import InputError

MIN_VOLUMES = 20
MIN_REGIONS = 5
MAX_REGIONS = 500
# Region counts of common atlases, which settle the orientation when every file has the same shape.
_ATLAS_SIZES = {*AAL_SIZES, 97, 100, 110, 111, 160, 161, 200, 246, 264, 300, 333, 360, 392, 400}


def flat_regions(series: Floats) -> Array:
    """Mask, (n_regions,), of the regions whose signal never changes."""
    return np.asarray(np.ptp(series, axis=0) == 0)


@dataclass(frozen=True)
class Layout:
    n_regions: int
    ids: tuple[str, ...] | None

    def arrange(self, file: SeriesFile) -> Floats:
        """The file's series, (n_volumes, n_regions)."""
        values, name = file.values, file.path.name
        if file.ids is None and values.shape[1] != self.n_regions == values.shape[0]:
            values = values.T
        if values.shape[1] != self.n_regions:
            raise InputError(
                f"{name} has {values.shape[1]} regions where most files have {self.n_regions}. "
                "Extract it with the same atlas."
            )
        if file.ids and self.ids and file.ids != self.ids and not _are_positions(file.ids):
            if set(file.ids) != set(self.ids):
                raise InputError(f"{name} names other regions than most files. Extract it with the same atlas.")
            values = values[:, [file.ids.index(region) for region in self.ids]]
        if len(values) < MIN_VOLUMES:
            raise InputError(f"{name} has {len(values)} volumes; at least {MIN_VOLUMES} are needed.")
        if (n_flat := int(flat_regions(values).sum())) > self.n_regions / 2:
            raise InputError(f"{name} has no signal in {n_flat} of {self.n_regions} regions. Extract it again.")
        return np.ascontiguousarray(values)


def _are_positions(ids: tuple[str, ...]) -> bool:
    return ids == tuple(str(number) for number in range(1, len(ids) + 1))


def common_layout(files: list[SeriesFile]) -> Layout:
    """The regions that most files have."""
    columns = Counter(file.values.shape[1] for file in files)
    either = columns + Counter(
        file.values.shape[0] for file in files if file.ids is None and len(set(file.values.shape)) == 2
    )
    ranked = sorted(either, key=lambda size: (either[size], size in _ATLAS_SIZES, columns[size]), reverse=True)
    n_regions = ranked[0]
    if rivals := [size for size in ranked[1:] if columns[size] == columns[n_regions] == either[n_regions]]:
        raise InputError(
            f"As many files have {n_regions} regions as have {rivals[0]}, so the folder mixes atlases. "
            "Choose a folder with one atlas."
        )
    if not MIN_REGIONS <= n_regions <= MAX_REGIONS:
        raise InputError(f"The files have {n_regions} regions; mvtc takes {MIN_REGIONS} to {MAX_REGIONS}.")
    named = Counter(
        file.ids for file in files if file.ids and len(file.ids) == n_regions and not _are_positions(file.ids)
    )
    return Layout(n_regions, named.most_common(1)[0][0] if named else None)
