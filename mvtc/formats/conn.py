"""CONN's files: resultsROI_*.mat with Fisher z, and ROI_Subject*.mat with series."""

import re
from pathlib import Path

import numpy as np

from mvtc.arrays import Array, NamedArrays
from mvtc.errors import InputError
from mvtc.formats.series_file import SeriesFile

# CONN lists tissue signals and first-level covariates among its regions.
_NOT_A_REGION = re.compile(r"gr[ae]y matter|white matter|csf|realignment|scrubbing|qc_.*|effect of .*", re.IGNORECASE)


def conn_file(path: Path, arrays: NamedArrays) -> SeriesFile | None:
    """None if the arrays are not CONN's."""
    if "names" not in arrays or arrays["names"].dtype.kind != "U":
        return None
    if "Z" in arrays:
        return conn_matrix(path, arrays["Z"], arrays)
    if "data" in arrays and arrays["data"].dtype == object:
        return _series(path, arrays)
    return None


def conn_matrix(path: Path, z: Array, arrays: NamedArrays) -> SeriesFile:
    """Rows are the sources, `names`. Columns are the targets, `names2`, of which there may be more."""
    sources = arrays["names"].tolist()
    targets = arrays.get("names2", arrays["names"]).tolist()
    regions = [name for name in sources if name in targets and not _NOT_A_REGION.fullmatch(name)]
    if z.ndim != 2 or len(z) != len(sources) or z.shape[1] < len(targets):
        raise InputError(f"In {path.name}, Z has shape {z.shape} for {len(sources)} names. Export it again from CONN.")
    rows, columns = [sources.index(name) for name in regions], [targets.index(name) for name in regions]
    return SeriesFile(path, z[np.ix_(rows, columns)].astype(np.float64), tuple(regions), holds="z")


def _series(path: Path, arrays: NamedArrays) -> SeriesFile:
    cells = dict(zip(arrays["names"].tolist(), arrays["data"], strict=False))
    # A region's first column is its mean signal.
    signals = {name: cell[:, 0] for name, cell in cells.items() if cell.size and not _NOT_A_REGION.fullmatch(name)}
    if len({len(signal) for signal in signals.values()}) != 1:
        raise InputError(f"In {path.name}, the regions' signals are absent or differ in length. Export it again.")
    values = np.column_stack(list(signals.values())).astype(np.float64)
    weights = arrays.get("conditionweights", np.empty(0))
    if weights.dtype == object and weights[0].size == len(values):
        values = values[weights[0].ravel() > 0]
    return SeriesFile(path, values, tuple(signals), holds="series")
