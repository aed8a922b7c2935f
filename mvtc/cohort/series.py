"""One subject's file of region time series."""

import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mvtc.arrays import Floats
from mvtc.cohort.tables import is_missing, read_bytes, read_text
from mvtc.errors import InputError

SERIES_SUFFIXES = (".1d", ".npy")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?inf|nan", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class SeriesFile:
    """A file's numbers as they lie, and its columns' ids where a header gives them."""

    path: Path
    values: Floats
    ids: tuple[str, ...] | None = None


def read_series(path: Path) -> SeriesFile:
    file = _read_npy(path) if path.suffix.lower() == ".npy" else _read_delimited(path)
    values = file.values
    if values.ndim != 2 or min(values.shape) < 2:
        raise InputError(f"{path.name} has shape {values.shape}; expected volumes by regions. Export it again.")
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0] + 1
        raise InputError(
            f"{path.name} has a missing or infinite value in data row {row}, column {column}. Extract the series again."
        )
    if values.shape[0] == values.shape[1] and np.allclose(values, values.T, atol=1e-4):
        raise InputError(f"{path.name} is a connectivity matrix, not a time series. Supply the series.")
    return file


def _read_npy(path: Path) -> SeriesFile:
    content = read_bytes(path)
    try:
        values = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
        return SeriesFile(path, values.astype(np.float64, casting="same_kind"))
    except (ValueError, TypeError, EOFError, MemoryError) as error:
        raise InputError(f"{path.name} is not a whole NumPy array of numbers. Save it again.") from error


def _read_delimited(path: Path) -> SeriesFile:
    text = read_text(path).replace('"', "").replace("−", "-")
    lines = [(n, line.strip()) for n, line in enumerate(text.splitlines(), 1) if line.strip(" \t,;\xa0")]
    if not lines:
        raise InputError(f"{path.name} is empty. Export it again.")
    separator = _separator(lines[len(lines) // 2][1])

    def cells(line: str) -> list[str]:
        return [cell.strip() for cell in line.strip(separator or " ").split(separator)]

    width = len(cells(lines[len(lines) // 2][1]))
    headers = []
    while lines and _is_header(first := cells(lines[0][1]), width):
        headers.append(first)
        lines.pop(0)
    lines = [(number, line) for number, line in lines if not line.startswith("#")]
    if not lines:
        raise InputError(f"{path.name} holds no rows of numbers. Export it again.")
    rows = [(line if separator == "," else line.replace(",", ".")).strip(separator or " ") for _, line in lines]
    try:
        values = np.loadtxt(rows, delimiter=separator, ndmin=2)
    except ValueError as error:
        raise InputError(_fault(path, [(number, cells(line)) for number, line in lines], width)) from error
    return SeriesFile(path, values, _region_ids(path, headers, width))


def _separator(line: str) -> str | None:
    """None stands for white space, between whose cells a comma is a decimal comma."""
    if ";" in line:
        return ";"
    words = line.split()
    return "," if "," in line and not (len(words) > 1 and all(map(_NUMBER.fullmatch, words))) else None


def _is_header(cells: list[str], width: int) -> bool:
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if cells[0].startswith("#") or len(numbers) < max(len(cells), width) / 2:
        return True
    # Rising whole numbers are column numbers or atlas ids: no scan looks like that.
    return all(cell.isdecimal() for cell in cells) and bool((np.diff([int(cell) for cell in cells]) > 0).all())


def _region_ids(path: Path, headers: list[list[str]], width: int) -> tuple[str, ...] | None:
    for header in reversed(headers):
        ids = tuple(name for cell in header if (name := re.sub(r"^#?\s*(Mean_)?", "", cell)))
        if len(ids) != width:
            continue
        if len(set(ids)) != width:
            raise InputError(f"{path.name} names a region twice in its header. Give each column its own id.")
        return tuple(str(number) for number in range(1, width + 1)) if ids[0] == "0" else ids
    return None


def _fault(path: Path, rows: list[tuple[int, list[str]]], width: int) -> str:
    for number, cells in rows:
        if len(cells) != width:
            return f"{path.name}, line {number} has {len(cells)} values; expected {width}. Export it again."
        for cell in cells:
            if not _NUMBER.fullmatch(cell):
                found = "a missing value" if is_missing(cell) else f"'{cell[:20]}', which is not a number"
                return f"{path.name}, line {number} holds {found}. Correct it, or export the file again."
    return f"{path.name} is not a table of numbers. Export it again."
