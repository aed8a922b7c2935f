"""A subject's series or matrix from a NumPy or MATLAB file."""

from pathlib import Path

import numpy as np

from mvtc.arrays import NamedArrays
from mvtc.errors import InputError
from mvtc.formats.array_files import read_named_arrays
from mvtc.formats.conn import conn_file
from mvtc.formats.series_file import SeriesFile
from mvtc.formats.text import MAX_FILE_BYTES

_VARIABLES = ("roisignals", "timeseries", "time_series", "ts", "connectivity", "roicorrelation", "fc", "corr")
_LABELS = ("labels", "names", "regions", "rois", "roi_names", "roinames", "roi_labels", "region_names")


def read_array_series(path: Path) -> SeriesFile:
    arrays = read_named_arrays(path, MAX_FILE_BYTES)
    if file := conn_file(path, arrays):
        return file
    tables = {name: array.squeeze() for name, array in arrays.items() if array.dtype.kind in "fiu"}
    tables = {name: array for name, array in tables.items() if array.ndim > 1} or tables
    values = tables[usual_among(path, list(tables))].astype(np.float64)
    return labelled(SeriesFile(path, values), arrays)


def usual_among(path: Path, names: list[str]) -> str:
    """The only array, or the one with a usual name."""
    usual = [name for wanted in _VARIABLES for name in names if name.casefold() == wanted]
    if not usual and len(names) != 1:
        listed = f" ({', '.join(names[:5])})" if names else ""
        raise InputError(
            f"{path.name} holds {len(names)} tables of numbers{listed}. Save one by itself, or name it 'timeseries'."
        )
    return (usual or names)[0]


def labelled(file: SeriesFile, arrays: NamedArrays) -> SeriesFile:
    """With the regions' names, where an array beside the numbers lists them."""
    for name, array in arrays.items():
        if name.casefold() in _LABELS and array.dtype.kind in "Uiuf" and file.values.ndim == 2:
            ids = tuple(text.strip().removesuffix(".0") for text in array.ravel().astype(str).tolist())
            n_rows, n_columns = file.values.shape
            if len(set(ids)) == len(ids) and len(ids) in (n_rows, n_columns):
                columns, rows = (ids if len(ids) == size else None for size in (n_columns, n_rows))
                return SeriesFile(file.path, file.values, columns, rows)
    return file
