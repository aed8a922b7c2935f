"""Delimited text as people save it: any separator, a title above the header, decimal commas."""

import csv
import io
import math
import re
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mvtc.errors import InputError
from mvtc.formats.text import MAX_FILE_BYTES, read_bytes, read_text

SEPARATORS = ",;\t|"
EXCEL_SUFFIXES = (".xlsx", ".xls", ".ods")
MISSING = {"", "na", "n/a", "nan", "null", "none", "#n/a", "-9999"}
_HEADER_SEARCH_ROWS = 30


def column_key(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", header.casefold())


def read_grid(
    path: Path, fills: Callable[[list[str]], bool] = lambda keys: True, sheet: str | None = None
) -> list[list[str]]:
    """The cells of delimited text or of a workbook's sheet, by default the first: trimmed, without empty rows.

    A cell merged downwards is repeated in each of its rows, if the keys at the top of its column satisfy `fills`.
    """
    rows = _sheet(path, fills, sheet) if path.suffix.lower() in EXCEL_SUFFIXES else _delimited(path)
    # NFKC turns full-width digits and letters, and odd spaces, into plain ones.
    trimmed = ([" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in row] for row in rows)
    return [row for row in trimmed if any(row)]


def _delimited(path: Path) -> list[list[str]]:
    text = read_text(path)
    start = text[:200_000].splitlines()[:_HEADER_SEARCH_ROWS]

    def evenness(separator: str) -> tuple[int, bool]:
        """The true separator gives most rows the same width. A decimal comma does not, as the header has none."""
        widths = Counter(line.count(separator) for line in map(_unquoted, start) if separator in line)
        return max(widths.values(), default=0), separator != ","

    separator = max(SEPARATORS, key=evenness)
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator if evenness(separator)[0] else " ", skipinitialspace=True
    )
    try:
        return list(reader)
    except csv.Error as error:
        raise InputError(f"{path.name}, line {reader.line_num}: {error}. Check its quotes.") from error


def _unquoted(line: str) -> str:
    return re.sub(r'"[^"]*"', "", line)


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(content) and sum(m.file_size for m in zipfile.ZipFile(content).filelist) > MAX_FILE_BYTES:
            raise InputError(f"{path.name} unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB.")
        content.seek(0)
        yield CalamineWorkbook.from_filelike(content)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} is not a whole Excel workbook. Save it again, or as CSV.") from error


def sheet_names(path: Path) -> list[str]:
    """Empty for a text file."""
    if path.suffix.lower() not in EXCEL_SUFFIXES:
        return []
    with _workbook(path) as book:
        return list(book.sheet_names)


def _sheet(path: Path, fills: Callable[[list[str]], bool], name: str | None) -> list[list[str]]:
    # The library cannot read the merged cells of OpenDocument sheets.
    has_merges = path.suffix.lower() != ".ods"
    with _workbook(path) as book:
        sheet = book.get_sheet_by_index(book.sheet_names.index(name) if name else 0, load_merged_cells=has_merges)
    rows = [[str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in row] for row in sheet.to_python()]
    first_row, first_column = sheet.start or (0, 0)
    merges: defaultdict[int, list[slice]] = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else []:
        if top >= first_row and rows and 0 <= left - first_column < len(rows[0]):
            merges[left - first_column].append(slice(top - first_row, bottom - first_row + 1))
    for column, spans in merges.items():
        if fills([column_key(row[column]) for row in rows[:_HEADER_SEARCH_ROWS]]):
            _fill_down(rows, column, spans)
    return rows


def _fill_down(rows: list[list[str]], column: int, spans: list[slice]) -> None:
    """A merged cell is stored in its first row only. Empty rows stay empty."""
    for span in spans:
        for row in filter(any, rows[span][1:]):
            row[column] = rows[span.start][column]


def read_rows(path: Path, is_header: Callable[[list[str]], bool]) -> list[dict[str, str]] | None:
    """The rows under the first one whose column keys satisfy `is_header`, or None without such a row."""
    grid = read_grid(path)
    for number, cells in enumerate(grid[:_HEADER_SEARCH_ROWS]):
        keys = [column_key(cell) for cell in cells]
        if is_header(keys):
            return rows_under(path, keys, grid[number + 1 :])
    return None


def rows_under(path: Path, keys: list[str], body: list[list[str]]) -> list[dict[str, str]]:
    rows = []
    for cells in body:
        if any(cells[len(keys) :]):
            raise InputError(
                f"In {path.name}, the row that starts '{', '.join(cells[:3])[:40]}' has {len(cells)} cells under a "
                f"header of {len(keys)}. Put quotes around any value that holds the separator."
            )
        if column_key(cells[0]) == keys[0] and [column_key(cell) for cell in cells] == keys:
            continue
        row = dict.fromkeys(keys, "")
        for key, cell in zip(keys, cells, strict=False):
            if not row[key]:
                row[key] = cell
            elif cell and cell != row[key]:
                # Of two columns with one name, neither wins silently: the value then fails its check.
                row[key] += f" or {cell}"
        rows.append(row)
    return rows


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING or (cell.startswith("-9999") and parse_number(cell[1:]) == 9999)


def parse_number(cell: str) -> float:
    """The cell's value, with a decimal point or comma; NaN if it is missing or no number."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) and value != -9999 else math.nan
