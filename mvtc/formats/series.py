"""One subject's file: region time series or a ready matrix. A new format is a reader, and its row in READERS."""

from collections.abc import Callable
from pathlib import Path

from mvtc.errors import InputError
from mvtc.formats.array_files import ARRAY_SUFFIXES
from mvtc.formats.series_arrays import read_array_series
from mvtc.formats.series_file import SeriesFile
from mvtc.formats.series_text import read_text_series

TEXT_SUFFIXES = (".txt", ".csv", ".tsv")
READERS: dict[tuple[str, ...], Callable[[Path], SeriesFile]] = {
    (".1d", *TEXT_SUFFIXES): read_text_series,
    ARRAY_SUFFIXES: read_array_series,
}


def reader_for(path: Path) -> Callable[[Path], SeriesFile] | None:
    return next((read for endings, read in READERS.items() if path.name.lower().endswith(endings)), None)


def read_series(path: Path) -> SeriesFile:
    """A file with an unknown ending is tried as text."""
    read = reader_for(path) or read_text_series
    file = read(path)
    if file.values.ndim != 2 or min(file.values.shape) < 2:
        raise InputError(f"{path.name} has shape {file.values.shape}; expected volumes by regions. Export it again.")
    return file
