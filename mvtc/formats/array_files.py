"""Named arrays from NumPy and MATLAB files. Nothing is ever unpickled."""

import io
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatReadError, matfile_version

from mvtc.arrays import NamedArrays
from mvtc.errors import InputError
from mvtc.formats.text import read_bytes

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
MAX_ARRAY_BYTES = 4_000_000_000
_DAMAGE = (ValueError, TypeError, IndexError, KeyError, EOFError, OSError, MemoryError, RuntimeError, SyntaxError)


def read_named_arrays(path: Path, limit: int = MAX_ARRAY_BYTES) -> NamedArrays:
    """The file's arrays of numbers or text. A .npy file's is named X."""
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
    # A cell array of names, as MATLAB users write lists of ids.
    return {
        name: np.array([str(np.ravel(cell)[0]) for cell in value.ravel()]) if value.dtype == object else value
        for name, value in arrays.items()
        if value.dtype.names is None and (value.dtype != object or all(np.size(cell) == 1 for cell in value.ravel()))
    }


def _read_hdf5(path: Path, content: io.BytesIO, limit: int) -> NamedArrays:
    """MATLAB's v7.3 is HDF5 with the axes reversed."""
    import h5py

    with h5py.File(content) as file:
        own = {name: file[name] for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)}
        sets = {name: item for name, item in own.items() if isinstance(item, h5py.Dataset) and item.dtype.kind in "fiu"}
        sets = {name: item for name, item in sets.items() if not (item.external or item.is_virtual)}
        _refuse_beyond(path, sum(item.nbytes for item in sets.values()), limit)
        return {name: np.asarray(item).T for name, item in sets.items()}
