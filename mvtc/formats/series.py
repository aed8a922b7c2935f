"""One subject's file: region time series or a ready matrix. A new format is a reader, and its row in READERS."""

from collections.abc import Callable
from pathlib import Path

from mvtc.errors import InputError
from mvtc.formats.array_files import ARRAY_SUFFIXES
from mvtc.formats.cifti import CIFTI_ENDINGS, read_cifti
from mvtc.formats.series_arrays import read_array_series
from mvtc.formats.series_file import SeriesFile
from mvtc.formats.series_text import read_text_series

TEXT_SUFFIXES = (".txt", ".csv", ".tsv")
READERS: dict[tuple[str, ...], Callable[[Path], SeriesFile]] = {
    (".1d", ".netts", *TEXT_SUFFIXES): read_text_series,
    ARRAY_SUFFIXES: read_array_series,
    CIFTI_ENDINGS: read_cifti,
}
# What a file is that no reader takes, and the remedy. The first ending that fits counts.
_UNSUPPORTED = {
    (".dtseries.nii", ".dconn.nii"): "a dense CIFTI file. Average it over parcels with wb_command -cifti-parcellate",
    (".pscalar.nii", ".dscalar.nii", ".dlabel.nii"): "a CIFTI map, not a series. Give the .ptseries.nii files",
    (".nii", ".nii.gz"): "an image. Turn images into series with mvtc extract, or on the Images page",
    (".gii",): "a surface file. Average it over parcels, and save each subject's series as text",
    (".dcm", ".ima"): "a raw DICOM image. Preprocess the scans, with fMRIPrep for instance, then use mvtc extract",
    (".pkl", ".pickle", ".pt", ".pth", ".joblib"): "a pickle, which could run code. Save its arrays with numpy.save",
    (".rds", ".rdata", ".rda"): "an R file. Save each subject's table with write.csv",
    (".h5", ".hdf5", ".nc", ".parquet"): "a container that mvtc does not read. Save each subject's table as CSV",
    (".xlsx", ".xls", ".ods"): "a workbook. Save each subject's series as CSV",
    (".zip", ".gz", ".tar", ".7z", ".bz2"): "an archive. Unpack it first",
}


def reader_for(path: Path) -> Callable[[Path], SeriesFile] | None:
    return next((read for endings, read in READERS.items() if path.name.lower().endswith(endings)), None)


def why_unsupported(path: Path) -> str | None:
    """What the file is and what to do, if it is of a known kind that cannot be read."""
    kinds = (kind for endings, kind in _UNSUPPORTED.items() if path.name.lower().endswith(endings))
    kind = None if reader_for(path) else next(kinds, None)
    return f"{path.name} is {kind}." if kind else None


def read_series(path: Path) -> SeriesFile:
    """A file with an unknown ending is tried as text."""
    if refusal := why_unsupported(path):
        raise InputError(refusal)
    file = (reader_for(path) or read_text_series)(path)
    shape = file.values.shape
    if len(shape) < 2 or min(shape) < 2:
        raise InputError(
            f"{path.name} holds one line of {file.values.size:,} numbers. Give a series or a square matrix."
        )
    if len(shape) > 2:
        raise InputError(f"{path.name} has shape {shape}; expected volumes by regions. Save each run by itself.")
    return file
