"""Named arrays from NumPy and MATLAB files. Nothing is ever unpickled."""

import io
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatReadError, matfile_version

from mvtc.arrays import Array, NamedArrays
from mvtc.errors import InputError
from mvtc.formats.text import read_bytes

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
MAX_ARRAY_BYTES = 4_000_000_000
_DAMAGE = (ValueError, TypeError, IndexError, KeyError, EOFError, OSError, MemoryError, RuntimeError, SyntaxError)


def read_named_arrays(path: Path, limit: int = MAX_ARRAY_BYTES) -> NamedArrays:
    """The file's arrays of numbers or text, and MATLAB's cell arrays of those. A .npy file's is named X."""
    content, suffix = io.BytesIO(read_bytes(path, limit)), path.suffix.lower()
    try:
        if suffix == ".npy":
            return {"X": np.lib.format.read_array(content, allow_pickle=False)}
        if suffix == ".npz":
            with zipfile.ZipFile(content) as archive:
                _refuse_beyond(path, sum(member.file_size for member in archive.infolist()), limit)
                names = archive.namelist()
                return {Path(n).stem: np.lib.format.read_array(archive.open(n), allow_pickle=False) for n in names}
        return (
            _read_hdf5(path, content, limit) if matfile_version(content)[0] == 2 else _read_matlab(path, content, limit)
        )
    except InputError:
        raise
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error, MatReadError, TokenError) as error:
        raise InputError(f"{path.name} is not a whole {suffix} file of plain arrays. Save it again.") from error


def _refuse_beyond(path: Path, n_bytes: float, limit: int) -> None:
    if n_bytes > limit:
        raise InputError(f"{path.name} unpacks to more than the limit of {limit // 10**6:,} MB.")


def _read_matlab(path: Path, content: io.BytesIO, limit: int) -> NamedArrays:
    _refuse_beyond(path, sum(4 * np.prod(shape, dtype=float) for _, shape, _ in whosmat(content)), limit)
    arrays = {name: value for name, value in loadmat(content).items() if isinstance(value, np.ndarray)}
    return {
        name: _from_cells(list(value.ravel())) if value.dtype == object else value
        for name, value in arrays.items()
        if value.dtype.names is None
    }


def _from_cells(cells: list[Array]) -> Array:
    """Cells of one name or number each become text, as lists of ids. Others stay a list of arrays."""
    if all(np.size(cell) == 1 for cell in cells):
        return np.array([str(np.ravel(cell)[0]) for cell in cells])
    return np.fromiter(cells, dtype=object, count=len(cells))


def _read_hdf5(path: Path, content: io.BytesIO, limit: int) -> NamedArrays:
    """MATLAB's v7.3 is HDF5 with the axes reversed, and a cell array a list of references."""
    import h5py

    def is_plain(item: Any) -> bool:
        is_own = isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual)
        return is_own and item.dtype.kind in "fiu"

    def read(item: Any) -> Array:
        values = np.asarray(item).T
        if item.attrs.get("MATLAB_class") == b"char":
            return np.array(["".join(map(chr, row)) for row in np.atleast_2d(values)])
        return values

    with h5py.File(content) as file:
        own = {name: file[name] for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)}
        sets = {name: item for name, item in own.items() if is_plain(item)}
        cells = {
            name: [file[reference] for reference in np.asarray(item).T.ravel()]
            for name, item in own.items()
            if item.attrs.get("MATLAB_class") == b"cell" and item.dtype == object
        }
        cells = {name: items for name, items in cells.items() if all(map(is_plain, items))}
        everything = [*sets.values(), *(item for items in cells.values() for item in items)]
        _refuse_beyond(path, sum(item.nbytes for item in everything), limit)
        arrays = {name: read(item) for name, item in sets.items()}
        return arrays | {name: _from_cells(list(map(read, items))) for name, items in cells.items()}
