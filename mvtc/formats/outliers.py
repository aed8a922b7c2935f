"""XCP-D's lists of the volumes that moved too much."""

from pathlib import Path

import numpy as np

from mvtc.arrays import Array
from mvtc.errors import InputError
from mvtc.formats.bids import acquisition
from mvtc.formats.tables import parse_number, read_rows

# The first is the union of all its criteria, in the versions that have several.
_COLUMNS = ("denoising", "framewisedisplacement")


def _scan_of(path: Path) -> tuple[Path, str, frozenset[tuple[str, str]]]:
    return path.parent, path.name.partition("_")[0], frozenset(acquisition(Path(path.name)).items())


def outliers_beside(scans: list[Path], files: list[Path]) -> dict[Path, Path]:
    """For each scan that has one, the outlier file of the same acquisition."""
    found = {_scan_of(path): path for path in files if path.name.endswith("_outliers.tsv")}
    return {path: found[_scan_of(path)] for path in scans if _scan_of(path) in found}


def read_outliers(path: Path) -> Array:
    """Mask, (n_volumes,)."""
    rows = read_rows(path, lambda keys: any(key in keys for key in _COLUMNS)) or []
    marks = np.array([parse_number(next(row[key] for key in _COLUMNS if key in row)) for row in rows])
    if not rows or not np.isin(marks, (0, 1)).all():
        raise InputError(f"{path.name} has no column framewise_displacement of 0 and 1. Export it again.")
    return np.asarray(marks == 1)
