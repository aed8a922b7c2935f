"""The phenotype table: who each subject is."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

from mvtc.cohort import coding
from mvtc.cohort.identity import normalise_id
from mvtc.cohort.tables import EXCEL_SUFFIXES, column_key, is_missing, parse_number, read_rows
from mvtc.errors import InputError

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


def _columns(keys: list[str]) -> dict[str, str]:
    present = {field: [key for key in map(column_key, names) if key in keys] for field, names in HEADERS.items()}
    return {field: found[0] for field, found in present.items() if found}


def _is_header(keys: list[str]) -> bool:
    columns = _columns(keys)
    return "subject" in columns and len(columns) > 1


def find_phenotypes(folder: Path, files: list[Path]) -> Phenotypes:
    """Read the one phenotype table among a folder's files."""
    tables, faults = [], []
    for path in (path for path in files if path.suffix.lower() in TABLE_SUFFIXES):
        try:
            tables.append(read_phenotypes(path))
        except InputError as fault:
            faults.append(str(fault))
    if len(tables) > 1:
        names = ", ".join(str(table.path.relative_to(folder)) for table in tables)
        raise InputError(f"{folder} holds several phenotype tables: {names}. Name the one to use.")
    if not tables:
        cause = " ".join(faults[:3]) or "It has no .csv or .tsv file."
        raise InputError(f"No phenotype table was found in {folder}. {cause} Add the table, or name its file.")
    return tables[0]


def read_phenotypes(path: Path) -> Phenotypes:
    rows = read_rows(path, _is_header)
    if rows is None:
        raise InputError(
            f"{path.name} has no header row with SUB_ID, DX_GROUP, AGE_AT_SCAN and SEX "
            "(or subject, diagnosis, age and sex). Name its columns so."
        )
    if not rows:
        raise InputError(f"{path.name} has a header but no subjects. Add one row a subject.")
    columns = _columns(list(rows[0]))
    if absent := [field for field in HEADERS if field not in columns and field not in OPTIONAL]:
        wanted = "; ".join(f"{field} ({HEADERS[field][0]})" for field in absent)
        raise InputError(f"{path.name} has no column for: {wanted}. Add it, or rename the column.")

    is_abide = columns["diagnosis"] == column_key(HEADERS["diagnosis"][0])
    diagnoses = coding.DIAGNOSIS_WORDS | (coding.ABIDE_DIAGNOSIS_CODES if is_abide else {})
    sexes = coding.SEX_WORDS | (coding.ABIDE_SEX_CODES if is_abide else {})
    cells = [{field: row[key] for field, key in columns.items()} for row in rows]
    if is_abide:
        _refuse_zero_codes(path, cells)

    people: defaultdict[str, list[Person]] = defaultdict(list)
    unusable = {}
    for row in (row for row in cells if not is_missing(row["subject"])):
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
        raise InputError(f"No row can be used. {next(iter(unusable.values()), f'{path.name} has no ids.')}")
    subjects = pd.DataFrame(list(usable.values()), index=pd.Index(list(usable), name="subject"))
    # NYU and nyu are one site, under its commonest spelling.
    subjects["site"] = subjects.groupby(subjects["site"].str.casefold())["site"].transform(lambda s: s.mode()[0])
    return Phenotypes(path, subjects, unusable)


def _refuse_zero_codes(path: Path, rows: list[dict[str, str]]) -> None:
    """A column recoded to 0 and 1 (or -1 and 1) leaves the meaning of its 1 unknown."""
    for field in ("diagnosis", "sex"):
        codes = {parse_number(row[field]) for row in rows}
        if codes & {0, -1} and 2 not in codes:
            raise InputError(
                f"In {path.name}, {HEADERS[field][0]} is not coded 1 and 2 as in ABIDE, so its meaning is "
                "unknown. Write words instead: ASD and control, F and M."
            )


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
        sex=_decode("sex", row["sex"], sexes, "F or M"),
        diagnosis=_decode("diagnosis", row["diagnosis"], diagnoses, "ASD or control"),
        motion=motion if motion >= 0 else math.nan,
    )


def _decode(field: str, cell: str, codes: Mapping[str, Code], expected: str) -> Code:
    number = parse_number(cell)
    key = cell.casefold() if math.isnan(number) else f"{number:g}"
    if key not in codes:
        raise InputError(f"the {field} is '{cell}', whose meaning is unknown. Write {expected}.")
    return codes[key]
