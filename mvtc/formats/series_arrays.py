"""A subject's series or matrix from a NumPy or MATLAB file."""

from pathlib import Path

import numpy as np

from mvtc.errors import InputError
from mvtc.formats.array_files import read_named_arrays
from mvtc.formats.series_file import SeriesFile
from mvtc.formats.text import MAX_FILE_BYTES

_VARIABLES = ("roisignals", "timeseries", "time_series", "ts", "connectivity", "roicorrelation", "fc")


def read_array_series(path: Path) -> SeriesFile:
    arrays = {name: np.squeeze(array) for name, array in read_named_arrays(path, MAX_FILE_BYTES).items()}
    tables = {name: array for name, array in arrays.items() if array.ndim >= 2 and array.dtype.kind in "fiu"}
    usual = [name for wanted in _VARIABLES for name in tables if name.casefold() == wanted]
    if not usual and len(tables) != 1:
        raise InputError(f"{path.name} holds {len(tables)} tables of numbers. Keep one, or name it 'timeseries'.")
    return SeriesFile(path, tables[(usual or list(tables))[0]].astype(np.float64))
