"""A subject's series or matrix from delimited text, with or without headers."""

import csv
import re
import unicodedata
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow.compute as arrow

from mvtc.arrays import Floats
from mvtc.errors import InputError
from mvtc.formats.region_ids import positions
from mvtc.formats.series_file import SeriesFile
from mvtc.formats.tables import is_missing
from mvtc.formats.text import read_text

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?inf|nan", re.IGNORECASE)
_DECIMAL = re.compile(r"-?\d+\.0*[1-9]\d*([eE]-\d+)?")
# A spreadsheet's error values also start with #.
_COMMENT = re.compile(r"#(?!N/A|DIV|VAL|NUM|REF)")
_NOT_A_REGION = re.compile(r"global[ _]?signal|csf|white[ _]?matter|wm|subject(_id)?|participant_id", re.IGNORECASE)
_INDEX_HEADERS = {
    "",
    "node",
    "roi",
    "region",
    "label",
    "time",
    "t",
    "volume",
    "index",
    "file",
    "sub-brick",
    "unnamed: 0",
}


def read_text_series(path: Path) -> SeriesFile:
    text = unicodedata.normalize("NFKC", read_text(path)).replace("−", "-")
    lines = [(n, line.strip(" ")) for n, line in enumerate(text.splitlines(), 1) if line.strip(' \t,;"')]
    if not lines:
        raise InputError(f"{path.name} is empty. Export it again.")
    typical = lines[len(lines) // 2][1]
    separator = _separator(typical)

    def cells(line: str) -> list[str]:
        if '"' in line and separator:
            return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
        return [cell.strip(' "') for cell in line.split(separator)]

    typical_cells = _trimmed(cells(typical))
    width, has_decimals = len(typical_cells), not all(map(_is_whole, typical_cells[1:]))
    n_headers = 0
    while n_headers < len(lines) and _is_header(_trimmed(cells(lines[n_headers][1])), width, has_decimals):
        n_headers += 1
    headers = [_trimmed(cells(line)) for _, line in lines[:n_headers]]
    body = [(number, line) for number, line in lines[n_headers:] if not _COMMENT.match(line)]
    if not body:
        raise InputError(f"{path.name} holds no rows of numbers. Export it again.")
    values: Floats
    labels: list[str]
    try:
        values, labels = _plain_numbers([line for _, line in body], separator), []
    except ValueError:
        values, labels = _careful_numbers(path, [(number, cells(line)) for number, line in body], width)
    return _named(path, values, labels, headers)


def _trimmed(cells: list[str]) -> list[str]:
    return _trimmed(cells[:-1]) if len(cells) > 1 and not cells[-1] and cells[-2] else cells


def _separator(line: str) -> str | None:
    """None stands for white space, between whose cells a comma is a decimal comma."""
    if separators := [mark for mark in ";|\t" if mark in line.strip()]:
        return separators[0]
    words = line.split()
    return "," if "," in line and not (len(words) > 1 and all(map(_NUMBER.fullmatch, words))) else None


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or is_missing(cell)


def _is_label(cell: str) -> bool:
    """A measurement with its unit is neither a label nor a value."""
    return not _is_value(cell) and not re.match(r"[-+]?\d*[.,]\d+ *[^\d\W]+$", cell)


def _is_whole(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+([.,]0*)?", cell))


def _is_header(cells: list[str], width: int, has_decimals: bool) -> bool:
    if _COMMENT.match(cells[0]):
        return True
    if all(map(_DECIMAL.fullmatch, cells)):
        return False
    filled = [cell for cell in cells if not is_missing(cell)]
    if len(cells) > 2 and all(cell and is_missing(cell) for cell in cells[1:]):
        return False
    n_numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in filled)
    if n_numbers < len(filled) / 2:
        return True
    # Whole numbers that all differ are ids if they count up, or if the scan itself has decimals.
    ids = [cell for cell in filled if cell.casefold() not in _INDEX_HEADERS and not _NOT_A_REGION.fullmatch(cell)]
    if len(ids) < max(width / 2, 2) or len(set(ids)) < len(ids) or not all(map(_is_whole, ids)):
        return False
    return ids in (positions(len(ids)), ["0", *positions(len(ids) - 1)]) or has_decimals


def _plain_numbers(lines: list[str], separator: str | None) -> Floats:
    """The usual case, a full table of numbers with decimal points, several times faster than numpy.loadtxt."""
    rows = arrow.split_pattern(lines, separator) if separator else arrow.ascii_split_whitespace(lines)
    if len(arrow.list_value_length(rows).unique()) > 1:
        raise ValueError("The rows differ in length.")
    numbers = arrow.ascii_trim_whitespace(rows.flatten()).cast("float64")
    return np.array(numbers.to_numpy()).reshape(len(lines), -1)


def _careful_numbers(path: Path, rows: list[tuple[int, list[str]]], width: int) -> tuple[Floats, list[str]]:
    """Numbers with decimal commas, quotes or missing marks, and the words in front of each row, if all have some."""
    n_labels = 0
    while n_labels < 2 and all(len(cells) > n_labels and _is_label(cells[n_labels]) for _, cells in rows):
        n_labels += 1
    values = np.empty((len(rows), max(width - n_labels, 0)))
    for row, (number, cells) in enumerate(rows):
        if len(cells) < width or any(cells[width:]):
            raise InputError(f"{path.name}, line {number} has {len(cells)} values; expected {width}. Export it again.")
        if bad := [cell for cell in cells[n_labels:width] if not _is_value(cell)]:
            raise InputError(f"{path.name}, line {number} holds '{bad[0][:20]}', which is not a number. Correct it.")
        values[row] = [
            float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else np.nan for cell in cells[n_labels:width]
        ]
    return values, [cells[0] for _, cells in rows] if n_labels == 1 else []


def _counts(line: Floats) -> bool:
    """Whether the numbers rise in equal steps, as no signal does."""
    steps = np.diff(line)
    return len(line) > 2 and bool(steps[0] > 0 and np.abs(steps - steps[0]).max() <= 0.01 * steps[0])


def _is_index(values: Floats, title: str | None) -> bool:
    """Whether the first column numbers the rows: by its title, by counting, or by being the only whole numbers."""
    if len(values) < 3 or values.shape[1] < 3:
        return False
    first, second = values[:, 0], values[:, 1]
    are_ids = len(set(first)) == len(first) and (first % 1 == 0).all() and (second % 1 > 0).any()
    is_titled = title in _INDEX_HEADERS and ((np.diff(first) > 0).all() or (first % 1 == 0).all())
    return bool(is_titled or _counts(first) or are_ids)


def _named(path: Path, values: Floats, labels: list[str], headers: list[list[str]]) -> SeriesFile:
    """Split off what only names or numbers the rows and columns."""
    titles = headers[-1][1:] if headers and labels else next(reversed(headers), [])
    with np.errstate(invalid="ignore"):
        has_index = _is_index(values, titles[0].casefold() if len(titles) == values.shape[1] else None)
    if has_index:
        labels = labels if len(set(labels)) == len(values) else [f"{number:.10g}" for number in values[:, 0]]
        values = values[:, 1:]
    if not headers and _counts(values[0]):
        values, labels = values[1:], labels[1:]
    if labels and labels[-1].casefold() == "total":
        values, labels = values[:-1], labels[:-1]
    row_ids = tuple(labels) if len(set(labels)) == len(values) else None
    ids = _column_ids(path, headers, values.shape[1], bool(labels))
    file = SeriesFile(path, values, ids, row_ids)
    return file if ids and ids == row_ids else _with_regions_only(file)


def _with_regions_only(file: SeriesFile) -> SeriesFile:
    """Without nuisance signals, and without a last column that counts the rows."""
    width = file.values.shape[1]
    is_region = [not _NOT_A_REGION.fullmatch(region) for region in file.ids or positions(width)]
    if width and _counts(file.values[:, -1]):
        is_region[-1] = False
    if all(is_region):
        return file
    ids = tuple(compress(file.ids, is_region)) if file.ids else None
    return replace(file, values=file.values[:, is_region], ids=ids)


@lru_cache(maxsize=64)
def _bare_ids(header: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(re.sub(r"^#?\s*((NZ)?Mean_)?|(?<=\d)[.,]0*$", "", cell) for cell in header if cell != "#")


def _column_ids(path: Path, headers: list[list[str]], width: int, has_labels: bool) -> tuple[str, ...] | None:
    """From the last header that fits."""
    for header in reversed(headers):
        ids = _bare_ids(tuple(header))
        if width <= len(ids) <= width + 2 and (len(ids) == width or ids[0].casefold() in _INDEX_HEADERS or has_labels):
            if len(set(ids[-width:])) != width:
                raise InputError(f"{path.name} names a region twice in its header. Give each column its own id.")
            return ids[-width:]
        if len(ids) > max(width / 2, 2) and all(region.isdecimal() for region in ids[1:]):
            raise InputError(f"{path.name} has {len(ids)} ids in its header but {width} columns. Export it again.")
    return None
