"""XCP-D's lists of the volumes that moved too much."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from mvtc.arrays import Array
from mvtc.errors import InputError
from mvtc.formats.tables import parse_number, read_rows

# The first is the union of all its criteria, in the versions that have several.
_COLUMNS = ("denoising", "framewisedisplacement")
_SCAN_ENTITIES = ("sub", "ses", "task", "acq", "ce", "rec", "dir", "run", "echo")


def _scan_of(path: Path) -> tuple[Path, frozenset[str]]:
    entities = (word for word in path.name.split("_") if word.partition("-")[0] in _SCAN_ENTITIES)
    return path.parent, frozenset(entities)


def outliers_beside(series: list[Path], files: list[Path]) -> dict[Path, Path]:
    """For each series that has one, the outlier file of the same scan."""
    found = defaultdict(list)
    for path in files:
        if path.name.endswith("_outliers.tsv"):
            found[_scan_of(path)].append(path)
    return {path: found[_scan_of(path)][0] for path in series if "timeseries" in path.name and _scan_of(path) in found}


def read_outliers(path: Path) -> Array:
    """Mask, (n_volumes,)."""
    rows = read_rows(path, lambda keys: any(key in keys for key in _COLUMNS)) or []
    marks = np.array([parse_number(next(row[key] for key in _COLUMNS if key in row)) for row in rows])
    if not rows or not np.isin(marks, (0, 1)).all():
        raise InputError(f"{path.name} has no column framewise_displacement of 0 and 1. Export it again.")
    return np.asarray(marks == 1)
