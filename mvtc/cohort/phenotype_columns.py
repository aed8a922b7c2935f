"""A phenotype table's header and rows, and which column holds which field."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mvtc.cohort.reading import Field, OpenQuestionError, Reading
from mvtc.errors import InputError
from mvtc.formats.tables import column_key, is_missing, read_grid, rows_under, sheet_names

# ABIDE's own header comes first in each list.
HEADERS: dict[Field, list[str]] = {
    "subject": ["SUB_ID", "participant_id", "subject_id", "subject", "subjectkey"],
    "diagnosis": ["DX_GROUP", "diagnosis", "dx", "group"],
    "age": ["AGE_AT_SCAN", "age", "age (years)", "age in years", "age (months)", "age in months", "interview_age"],
    "sex": ["SEX", "gender"],
    "site": ["SITE_ID", "site"],
    "motion": ["func_mean_fd", "mean_fd", "motion"],
    "person": ["person_id", "person"],
    "family": ["family_id", "family", "fam_id", "rel_family_id"],
}
OPTIONAL = ("site", "motion", "person", "family")
_SESSION_HEADERS = ("sessionid", "session", "ses", "visit", "visitid", "timepoint", "eventname", "wave", "run")
_SUMMARY_ROWS = {"total", "totals", "grandtotal", "sum", "mean", "average", "median", "count"}


class UnclearTableError(OpenQuestionError):
    """The table is readable, but which it is, or what its columns or values mean, must be asked."""

    # The table that was found, where the user named none.
    path: Path | None = None


@dataclass(frozen=True, eq=False)
class Sheet:
    """`headers` are as written, by their keys, and each row holds its cells by those keys."""

    path: Path
    name: str | None
    headers: dict[str, str]
    rows: list[dict[str, str]]

    @property
    def title(self) -> str:
        return f"{self.path.name}, sheet '{self.name}'" if self.name else self.path.name

    @property
    def session_key(self) -> str | None:
        return next((key for key in _SESSION_HEADERS if key in self.headers), None)

    def columns(self, reading: Reading) -> dict[Field, str]:
        """The key of each field's column. An optional column that is empty throughout is none."""
        found = recognised_columns(list(self.headers), reading)
        rows = self.subjects_rows(found["subject"]) if "subject" in found else self.rows
        return {
            field: key
            for field, key in found.items()
            if field not in OPTIONAL or not all(is_missing(row[key]) for row in rows)
        }

    def subjects_rows(self, id_key: str) -> list[dict[str, str]]:
        rows = [row for row in self.rows if not is_missing(row[id_key]) and not _is_summary(row, id_key)]
        # The word may stand in the first column, beside a count under the ids.
        has_total = len(rows) > 1 and _starts_with_total(rows[-1]) and not _starts_with_total(rows[-2])
        return rows[:-1] if has_total else rows


def _starts_with_total(row: dict[str, str]) -> bool:
    return column_key(next(iter(row.values()))) in ("total", "grandtotal")


def _is_summary(row: dict[str, str], id_key: str) -> bool:
    return column_key(row[id_key].split("(")[0]) in _SUMMARY_ROWS


def recognised_columns(keys: Sequence[str], reading: Reading) -> dict[Field, str]:
    """The key of each field's column, as the user gave it or by its usual headers."""
    taken = set(map(column_key, reading.columns.values()))
    found = {}
    for field, usual in HEADERS.items():
        if field in reading.columns:
            wanted = [column_key(reading.columns[field])]
        else:
            wanted = [key for key in map(column_key, usual) if key not in taken]
        if present := [key for key in wanted if key and key in keys]:
            found[field] = present[0]
    return found


def read_sheet(path: Path, name: str | None, reading: Reading) -> Sheet:
    """The header is the row with most known names, else the first full one."""
    # A row under a merged id holds a note or more of the header, not another subject.
    grid = read_grid(path, lambda keys: "subject" not in recognised_columns(keys, reading), name)
    if not grid:
        return Sheet(path, name, {}, [])
    top = grid[:30]
    fullest = max(sum(map(bool, row)) for row in top)

    def likeness(row: list[str]) -> tuple[int, bool]:
        n_known = len(recognised_columns([column_key(cell) for cell in row], reading))
        is_full = sum(map(bool, row)) >= 0.8 * fullest
        return n_known, is_full

    start = top.index(max(top, key=likeness))
    keys = [column_key(cell) for cell in grid[start]]
    headers = {key: header for key, header in zip(keys, grid[start], strict=True) if key}
    return Sheet(path, name, headers, rows_under(path, keys, grid[start + 1 :]))


def sheets_of(path: Path, reading: Reading) -> list[Sheet]:
    """The sheet that the user named, or else all that hold anything. Text is one sheet without a name."""
    names = sheet_names(path)
    if reading.sheet and reading.sheet not in names:
        message = f"{path.name} has no sheet named '{reading.sheet}'. It has {', '.join(names) or 'none'}."
        raise UnclearTableError(message, "sheet", names)
    if reading.sheet or len(names) < 2:
        sheets = [read_sheet(path, reading.sheet, reading)]
    else:
        sheets = [read_sheet(path, name, reading) for name in names]
    if not any(sheet.headers for sheet in sheets):
        raise InputError(f"{path.name} is empty. Add a header and one row a subject.")
    return [sheet for sheet in sheets if sheet.headers]
