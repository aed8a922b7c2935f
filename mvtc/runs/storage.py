"""Files that are either whole or absent, and tables that are safe to open in a spreadsheet."""

import os
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from mvtc.arrays import Array, NamedArrays
from mvtc.errors import InputError
from mvtc.runs.format_1 import prefix_in_format_1

FORMAT_VERSION = 2
FORMAT_MARK = "format"


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with _replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def write_new(path: Path, content: bytes | str) -> None:
    """Write a file that the user has named, never over another."""
    if path.exists():
        raise InputError(f"{path} exists, and nothing is overwritten. Choose a new name.")
    try:
        write_atomically(path, content)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Choose another place.") from error


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    with _replacing(path) as file:
        np.savez(file, allow_pickle=False, **{FORMAT_MARK: np.array(FORMAT_VERSION), **arrays})


def is_whole(path: Path) -> bool:
    """Whether an archive of arrays is there and complete. A copy from elsewhere may have been cut short."""
    return zipfile.is_zipfile(path)


def read_arrays(path: Path, prefix: str = "") -> NamedArrays:
    """The arrays whose names start with `prefix`, under the rest of their names."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            # Each file says its own format, as a resumed run may hold both.
            prefix = prefix if FORMAT_MARK in archive else prefix_in_format_1(prefix)
            names = [name for name in archive.files if name.startswith(prefix) and name != FORMAT_MARK]
            return {name.removeprefix(prefix): archive[name] for name in names}
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is missing or damaged. Restore it from a copy, or start a new run.") from error


def is_of_format_1(path: Path) -> bool:
    with np.load(path, allow_pickle=False) as archive:
        return FORMAT_MARK not in archive


def prefixed(prefix: str, arrays: Mapping[str, Array]) -> NamedArrays:
    return {prefix + name: array for name, array in arrays.items()}


def table_arrays(table: pd.DataFrame, prefix: str) -> NamedArrays:
    """A table's columns as arrays that need no pickle, and come back exactly."""
    return {
        f"{prefix}{name}": column.to_numpy(dtype=None if pd.api.types.is_numeric_dtype(column) else np.str_)
        for name, column in table.items()
    }


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would take for a formula starts with an apostrophe."""
    safe = table.copy()
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].astype(str).str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    safe.columns = safe.columns.astype(str).str.replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    return safe.to_csv(index=False, lineterminator="\n")


def numbers_of(arrays: NamedArrays) -> dict[str, float]:
    return {name: float(array) for name, array in arrays.items()}
