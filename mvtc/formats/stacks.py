"""One NumPy or MATLAB file that holds every subject's series or matrix."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from mvtc.arrays import Array, NamedArrays
from mvtc.errors import InputError
from mvtc.formats.array_files import read_named_arrays
from mvtc.formats.conn import conn_matrix
from mvtc.formats.region_ids import positions
from mvtc.formats.series_arrays import labelled, usual_among
from mvtc.formats.series_file import SeriesFile
from mvtc.formats.tables import column_key

_ID_NAMES = {
    "id",
    "sub",
    "subid",
    "subj",
    "subjid",
    "subject",
    "subjectid",
    "subjectlist",
    "participant",
    "participantid",
}


def read_stack(path: Path, is_subject: Callable[[str], object]) -> list[tuple[str, SeriesFile]]:
    """Each subject's id, as the file spells it, and their part of it. Empty if the file is no stack."""
    arrays = read_named_arrays(path)
    tables = {name: array for name, array in arrays.items() if array.ndim == 2 and array.dtype.kind in "fiu"}
    if sum(bool(is_subject(name)) for name in tables) > 1:
        return [(name, SeriesFile(path, table.astype(np.float64))) for name, table in tables.items()]
    stacks = [name for name, array in arrays.items() if _is_stack(array)]
    if not stacks:
        return []
    if "Z" in stacks and "names" in arrays:
        # CONN numbers its subjects from 1, along the last axis.
        parts = np.moveaxis(arrays["Z"], -1, 0)
        return [
            (subject, conn_matrix(path, z, arrays)) for subject, z in zip(positions(len(parts)), parts, strict=True)
        ]
    ids = _ids(path, arrays)
    parts = _along_subjects(path, arrays[usual_among(path, stacks)], len(ids))
    files = [labelled(SeriesFile(path, part.astype(np.float64)), arrays) for part in parts]
    return list(zip(ids, files, strict=True))


def _is_stack(array: Array) -> bool:
    if array.dtype == object:
        return all(np.ndim(cell) == 2 and min(cell.shape) > 1 and cell.dtype.kind in "fiu" for cell in array)
    return array.ndim == 3 and min(array.shape) > 1 and array.dtype.kind in "fiu"


def _ids(path: Path, arrays: NamedArrays) -> list[str]:
    """A table's order is no evidence of a stack's, so the ids must be in the file."""
    for name, array in arrays.items():
        if column_key(name).removesuffix("s") in _ID_NAMES:
            return [text.strip() for text in array.ravel().astype(str).tolist()]
    raise InputError(
        f"{path.name} is a stack of several subjects, but does not say whose each is. Save it as .npz or .mat with "
        "their ids in an array named 'subject', or write one file a subject."
    )


def _along_subjects(path: Path, stack: Array, n_subjects: int) -> Array:
    """The stack with its subjects first."""
    turned = [np.moveaxis(stack, axis, 0) for axis, size in enumerate(stack.shape) if size == n_subjects]
    if len(turned) > 1:
        turned = [parts for parts in turned if parts[0].shape[0] == parts[0].shape[1] and _is_symmetric(parts[0])]
    if len(turned) != 1:
        raise InputError(
            f"{path.name} has {n_subjects} ids for a stack of shape {stack.shape}, so which axis holds the subjects "
            "cannot be told. Write one file a subject."
        )
    return turned[0]


def _is_symmetric(matrix: Array) -> bool:
    return bool(np.allclose(matrix, matrix.T, atol=1e-3, equal_nan=True))
