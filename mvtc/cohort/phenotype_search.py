"""Finding the phenotype table among a folder's files."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mvtc.cohort.phenotype_columns import UnclearTableError
from mvtc.cohort.phenotypes import Phenotypes, read_phenotypes
from mvtc.cohort.reading import DEFAULT_READING, Reading
from mvtc.errors import InputError
from mvtc.formats.tables import EXCEL_SUFFIXES

TABLE_SUFFIXES = (".csv", ".tsv", *EXCEL_SUFFIXES)
_USUAL_WORDS = re.compile(rb"(?i)(?<![a-z])(age|sex|gender|dx_group|diagnosis)")
# More files than this under one name, but for its digits, are the subjects' own.
_MOST_ALIKE = 3


def possible_tables(files: list[Path]) -> list[Path]:
    """The tables that are not one of a set, as subjects' files are."""
    by_pattern: dict[str, list[Path]] = {}
    for path in files:
        if path.suffix.lower() in (*TABLE_SUFFIXES, ".txt") and not re.search("(?i)(^|_)sub-", path.name):
            by_pattern.setdefault(re.sub(r"\d+", "", path.name), []).append(path)
    return [path for alike in by_pattern.values() if len(alike) <= _MOST_ALIKE for path in alike]


def _has_usual_words(path: Path) -> bool:
    """A cheap look, since a folder may hold thousands of series in the same format."""
    if path.suffix.lower() in EXCEL_SUFFIXES:
        return True
    with suppress(OSError), path.open("rb") as file:
        return bool(_USUAL_WORDS.search(file.read(20_000).replace(b"\0", b"")))
    return True


def _is_worded(path: Path) -> bool:
    """Whether it has a column of words, as people's tables have and series do not."""
    with suppress(OSError), path.open("rb") as file:
        return bool(re.search(rb"[A-DF-Za-df-z]{2}", file.read(2_000).replace(b"\0", b"")))
    return True


def _has_its_columns(fault: InputError) -> bool:
    return isinstance(fault, UnclearTableError) and fault.key != "columns"


def find_phenotypes(
    folder: Path, files: list[Path], reading: Reading, needs_diagnosis: bool = True, earlier: Reading = DEFAULT_READING
) -> Phenotypes:
    """Read the one phenotype table among a folder's files."""
    possible = [path for path in possible_tables(files) if path.suffix.lower() in TABLE_SUFFIXES]
    # Foreign headers lead to the question of what they mean.
    candidates = list(filter(_has_usual_words, possible)) or list(filter(_is_worded, possible))
    if reading.columns or earlier.columns:
        candidates = list(filter(_is_worded, possible))
    tables, faults = [], {}
    for path in candidates:
        try:
            tables.append(read_phenotypes(path, reading, needs_diagnosis, earlier))
        except InputError as fault:
            faults[path] = fault
    workbooks = [
        path for path, fault in faults.items() if isinstance(fault, UnclearTableError) and fault.key == "sheet"
    ]
    if len(tables) == 1 and not workbooks:
        about_table, *others = tables[0].reading
        ground = "the only phenotype table found"
        return replace(tables[0], reading=(about_table.model_copy(update={"ground": ground}), *others))
    # A table that only leaves its values open is more likely meant than one that lacks the columns.
    open_values = [path for path, fault in faults.items() if _has_its_columns(fault)]
    complete = [table.path for table in tables] + workbooks
    paths = complete or open_values or list(faults)
    if len(paths) == 1:
        only_fault = faults[paths[0]]
        if isinstance(only_fault, UnclearTableError):
            only_fault.path = paths[0]
        raise only_fault
    if not paths:
        raise InputError(f"No phenotype table was found in {folder}. Add a CSV, TSV or Excel table, or name its file.")
    names = [str(path.relative_to(folder)) for path in paths]
    found = "several phenotype tables" if complete else "several tables, none with the usual headers"
    raise UnclearTableError(
        f"{folder} holds {found}: {', '.join(names[:5])}. Name the one to use.", "phenotypes", names
    )
