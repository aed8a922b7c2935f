"""Delimited text as people save it: any separator, a title above the header, decimal commas."""

import csv
import io
import math
import re
from collections.abc import Callable
from pathlib import Path

from charset_normalizer import from_bytes

from mvtc.errors import InputError

SEPARATORS = ",;\t|"
MISSING = {"", "na", "n/a", "nan", "null", "none", "#n/a", "-9999"}
MAX_FILE_BYTES = 200_000_000
_HEADER_SEARCH_ROWS = 30


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path.name} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be opened ({error.strerror}). Check the path.") from error


def read_text(path: Path) -> str:
    text = from_bytes(read_bytes(path), cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path.name} is not a text file. Save it as CSV or plain text.")
    return str(text)


def column_key(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", header.casefold())


def read_rows(path: Path, is_header: Callable[[list[str]], bool]) -> list[dict[str, str]] | None:
    """The rows under the first line whose column keys satisfy `is_header`, or None without such a line."""
    text = read_text(path)
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                keys = [column_key(cell) for cell in cells]
                if is_header(keys):
                    return _body(path, keys, [(reader.line_num, cells) for cells in reader])
                if reader.line_num > _HEADER_SEARCH_ROWS:
                    break
        except csv.Error as error:
            raise InputError(f"{path.name}, line {reader.line_num}: {error}. Check its quotes.") from error
    return None


def _body(path: Path, keys: list[str], lines: list[tuple[int, list[str]]]) -> list[dict[str, str]]:
    rows = []
    for number, raw in lines:
        cells = [" ".join(cell.split()) for cell in raw]
        if any(cells[len(keys) :]):
            raise InputError(
                f"{path.name}, line {number} has {len(cells)} cells under a header of {len(keys)}. "
                "Put quotes around any value that holds the separator."
            )
        if not any(cells) or [column_key(cell) for cell in cells] == keys:
            continue
        row = dict.fromkeys(keys, "")
        for key, cell in zip(keys, cells, strict=False):
            # Of two columns with one name, neither wins silently: the value then fails its check.
            row[key] = f"{row[key]} or {cell}" if row[key] and cell and row[key] != cell else row[key] or cell
        rows.append(row)
    return rows


def is_missing(cell: str) -> bool:
    return re.sub(r"[.,]0+$", "", cell.casefold()) in MISSING


def parse_number(cell: str) -> float:
    """The cell's value, with a decimal point or comma; NaN if it is missing or no number."""
    try:
        value = math.nan if is_missing(cell) else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan
