"""The phenotype table: who each subject is."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

from mvtc.cohort.diagnosis_and_sex import ABIDE_DIAGNOSIS_CODES, ABIDE_SEX_CODES, DIAGNOSIS_WORDS, SEX_WORDS
from mvtc.cohort.reading import DEFAULT_READING, Reading
from mvtc.errors import InputError
from mvtc.formats.file_names import normalise_id
from mvtc.formats.tables import EXCEL_SUFFIXES, column_key, is_missing, parse_number, read_grid, rows_under

# ABIDE's own header comes first in each list.
HEADERS = {
    "subject": ["SUB_ID", "participant_id", "subject_id", "subject"],
    "site": ["SITE_ID", "site"],
    "age": ["AGE_AT_SCAN", "age"],
    "sex": ["SEX", "gender"],
    "diagnosis": ["DX_GROUP", "diagnosis", "dx", "group"],
    "motion": ["func_mean_fd", "mean_fd", "motion"],
}
OPTIONAL = ("site", "motion")
TABLE_SUFFIXES = (".csv", ".tsv", *EXCEL_SUFFIXES)
SINGLE_SITE = "Site"
MAX_AGE = 120
_WORDS = {"diagnosis": "ASD or control", "sex": "F or M"}

Code = TypeVar("Code")


class Person(NamedTuple):
    site: str
    age: float
    sex: str
    diagnosis: int
    motion: float


@dataclass(frozen=True)
class Phenotypes:
    """The usable rows, indexed by subject, and why each other subject's row is unusable."""

    path: Path
    subjects: pd.DataFrame
    unusable: dict[str, str]

    @property
    def ids(self) -> list[str]:
        return [*self.subjects.index, *self.unusable]

    def objection(self, subject: str) -> str | None:
        """Why this subject cannot join a cohort, if so."""
        if subject in self.subjects.index:
            return None
        return self.unusable.get(subject, f"Has no row in {self.path.name}. Add one, or correct the id.")


class UnclearTableError(InputError):
    """The table is readable, but what its columns or values mean must be asked."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


def recognised_columns(keys: Sequence[str], reading: Reading) -> dict[str, str]:
    """The key of each field's column, as the user gave it or by its usual headers."""
    names = HEADERS | {field: [header] for field, header in reading.columns.items()}
    present = {field: [key for key in map(column_key, names[field]) if key and key in keys] for field in HEADERS}
    return {field: found[0] for field, found in present.items() if found}


def read_table(path: Path, reading: Reading) -> tuple[list[str], list[dict[str, str]]]:
    """The headers, and the rows under them. The header is the row with most known names, else the first full one."""
    # A row under a merged id holds a note or more of the header, not another subject.
    grid = read_grid(path, fills=lambda keys: "subject" not in recognised_columns(keys, reading))
    if not grid:
        raise InputError(f"{path.name} is empty. Add a header and one row a subject.")
    top = grid[:30]
    fullest = max(sum(map(bool, row)) for row in top)

    def likeness(row: list[str]) -> tuple[int, bool]:
        n_known = len(recognised_columns([column_key(cell) for cell in row], reading))
        is_full = sum(map(bool, row)) >= 0.8 * fullest
        return n_known, is_full

    start = top.index(max(top, key=likeness))
    return grid[start], rows_under(path, [column_key(cell) for cell in grid[start]], grid[start + 1 :])


def _may_be_table(path: Path) -> bool:
    """A cheap look, since a folder may hold thousands of series in the same format."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return path.suffix.lower() in EXCEL_SUFFIXES
    with suppress(OSError), path.open("rb") as file:
        return bool(
            re.search(rb"(?i)(?<![a-z])(age|sex|gender|dx_group|diagnosis)", file.read(20_000).replace(b"\0", b""))
        )
    return True


def find_phenotypes(folder: Path, files: list[Path], reading: Reading, needs_diagnosis: bool = True) -> Phenotypes:
    """Read the one phenotype table among a folder's files."""
    loose = [path for path in files if path.parent == folder and path.suffix.lower() in TABLE_SUFFIXES]
    candidates = list(filter(_may_be_table, files))
    if not candidates and len(loose) == 1:
        # Its headers are foreign, so reading it leads to the question of what they mean.
        candidates = loose
    tables, faults = [], []
    for path in candidates:
        try:
            tables.append(read_phenotypes(path, reading, needs_diagnosis))
        except InputError as fault:
            faults.append(fault)
    if len(tables) > 1:
        names = ", ".join(str(table.path.relative_to(folder)) for table in tables[:5])
        raise InputError(f"{folder} holds several phenotype tables: {names}. Name the one to use.")
    if tables:
        return tables[0]
    if len(faults) == 1:
        raise faults[0]
    cause = "".join(f" {fault}" for fault in faults[:3])
    raise InputError(
        f"No phenotype table was found in {folder}.{cause} Add a CSV, TSV or Excel table, or name its file."
    )


def read_phenotypes(path: Path, reading: Reading = DEFAULT_READING, needs_diagnosis: bool = True) -> Phenotypes:
    """Without `needs_diagnosis`, as for new people, every diagnosis is 0."""
    headers, rows = read_table(path, reading)
    columns = recognised_columns([column_key(header) for header in headers], reading)
    has_abides_id_and_age = columns.get("subject") == "subid" and columns.get("age") == "ageatscan"
    is_abide = columns.get("diagnosis") == "dxgroup" or has_abides_id_and_age
    if not needs_diagnosis:
        columns.pop("diagnosis", None)
    wanted = [field for field in HEADERS if field not in OPTIONAL and (needs_diagnosis or field != "diagnosis")]
    wanted += [field for field, header in reading.columns.items() if header and field in OPTIONAL]
    if absent := [field for field in wanted if field not in columns]:
        listed = "; ".join(f"{field} ({HEADERS[field][0]})" for field in absent)
        raise UnclearTableError(f"{path.name} has no column for: {listed}. Rename the column, or map it.", path)
    cells = [
        {field: row[key] for field, key in columns.items()} for row in rows if not is_missing(row[columns["subject"]])
    ]
    if not cells:
        raise InputError(f"{path.name} has a header but no subjects. Add one row a subject.")

    given_diagnoses = {cell: DIAGNOSIS_WORDS[meaning.casefold()] for cell, meaning in reading.diagnoses.items()}
    abide_diagnoses = ABIDE_DIAGNOSIS_CODES if columns.get("diagnosis") == "dxgroup" else {}
    abide_sexes = ABIDE_SEX_CODES if is_abide and columns["sex"] == "sex" else {}
    diagnoses = _codes(path, cells, "diagnosis", given_diagnoses, DIAGNOSIS_WORDS | abide_diagnoses)
    sexes = _codes(path, cells, "sex", reading.sexes, SEX_WORDS | abide_sexes)

    people: defaultdict[str, list[Person]] = defaultdict(list)
    unusable = {}
    for row in cells:
        subject = normalise_id(row["subject"])
        try:
            people[subject].append(_person(row, diagnoses, sexes))
        except InputError as fault:
            unusable[subject] = f"In {path.name}, {fault}"
    for subject, entries in people.items():
        if len({entry[:4] for entry in entries}) > 1:
            unusable[subject] = f"{path.name} has {len(entries)} rows for it, which disagree. Keep one."
    usable = {subject: entries[0] for subject, entries in people.items() if entries and subject not in unusable}
    if not usable:
        raise InputError(f"No row can be used. {next(iter(unusable.values()))}")
    subjects = pd.DataFrame(list(usable.values()), index=pd.Index(list(usable), name="subject"))
    # NYU and nyu are one site, under its commonest spelling.
    subjects["site"] = subjects.groupby(subjects["site"].str.casefold())["site"].transform(lambda s: s.mode()[0])
    return Phenotypes(path, subjects, unusable)


def value_key(cell: str) -> str:
    """1, 1.0 and 01 are one code, and so are ASD and asd."""
    number = parse_number(cell)
    return cell.casefold().rstrip(".") if math.isnan(number) else f"{number:g}"


def _codes(
    path: Path, rows: list[dict[str, str]], field: str, given: Mapping[str, Code], usual: Mapping[str, Code]
) -> Mapping[str, Code]:
    """What a column's values mean. A stray value costs its subject; a common unknown one is a question."""
    if given:
        return {value_key(cell): meaning for cell, meaning in given.items()}
    values = Counter(value_key(row[field]) for row in rows if not is_missing(row.get(field, "")))
    unknown = [value for value in values if value not in usual]
    # A column recoded to 0 and 1, or -1 and 1, leaves the meaning of its 1 unknown.
    is_recoded = {"0", "-1"} & set(values) and "2" not in values
    if is_recoded or any(values[value] > max(1, values.total() / 10) for value in unknown):
        listed = ", ".join(f"'{value}'" for value, _ in values.most_common(6))
        raise UnclearTableError(
            f"In {path.name}, the {field} is given as {listed}, whose meaning is unknown. "
            f"Write {_WORDS[field]} instead, or map the values.",
            path,
        )
    return usual


def _person(row: dict[str, str], diagnoses: Mapping[str, int], sexes: Mapping[str, str]) -> Person:
    for field, cell in row.items():
        if field != "motion" and is_missing(cell):
            raise InputError(f"the {field} is missing. Fill it in.")
    age = parse_number(row["age"])
    if not 0 < age <= MAX_AGE:
        raise InputError(f"the age is '{row['age']}'. Give it in years, as a number up to {MAX_AGE}.")
    motion = parse_number(row.get("motion", ""))
    return Person(
        site=row.get("site", SINGLE_SITE),
        age=age,
        sex=_decode("sex", row["sex"], sexes),
        diagnosis=_decode("diagnosis", row["diagnosis"], diagnoses) if "diagnosis" in row else 0,
        motion=motion if motion >= 0 else math.nan,
    )


def _decode(field: str, cell: str, codes: Mapping[str, Code]) -> Code:
    if value_key(cell) not in codes:
        raise InputError(f"the {field} is '{cell}', whose meaning is unknown. Write {_WORDS[field]}.")
    return codes[value_key(cell)]
