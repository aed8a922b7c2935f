"""A subject's series or matrix from delimited text, with or without headers."""

import csv
import re
import unicodedata
from pathlib import Path

import numpy as np
import pyarrow.compute as arrow

from mvtc.arrays import Floats
from mvtc.errors import InputError
from mvtc.formats.series_file import SeriesFile, positions
from mvtc.formats.tables import is_missing
from mvtc.formats.text import read_text

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?inf|nan", re.IGNORECASE)
# A spreadsheet's error values also start with #.
_COMMENT = re.compile(r"#(?!N/A|DIV|VAL|NUM|REF)")
_VOLUME_NAME = re.compile(r"(t|time|vol|volume)?[\W_]?[-+\d.e]+", re.IGNORECASE)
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

    width = len(_trimmed(cells(typical)))
    n_headers = 0
    while n_headers < len(lines) and _is_header(_trimmed(cells(lines[n_headers][1])), _trimmed(cells(typical))):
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


def _is_whole(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+([.,]0*)?", cell))


def _is_header(cells: list[str], typical: list[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    n_numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in filled)
    if _COMMENT.match(cells[0]) or n_numbers < len(filled) / 2:
        return True
    # Whole numbers that all differ are ids if they count up, or if the scan itself has decimals.
    ids = [cell for cell in filled if cell.casefold() not in _INDEX_HEADERS]
    if len(ids) < max(len(typical) / 2, 2) or len(set(ids)) < len(ids) or not all(map(_is_whole, ids)):
        return False
    return ids in (positions(len(ids)), ["0", *positions(len(ids) - 1)]) or not all(map(_is_whole, typical[1:]))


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
    while n_labels < 2 and all(len(cells) > n_labels and not _is_value(cells[n_labels]) for _, cells in rows):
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


def _named(path: Path, values: Floats, labels: list[str], headers: list[list[str]]) -> SeriesFile:
    """Take the regions' ids from the last header that fits, and drop a first column that only counts the rows."""
    if not labels and len(values) > 2 and values.shape[1] > 2:
        steps, header = np.diff(values[:, 0]), headers[-1] if headers else []
        is_counter = steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-6, atol=0)
        if is_counter or (len(header) == values.shape[1] and header[0].casefold() in _INDEX_HEADERS):
            labels, values = [f"{number:g}" for number in values[:, 0]], values[:, 1:]
    # Rows that each have their own name are regions, unless the names only number the volumes.
    is_named = len(set(labels)) == len(values) and not _VOLUME_NAME.fullmatch(labels[0])
    if is_named and len(values) != values.shape[1]:
        values, headers = values.T, [labels]
    width = values.shape[1]
    for header in reversed(headers):
        ids = [re.sub(r"^#?\s*(Mean_)?|(?<=\d)[.,]0*$", "", cell) for cell in header if cell != "#"]
        if width <= len(ids) <= width + 2 and (len(ids) == width or ids[0].casefold() in _INDEX_HEADERS or labels):
            if len(set(ids[-width:])) != width:
                raise InputError(f"{path.name} names a region twice in its header. Give each column its own id.")
            from_zero = ids[-width:] == [str(number) for number in range(width)]
            return SeriesFile(path, values, None if from_zero else tuple(ids[-width:]))
        if len(ids) > max(width / 2, 2) and all(region.isdecimal() for region in ids[1:]):
            raise InputError(f"{path.name} has {len(ids)} ids in its header but {width} columns. Export it again.")
    return SeriesFile(path, values)
